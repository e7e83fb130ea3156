package clicks

import (
	"slices"

	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/internal/nextitem"
	"github.com/recnb/recnb/recnb/metrics"
)

// The lists that TopLists describes. A click model scores each item apart, so they are few.
const (
	ListedUsers = 100
	ListLength  = 10
)

// TopLists ranks all unseen items at the first test event of a spread of users, and describes the top of those lists.
func (m *Model) TopLists(weights engine.Weights, data *Data) (metrics.Lists, error) {
	firsts := slices.CompactFunc(slices.Clone(data.Test), func(a, b Example) bool { return data.User[a.Event] == data.User[b.Event] })
	firsts = engine.Spread(firsts, ListedUsers)
	listed, examples := make([]int32, data.Items+1), make([]Example, data.Items)
	for _, first := range firsts {
		for i := range examples {
			examples[i] = Example{Event: first.Event, Item: int32(i + 1)}
		}
		answers, err := m.Answer(weights, data, examples)
		if err != nil {
			return metrics.Lists{}, err
		}
		scores := append([]float32{0}, answers.Logits...)
		nextitem.RemoveSeen(scores, data.Clicked.Of(data.User[first.Event]), !data.Stats.UsersRepeat())
		for _, item := range nextitem.Top(scores, ListLength) {
			listed[item]++
		}
	}
	clicks := data.Clicked.Counts()
	for item := range clicks {
		clicks[item] = max(clicks[item], 1) // an item may have been shown and never clicked
	}
	return metrics.DescribeLists(len(firsts), listed[1:], clicks[1:]), nil
}
