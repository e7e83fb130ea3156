package nextitem

import (
	"slices"

	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/recnb/ranking"
)

// Case is a held-out event: the one at Place in a user's history.
type Case struct{ User, Place int32 }

// Data is a log split for the next-item task. Users and items are numbered from the training events alone, so that
// held-out rows cannot change a weight.
type Data struct {
	Names // users without training events come last; items without any have no number
	Sizes
	Stats ranking.Stats // of Train
	// All holds every event, held-out ones too, with 0 for an item that training never saw.
	All         ranking.Histories
	Valid, Test []Case
	TestEvents  []int32 // each test case's event in the log
	// Train is what models learn from: the training events, less those that Limits hide.
	Train ranking.Histories
	// Counts is each item's number of training events, hidden ones too, so that Limits change no candidate.
	Counts      []int32
	UsersRepeat bool
	Hidden      []bool // by event of All; nil if there is none
	Newest      int
	// Supplied holds the log's candidates for each user, without the items that training never saw. It is nil if the log has none.
	Supplied [][]int32
	Behaviours
}

// Limits narrow what a model reads. The held-out cases and their candidates stay as they are.
type Limits struct {
	Newest  int      // read only this many events of a history; 0 reads all
	Without []string // behaviours to leave out
	// Target, if set, is the behaviour to predict. A history then lists each of its items once, whatever was done with it.
	Target     string
	KeepFunnel bool // what led up to a held-out target event stays in training
}

// Seen is every item that the user had before the case. The view cannot be extended to the target.
func (d *Data) Seen(c Case) []int32 { return slices.Clip(d.All.Of(c.User)[:c.Place]) }

// Taken lists the items that do not compete with the case's target. On the multi-behaviour task that is all seen items if
// the target is ranked against all items and cannot be a seen one, and otherwise those of the target behaviour.
func (d *Data) Taken(c Case, rules Rules) []int32 {
	if d.Auxiliary == nil || !d.KeepsFunnel && rules.Negatives == 0 {
		return d.Seen(c)
	}
	return d.Targeted(c)
}

// Target is the case's item, or 0 if training never saw it.
func (d *Data) Target(c Case) int32 { return d.All.Of(c.User)[c.Place] }

// Question is what a model may know of a case.
func (d *Data) Question(c Case) ranking.Question {
	history := d.Seen(c)
	if d.Hidden != nil || slices.Contains(history, 0) {
		hidden, readable := d.Hidden[min(len(d.Hidden), int(d.All.Ends[c.User-1])):], make([]int32, 0, len(history))
		for i, item := range history {
			if item > 0 && (d.Hidden == nil || !hidden[i]) {
				readable = append(readable, item)
			}
		}
		history = readable
	}
	if d.Newest > 0 {
		history = history[max(0, len(history)-d.Newest):]
	}
	if int(c.User) > d.Users {
		return ranking.Question{History: history}
	}
	return ranking.Question{User: c.User, History: history}
}

// A check during training scores at most this many pairs of a case and an item, but no fewer than leastChecked cases.
const (
	mostCheckedPairs = 500_000_000
	leastChecked     = 2000
)

// checkedCases are the validation cases of the checks during training: all, or on a large log an even spread.
func (d *Data) checkedCases() []Case {
	return engine.Spread(d.Valid, max(mostCheckedPairs/d.Items, leastChecked))
}
