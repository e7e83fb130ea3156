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
	return e, nil
}

// pair is a user and an item.
type pair struct{ user, item int32 }

// subgraph is the part of a blocks.Layout that changes when edges are taken out.
type subgraph struct{ weights, degrees []float32 }

func (e *edges) whole() subgraph { return subgraph{e.layout.Weights, e.layout.Degrees} }

// without takes pairs out of a subgraph, under every behaviour.
func (e *edges) without(from subgraph, pairs []pair) subgraph {
	if len(pairs) == 0 {
		return from
	}
	s := subgraph{slices.Clone(from.weights), slices.Clone(from.degrees)}
	cut := func(node, other int32) bool {
		neighbours, _ := e.graph.Row(node)
		at, found := slices.BinarySearch(neighbours, other)
		if found {
			weight := &s.weights[e.layout.Places[e.graph.Offsets[node]+at]]
			s.degrees[node], *weight = s.degrees[node]-*weight, 0
		}
		return found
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
