package clicks

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/recnb/click"
	"github.com/recnb/recnb/recnb/ranking"
)

// Options say how a log becomes examples.
type Options struct {
	Rated     bool // a rating of Threshold or more is a click, and a lower one is not
	Threshold float64
	Negatives int // for each click; 0 takes the log's own non-clicks, or else 1
	Popular   bool

	Kept    []string // the fields to keep, in order; nil keeps all
	Dropped []string
	Ahead   []string // context fields that the user says are known before the click
	Numbers []string // fields to bucket, though their values are whole numbers

	Newest, Labelled int
	Without          []string // behaviours to hide from histories
}

// mostNegatives keeps the examples of a large log within memory.
const mostNegatives = 1000

// Sampled is the number of negatives drawn for each click; 0 if the log has its own.
func (o Options) Sampled(log *datasets.Log) int {
	if o.Negatives == 0 && !o.Rated && log.Label == nil {
		return 1
	}
	return o.Negatives
}

// preparation is a log on its way to Data.
type preparation struct {
	*Data
	Options
	log          *datasets.Log
	parts        []datasets.Part // by event
	clicked      []bool          // by event
	users, items []int32         // the log's index of each
}

// Prepare splits a log into examples.
func Prepare(log *datasets.Log, split datasets.Split, options Options) (*Data, error) {
	switch {
	case options.Rated && log.Rating == nil:
		return nil, errors.New("this log has no ratings, so Threshold has nothing to compare")
	case options.Negatives > mostNegatives:
		return nil, fmt.Errorf("%d negatives for each click are too many; the most is %d", options.Negatives, mostNegatives)
	}
	parts, err := split.Assign(log)
	if err != nil {
		return nil, err
	}
	hide, err := log.BehavioursNamed(options.Without)
	if err != nil {
		return nil, err
	}
	p := &preparation{Options: options, log: log, Data: &Data{Newest: options.Newest, Labelled: options.Labelled, Popular: options.Popular}}
	p.Timed, p.Sessions = log.Time != nil, log.Session != nil
	if err := p.takeEvents(parts); err != nil {
		return nil, err
	}
	p.takeHistories(hide)
	p.takeExamples()
	for i, examples := range [][]Example{p.Train, p.Valid, p.Test} {
		if err := checkClasses(examples); err != nil {
			return nil, fmt.Errorf("the %v part of the split %q %w", datasets.Part(i), split, err)
		}
	}
	err = p.takeFields()
	for _, f := range p.Fields {
		if f.Of == click.OfItem && f.Name != string(click.OfItem) {
			p.Stats.Attributes++
		}
	}
	return p.Data, err
}

func checkClasses(examples []Example) error {
	has := func(clicked bool) bool {
		return slices.ContainsFunc(examples, func(e Example) bool { return e.Clicked == clicked })
	}
	switch {
	case len(examples) == 0:
		return errors.New("is empty; a user needs at least 3 events to give all three, or split ByTime")
	case !has(true):
		return errors.New("has no click")
	case !has(false):
		return errors.New("has only clicks; sample negatives with Negatives, from items that the user has not clicked")
	}
	return nil
}

// takeEvents keeps the rows that become examples, and numbers their users and items.
func (p *preparation) takeEvents(parts []datasets.Part) error {
	log, sampled := p.log, p.Sampled(p.log) > 0
	p.Row, p.parts, p.clicked = []int32{0}, []datasets.Part{datasets.Unused}, []bool{false}
	for row, part := range parts {
		clicked := log.Positive(row) && (!p.Rated || float64(log.Rating[row]) >= float64(float32(p.Threshold)))
		unrated := p.Rated && math.IsNaN(float64(log.Rating[row]))
		if part == datasets.Unused || unrated || sampled && !clicked {
			continue
		}
		if last := len(p.Row) - 1; last > 0 && log.User[p.Row[last]] == log.User[row] && part < p.parts[last] {
			return fmt.Errorf("the split has a %v event of user %s after a %v one", part, log.Users.ID(log.User[row]), p.parts[last])
		}
		p.Row, p.parts, p.clicked = append(p.Row, int32(row)), append(p.parts, part), append(p.clicked, clicked)
	}
	p.User, p.users, p.Users = p.number(log.User, log.Users.Len())
	p.Item, p.items, p.Items = p.number(log.Item, log.Items.Len())
	p.Time, p.Session = byEvent(log.Time, p.Row), byEvent(log.Session, p.Row)
	for _, user := range p.users {
		p.UserIDs = append(p.UserIDs, log.Users.ID(user))
	}
	for _, item := range p.items {
		p.AddItem(log, item)
	}
	return nil
}

