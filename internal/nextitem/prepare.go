package nextitem

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/recnb/ranking"
)

// timeline is one user's events that the task uses.
type timeline struct {
	user    int32 // in the log
	events  []int32
	trained int // the first so many events are training events
}

// Prepare splits a log into training histories and held-out cases.
func Prepare(log *datasets.Log, split datasets.Split, limits Limits) (*Data, error) {
	hide, err := log.BehavioursNamed(limits.Without)
	if err != nil {
		return nil, err
	}
	if limits.Target != "" {
		return prepareBehaviours(log, split, limits, hide)
	}
	parts, err := split.Assign(log)
	if err != nil {
		return nil, err
	}
	timelines := timelinesOf(log, parts)
	for _, t := range timelines {
		if slices.ContainsFunc(t.events[t.trained:], func(event int32) bool { return parts[event] == datasets.Train }) {
			return nil, fmt.Errorf("the split trains on an event of user %s that follows a held-out one", log.Users.ID(t.user))
		}
	}
	var hidden func(event int32) bool
	if hide != nil {
		hidden = func(event int32) bool { return hide[log.Behaviour[event]] }
	}
	d := assemble(log, parts, timelines, limits, hidden)
	return d, d.checkSplit(split, "events")
}

// assemble numbers the timelines' users and items, and finds their cases. hidden may be nil.
func assemble(log *datasets.Log, parts []datasets.Part, timelines []timeline, limits Limits, hidden func(event int32) bool) *Data {
	d := &Data{Newest: limits.Newest, Names: Names{UserIDs: []string{""}}, All: ranking.Histories{Ends: []int32{0}}}
	numbers := d.numberItems(log, timelines)
	for i, t := range timelines {
		d.UserIDs = append(d.UserIDs, log.Users.ID(t.user))
		for place, event := range t.events {
			d.All.Events = append(d.All.Events, numbers[log.Item[event]])
			if hidden != nil {
				d.Hidden = append(d.Hidden, hidden(event))
			}
			switch c := (Case{int32(i + 1), int32(place)}); {
			case place == 0: // nothing to predict it from
			case parts[event] == datasets.Valid:
				d.Valid = append(d.Valid, c)
			case parts[event] == datasets.Test:
				d.Test, d.TestEvents = append(d.Test, c), append(d.TestEvents, event)
			}
		}
		d.All.Ends = append(d.All.Ends, int32(len(d.All.Events)))
	}
	d.takeTraining(timelines)
	d.takeSupplied(log, timelines, numbers)
	return d
}

// checkSplit refuses a split with an empty part. held names what the split holds out.
func (d *Data) checkSplit(split datasets.Split, held string) error {
	if len(d.Train.Events) == 0 || len(d.Valid) == 0 || len(d.Test) == 0 {
		return fmt.Errorf("the split %q leaves %d training events, %d validation cases and %d test cases; "+
			"a user needs at least 3 %s to give all three", split, len(d.Train.Events), len(d.Valid), len(d.Test), held)
	}
	return nil
}

// timelinesOf lists the users with training events in the order of their first one, and then the others.
func timelinesOf(log *datasets.Log, parts []datasets.Part) []timeline {
	var warm, cold []timeline
	for user := int32(1); int(user) <= log.Users.Len(); user++ {
		t := timeline{user: user}
		for event, to := log.Span(user); event < to; event++ {
			if !log.Positive(event) || parts[event] == datasets.Unused {
				continue
			}
			if t.events = append(t.events, int32(event)); parts[event] == datasets.Train {
				t.trained++
			}
		}
		if t.trained > 0 {
			warm = append(warm, t)
		} else if len(t.events) > 0 {
			cold = append(cold, t)
		}
	}
	if log.Time != nil {
		slices.SortStableFunc(warm, func(a, b timeline) int { return cmp.Compare(log.Time[a.events[0]], log.Time[b.events[0]]) })
	}
	return append(warm, cold...)
}

// numberItems names the items that have training events, and returns their numbers by the log's index.
func (d *Data) numberItems(log *datasets.Log, timelines []timeline) []int32 {
	numbers := make([]int32, log.Items.Len()+1)
	for _, t := range timelines {
		for _, event := range t.events[:t.trained] {
			numbers[log.Item[event]] = 1
		}
	}
	d.AddItem(log, 0)
	for item, trained := range numbers {
		if trained > 0 {
			numbers[item] = int32(len(d.ItemIDs))
			d.AddItem(log, int32(item))
		}
	}
	d.Items = len(d.ItemIDs) - 1
	d.All.Items = d.Items
	return numbers
}

func (d *Data) takeTraining(timelines []timeline) {
	var whole, limited [][]int32
	for i, t := range timelines {
		if t.trained > 0 {
			end := Case{int32(i + 1), int32(t.trained)}
			whole, limited = append(whole, d.Seen(end)), append(limited, d.Question(end).History)
		}
	}
	unlimited := ranking.NewHistories(d.Items, whole...)
	d.Users, d.Counts, d.UsersRepeat = len(whole), unlimited.Counts(), unlimited.Stats().UsersRepeat()
	d.Train = ranking.NewHistories(d.Items, limited...)
	d.Stats = d.Train.Stats()
}

func (d *Data) takeSupplied(log *datasets.Log, timelines []timeline, numbers []int32) {
	if log.Candidates == nil {
		return
	}
	d.Supplied = make([][]int32, len(timelines)+1)
	for i, t := range timelines {
		var own []int32
		for _, item := range log.Candidates[t.user] {
			if numbers[item] > 0 {
				own = append(own, numbers[item])
			}
		}
		d.Supplied[i+1] = slices.Compact(slices.Sorted(slices.Values(own)))
	}
}
