package graphs

import (
	"fmt"
	"math"
)

// UserItem joins users to the items that they clicked, with weight 1, over the tables [users; items].
func UserItem(past Past) (Graph, error) {
	if err := past.check(); err != nil {
		return Graph{}, err
	}
	tables := stackOf(past.userRows()).with(past.itemRows())
	return fromEdges(tables, keepHeavier, func(yield func(Edge) bool) {
		for user, history := range past.histories {
			for _, item := range history {
				if !yield(Edge{int32(user), tables[1] + item, 1}) {
					return
				}
			}
		}
	}), nil
}

// Transitions joins two items, with weight 1, if some user clicked one right after the other.
func Transitions(past Past) (Graph, error) { return transitions(past, keepHeavier) }

// ItemCFTransitions weights the edges of [Transitions] by their number, in either direction, over the root of the
// product of the two items' clicks. An edge stays if it is among the k heaviest of either end.
func ItemCFTransitions(past Past, k int) (Graph, error) {
	if k < 1 {
		return Graph{}, fmt.Errorf("the number of an item's transitions to keep is %d, want at least 1", k)
	}
	g, err := transitions(past, addUp)
	if err != nil {
		return Graph{}, err
	}
	clicks := make([]float64, past.itemRows())
	for _, history := range past.histories {
		for _, item := range history {
			clicks[item]++
		}
	}
	g.divideByRoots(clicks)
	return g.pruned(k), nil
}

// divideByRoots divides each weight, in place, by the root of the product of its two nodes' totals.
func (g Graph) divideByRoots(totals []float64) {
	eachRow(g.Nodes(), func(node int32) {
		neighbours, weights := g.Row(node)
		for i, other := range neighbours {
			weights[i] = float32(float64(weights[i]) / math.Sqrt(totals[node]*totals[other]))
		}
	})
}

func transitions(past Past, merge func(a, b float32) float32) (Graph, error) {
	if err := past.check(); err != nil {
		return Graph{}, err
	}
	return fromEdges(stackOf(past.itemRows()), merge, func(yield func(Edge) bool) {
		for _, history := range past.histories {
			for i := 1; i < len(history); i++ {
				if history[i-1] != history[i] && !yield(Edge{history[i-1], history[i], 1}) {
					return
				}
			}
		}
	}), nil
}