// number renumbers a column of the log, with what training has seen first. It also returns each number's old index.
func (p *preparation) number(column []int32, count int) (numbered, old []int32, trained int) {
	const unused, heldOut, seen = 0, 1, 2
	use := make([]uint8, count+1)
	for event, row := range p.Row[1:] {
		if use[column[row]] = max(use[column[row]], heldOut); p.parts[event+1] == datasets.Train {
			use[column[row]] = seen
		}
	}
	numbers, old := make([]int32, count+1), []int32{0}
	for wanted := uint8(seen); wanted > unused; wanted-- {
		for index := range use {
			if use[index] == wanted {
				numbers[index], old = int32(len(old)), append(old, int32(index))
			}
		}
		if wanted == seen {
			trained = len(old) - 1
		}
	}
	numbered = byEvent(column, p.Row)
	for event, index := range numbered {
		numbered[event] = numbers[index]
	}
	return numbered, old, trained
}

// byEvent takes a column of the log at each event's row. An absent column stays absent.
func byEvent[T any](column []T, rows []int32) []T {
	if column == nil {
		return nil
	}
	picked := make([]T, len(rows))
	for event := 1; event < len(rows); event++ {
		picked[event] = column[rows[event]]
	}
	return picked
}

// takeHistories ends each history before its event's time. Impressions of one page often share a time, and the click
// among them must not be in the others' history.
func (p *preparation) takeHistories(hide []bool) {
	readable, trained := make([][]int32, len(p.users)-1), make([][]int32, len(p.users)-1)
	p.Before = make([]int32, len(p.Row))
	for event := int32(1); int(event) < len(p.Row); event++ {
		user := p.User[event] - 1
		p.Before[event] = int32(len(readable[user]))
		if p.Timed && p.User[event-1] == p.User[event] && p.Time[event-1] == p.Time[event] {
			p.Before[event] = p.Before[event-1]
		}
		if p.clicked[event] && (hide == nil || !hide[p.log.Behaviour[p.Row[event]]]) {
			readable[user] = append(readable[user], event)
		}
		if p.clicked[event] && p.parts[event] == datasets.Train {
			trained[user] = append(trained[user], p.Item[event])
		}
	}
	for _, items := range trained {
		slices.Sort(items)
	}
	p.Clicks, p.Clicked = ranking.NewHistories(len(p.Row)-1, readable...), ranking.NewHistories(p.Items, trained...)
	p.Stats.Stats = ranking.NewHistories(p.Items, trained[:p.Users]...).Stats()
}

func (p *preparation) takeExamples() {
	lists, negatives := [...]*[]Example{&p.Train, &p.Valid, &p.Test}, p.Sampled(p.log)
	for from, to := 1, 1; from < len(p.Row); from = to {
		for to < len(p.Row) && p.User[to] == p.User[from] {
			to++
		}
		draw := p.heldOutNegatives(from, to)
		for event := int32(from); int(event) < to; event++ {
			if negatives > 0 && p.Known(p.Item[event]) == 0 {
				continue // no negative is new to the model, so being new would give the label away
			}
			list := lists[p.parts[event]]
			*list = append(*list, Example{event, p.Item[event], p.clicked[event]})
			if p.parts[event] == datasets.Train {
				*list = append(*list, slices.Repeat([]Example{{Event: event}}, negatives)...)
				continue
			}
			for _, item := range draw(event, negatives) {
				*list = append(*list, Example{Event: event, Item: item})
			}
		}
	}
	p.Stats.Examples, p.Stats.Negatives, p.Stats.Newest = len(p.labels(0)), negatives, p.Data.Newest
}
