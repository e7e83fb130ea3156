package bipartite

import (
	"math/rand/v2"
	"slices"

	"github.com/recnb/recnb/internal/nextitem"
	"github.com/recnb/recnb/recnb/behaviour"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/graphs"
	"github.com/recnb/recnb/recnb/ranking"
)

// edges is the training data as one model reads it.
type edges struct {
	histories []ranking.Histories // by behaviour
	stacked   ranking.Histories   // the same by node of the graph
	rows      int32               // users, with the padding
	graph     graphs.Graph        // see behaviour.Edges
	layout    blocks.Layout
	whole     subgraph
}

func newEdges(data *nextitem.Data, reads behaviour.Reading) (*edges, error) {
	e := &edges{histories: data.ByBehaviour(), rows: int32(data.Users + 1)}
	switch reads {
	case behaviour.TargetOnly:
		e.histories = e.histories[:1]
	case behaviour.Merged:
		e.histories = []ranking.Histories{data.Train}
	}
	var nodes [][]int32
	var lengths []int
	for _, h := range e.histories {
		nodes, lengths = append(nodes, nil), append(lengths, 0)
		for user := int32(1); user < e.rows; user++ {
			nodes, lengths = append(nodes, h.Of(user)), append(lengths, len(h.Of(user)))
		}
	}
	e.stacked = ranking.NewHistories(data.Items, nodes[1:]...)
	past, err := graphs.NewPast(nodes, lengths, data.Items)
	if err != nil {
		return nil, err
	}
	if e.graph, err = graphs.UserItem(past); err != nil {
		return nil, err
	}
	e.layout = blocks.NewLayout(e.graph)
	e.whole = subgraph{make([]bool, len(e.layout.From)), e.layout.Degrees}
	for _, place := range e.layout.Places {
		e.whole.present[place] = true
	}
	return e, nil
}

// pair is a user and an item.
type pair struct{ user, item int32 }

// subgraph is the part of a blocks.Layout that changes when edges are taken out. Each batch has its own, so it keeps
// a byte for an entry, whose weight is 1 or 0.
type subgraph struct {
	present []bool
	degrees []float32
}

// without takes pairs out of a subgraph, under every behaviour.
func (e *edges) without(from subgraph, pairs []pair) subgraph {
	if len(pairs) == 0 {
		return from
	}
	s := subgraph{slices.Clone(from.present), slices.Clone(from.degrees)}
	cut := func(node, other int32) bool {
		neighbours, _ := e.graph.Row(node)
		at, found := slices.BinarySearch(neighbours, other)
		if !found {
			return false
		}
		if present := &s.present[e.layout.Places[e.graph.Offsets[node]+at]]; *present {
			*present = false
			s.degrees[node]--
		}
		return true
	}
	for _, p := range pairs {
		for user, item := p.user, e.graph.Tables[1]+p.item; user < e.graph.Tables[1]; user += e.rows {
			if cut(user, item) {
				cut(item, user)
			}
		}
	}
	return s
}

// somePairs draws each edge's pair with a chance.
func (e *edges) somePairs(chance float64, random *rand.Rand) (pairs []pair) {
	for edge := range e.graph.Edges() {
		if random.Float64() < chance {
			pairs = append(pairs, pair{edge.From % e.rows, edge.To - e.graph.Tables[1]})
		}
	}
	return pairs
}
