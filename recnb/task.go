package recnb

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/clicks"
	"github.com/recnb/recnb/internal/nextitem"
)

// Task is a log, a split and a protocol. Its methods return a changed copy.
type Task struct {
	source     datasets.Source
	split      datasets.Split
	limits     nextitem.Limits
	negatives  int
	popular    bool
	supplied   bool
	removeSeen *bool // nil follows the data
	click      bool
	examples   clicks.Options // those that only the click task has
}

// NextItem is the task of predicting each user's next item. It uses the source's own split, which is mostly
// leave-one-out, and ranks the target against all items. Seen items are removed unless users repeat items.
func NextItem(source datasets.Source) Task {
	return Task{source: source, split: source.DefaultSplit()}
}

// Click is the task of predicting whether a user clicks a candidate, from the clicks strictly before and the context.
// A log with labels gives its own impressions. In any other, each event is a click and gets one sampled negative.
// It holds out each user's newest events, unless the source has a split of its own.
func Click(source datasets.Source) Task {
	t := Task{source: source, split: source.DefaultSplit(), click: true}
	if t.split == (datasets.LeaveOneOut{}) {
		t.split = datasets.NewestShare{}
	}
	return t
}

// MultiBehaviour is the task of predicting the next new item that a user does a target behaviour to, such as "buy", helped by
// the log's other behaviours. An empty target is "buy". It holds out each user's last two such items, and every other event
// of those pairs too. Negatives draws from all items that the user has not done the target to; without it, all seen items are removed.
func MultiBehaviour(source datasets.Source, target string) Task {
	t := NextItem(source)
	t.limits.Target = cmp.Or(target, "buy")
	return t
}

// KeepFunnel lets models see what led up to a held-out event of the multi-behaviour task, such as the view and the cart of the
// item that is then bought. That is another and far easier task.
func (t Task) KeepFunnel() Task {
	t.limits.KeepFunnel = true
	return t
}

// Threshold makes a rating of so much or more a click, and a lower one a non-click. It is for the click task.
func (t Task) Threshold(rating float64) Task {
	t.examples.Rated, t.examples.Threshold = true, rating
	return t
}

// Fields keeps only the named fields, in that order. Showing a click task lists them.
func (t Task) Fields(names ...string) Task {
	t.examples.Kept = append([]string{}, names...)
	return t
}

// WithoutFields leaves out the named fields of a click task.
func (t Task) WithoutFields(names ...string) Task {
	t.examples.Dropped = slices.Concat(t.examples.Dropped, names)
	return t
}

// KnownAhead lets the candidates of a click task have context fields that are known before the click, such as the device.
// Until then a column of your own file describes past clicks only, because it might give the answer away.
func (t Task) KnownAhead(names ...string) Task {
	t.examples.Ahead = slices.Concat(t.examples.Ahead, names)
	return t
}

// Numbers cuts fields of whole numbers into buckets, for the click task. Those with fractions are cut anyway.
func (t Task) Numbers(names ...string) Task {
	t.examples.Numbers = slices.Concat(t.examples.Numbers, names)
	return t
}

// TrainOnNewest lets only so many of each user's newest training clicks give labels, on the click task. The older ones stay
// in histories, and are the past that graphs are built from. The held-out cases stay the same.
func (t Task) TrainOnNewest(clicks int) Task {
	t.examples.Labelled = clicks
	return t
}

// Split sets what is held out.
func (t Task) Split(split datasets.Split) Task {
	t.split = split
	return t
}

// Negatives ranks each target against a uniform sample of items, not all, and retrains nothing.
// On the click task it gives each click so many uniform negatives, in place of any that the log has.
func (t Task) Negatives(count int) Task {
	t.negatives, t.popular, t.supplied = count, false, false
	return t
}

// PopularNegatives is Negatives with a sample drawn by popularity.
func (t Task) PopularNegatives(count int) Task {
	t.negatives, t.popular, t.supplied = count, true, false
	return t
}

// SuppliedNegatives ranks each target against the candidates that came with the data, such as LastFM's or those of a
// datasets.CandidateFile. It is for the next-item task, and retrains nothing.
func (t Task) SuppliedNegatives() Task {
	t.negatives, t.popular, t.supplied = 0, false, true
	return t
}

// RemoveSeen says whether the items of a user's history leave the ranking, for every model alike. Nothing is retrained.
func (t Task) RemoveSeen(remove bool) Task {
	t.removeSeen = &remove
	return t
}

// Newest lets models read only so many events of each history, in training and in prediction.
// The held-out cases and their candidates stay the same.
func (t Task) Newest(events int) Task {
	t.limits.Newest = events
	return t
}

// Without hides the events of some behaviours, such as "view", from models.
// The held-out cases and their candidates stay the same.
func (t Task) Without(behaviours ...string) Task {
	t.limits.Without = slices.Concat(t.limits.Without, behaviours)
	return t
}

// reads describes the task's limits.
func (t Task) reads() string {
	var limits []string
	if t.limits.Newest > 0 {
		limits = append(limits, fmt.Sprintf("the newest %d events", t.limits.Newest))
	}
	if len(t.limits.Without) > 0 {
		limits = append(limits, "without "+strings.Join(t.limits.Without, " or "))
	}
	if t.examples.Labelled > 0 {
		limits = append(limits, fmt.Sprintf("labels from each user's newest %d training clicks", t.examples.Labelled))
	}
	if t.examples.Kept != nil {
		limits = append(limits, "fields "+strings.Join(t.examples.Kept, ", "))
	}
	if t.examples.Dropped != nil {
		limits = append(limits, "without the fields "+strings.Join(t.examples.Dropped, ", "))
	}
	return strings.Join(limits, "; ")
}
