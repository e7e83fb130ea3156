package graphs

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Past is each user's clicks before that user's first label, and the only way for clicks to enter a graph. A label
// that is an edge teaches a model to look for edges, which the labels of the future will not be.
type Past struct {
	histories [][]int32 // by user, oldest first
	items     int
}

// NewPast keeps histories[u][:firstLabel[u]] for each user u. Both are indexed by user, so histories[0] is empty.
// A history is oldest first and holds ids from 1 to items. firstLabel[u] is the position, from 0, of the user's
// earliest label of any split, training included; for a user without labels it is the history's length.
func NewPast(histories [][]int32, firstLabel []int, items int) (Past, error) {
	return NewPastLeakingLabels(histories, firstLabel, items, func(int32, int) bool { return false })
}

// NewPastLeakingLabels is [NewPast] done wrong on purpose, to show what a leak does. It also keeps the clicks for
// which leaks is true; label 0 is the click at firstLabel[user]. Scores that rest on it mean nothing.
func NewPastLeakingLabels(histories [][]int32, firstLabel []int, items int, leaks func(user int32, label int) bool) (Past, error) {
	switch {
	case len(histories) != len(firstLabel):
		return Past{}, fmt.Errorf("there are %d histories and %d first labels", len(histories), len(firstLabel))
	case len(histories) == 0 || len(histories[0]) > 0:
		return Past{}, errors.New("histories must begin with an empty one for user 0, the padding")
	case items < 0 || items >= math.MaxInt32-len(histories):
		return Past{}, fmt.Errorf("the number of items, %d, is out of range", items)
	case leaks == nil:
		return Past{}, errors.New("the function that says which labels leak is nil")
	}
	past := Past{histories: make([][]int32, len(histories)), items: items}
	for user, history := range histories {
		first := firstLabel[user]
		if first < 0 || first > len(history) {
			return Past{}, fmt.Errorf("user %d has %d clicks, so labels cannot begin at position %d", user, len(history), first)
		}
		if at := slices.IndexFunc(history, func(item int32) bool { return item < 1 || int(item) > items }); at >= 0 {
			return Past{}, fmt.Errorf("user %d clicked item %d, but items run from 1 to %d", user, history[at], items)
		}
		kept := slices.Clone(history[:first])
		for label, item := range history[first:] {
			if leaks(int32(user), label) {
				kept = append(kept, item)
			}
		}
		past.histories[user] = kept
	}
	return past, nil
}

func (p Past) check() error {
	if p.histories == nil {
		return errors.New("the Past is empty; make it with NewPast")
	}
	return nil
}

func (p Past) userRows() int { return len(p.histories) }

func (p Past) itemRows() int { return p.items + 1 }
