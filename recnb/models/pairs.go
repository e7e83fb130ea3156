package models

import (
	"cmp"
	"slices"

	"github.com/recnb/recnb/recnb/ranking"
)

// countPairs counts how often each item stands up to `before` steps before or `after` steps after each other one,
// and keeps for each item the `keep` neighbours of the highest weight. It works one item at a time, so its memory
// grows with the events and not with the pairs.
func countPairs(train ranking.Histories, before, after, keep int, weigh func(from, to int32, together float64) float64) ranking.Counts {
	type event struct{ user, place int32 }
	eventsOf := make([][]event, train.Items+1)
	for user := int32(1); int(user) <= train.Users(); user++ {
		for place, item := range train.Of(user) {
			eventsOf[item] = append(eventsOf[item], event{user, int32(place)})
		}
	}
	counts := ranking.Counts{Ends: []int32{0}}
	weights := make([]float64, train.Items+1)
	for item := int32(1); int(item) <= train.Items; item++ {
		var near []int32
		for _, e := range eventsOf[item] {
			history, place := train.Of(e.user), int(e.place)
			for i := max(0, place-before); i <= min(len(history)-1, place+after); i++ {
				if i == place {
					continue
				}
				if weights[history[i]]++; weights[history[i]] == 1 {
					near = append(near, history[i])
				}
			}
		}
		for _, other := range near {
			weights[other] = weigh(item, other, weights[other])
		}
		slices.SortFunc(near, func(a, b int32) int { return cmp.Or(cmp.Compare(weights[b], weights[a]), cmp.Compare(a, b)) })
		for rank, other := range near {
			if rank < keep {
				counts.Neighbours, counts.Weights = append(counts.Neighbours, other), append(counts.Weights, float32(weights[other]))
			}
			weights[other] = 0
		}
		counts.Ends = append(counts.Ends, int32(len(counts.Neighbours)))
	}
	return counts
}
