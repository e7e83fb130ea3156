package clicks

import (
	"slices"

	"github.com/recnb/recnb/recnb/click"
	"github.com/recnb/recnb/recnb/graphs"
)

// firstLabels returns, by user, the first training event that gives a label. The clicks before it are the past: all but the
// task's Labelled newest, or else a share.
func (d *Data) firstLabels(share float64) []int32 {
	first := make([]int32, d.Users+1)
	var clicks []int32
	for i, e := range d.Train {
		user := d.User[e.Event]
		if first[user] == 0 {
			first[user] = e.Event
		}
		if e.Clicked {
			clicks = append(clicks, e.Event)
		}
		if i+1 < len(d.Train) && d.User[d.Train[i+1].Event] == user {
			continue
		}
		past := int(share * float64(len(clicks)))
		if d.Labelled > 0 {
			past = len(clicks) - d.Labelled
		}
		if past > 0 {
			first[user] = clicks[past-1] + 1
		}
		clicks = clicks[:0]
	}
	return first
}

// labels are the training examples that follow the past.
func (d *Data) labels(share float64) []Example {
	if share == 0 && d.Labelled == 0 {
		return d.Train
	}
	first := d.firstLabels(share)
	return slices.DeleteFunc(slices.Clone(d.Train), func(e Example) bool { return e.Event < first[d.User[e.Event]] })
}

// ForGraphs is what graphs may be built from, in training or in a refresh after it.
func (d *Data) ForGraphs(rules click.GraphRules, refreshed bool) (known click.Known, err error) {
	first, last := d.firstLabels(rules.Past), make([]int32, d.Users+1)
	for _, e := range d.Train {
		last[d.User[e.Event]] = e.Event
	}
	histories, past, trained := make([][]int32, d.Users+1), make([]int, d.Users+1), make([]int, d.Users+1)
	for user := int32(1); int(user) <= d.Users; user++ {
		past[user] = int(d.Before[first[user]])
		for _, event := range d.Clicks.Of(user) {
			if event <= last[user] {
				trained[user]++
			}
			if item := d.Known(d.Item[event]); item > 0 { // only a held-out item can be unknown
				histories[user] = append(histories[user], item)
			}
		}
	}
	known = click.Known{UserFields: d.attributes(click.OfUser), ItemFields: d.attributes(click.OfItem)}
	known.Earlier, err = graphs.NewPastLeakingLabels(histories, past, d.Items, func(user int32, label int) bool {
		return rules.Leak == click.AllLabels || rules.Leak == click.TrainingLabels && past[user]+label < trained[user]
	})
	if known.Past = known.Earlier; refreshed && err == nil {
		known.Past, err = graphs.NewPast(histories, trained, d.Items)
	}
	return known, err
}

// Attributes are the fields of users or of items, without the id.
func (s *Schema) Attributes(of click.Owner) []Field {
	return slices.DeleteFunc(slices.Clone(s.Fields), func(f Field) bool { return f.Of != of || f.Name == string(of) })
}

func (d *Data) attributes(of click.Owner) (all []graphs.Field) {
	for _, f := range d.Attributes(of) {
		values := make([][]int32, savedRows(of, d.Users, d.Items))
		for owner := range values {
			values[owner] = f.valuesOf(int32(owner))
		}
		all = append(all, graphs.Field{Values: f.Values, Of: values})
	}
	return all
}

// valuesOf lists the values of an item, user or event.
func (f *Field) valuesOf(owner int32) []int32 {
	if set := f.Sets.Of(f.Codes[owner]); set != nil || f.Codes[owner] == 0 {
		return set
	}
	return f.Codes[owner : owner+1]
}
