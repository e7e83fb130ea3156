package graphs

import (
	"math/rand/v2"
	"slices"
)

// swapsPerEdge gives each edge ten chances to move, since a swap takes two.
const swapsPerEdge = 5

// Shuffled rewires the graph at random: a control with the same size and hubs and none of the meaning. Every node
// keeps its number of neighbours in each table, so a bipartite graph stays bipartite. Weights move with their edges,
// and self-loops stay where they are.
func (g Graph) Shuffled(seed uint64) (Graph, error) {
	if err := g.check(); err != nil {
		return Graph{}, err
	}
	tables := stack(g.Tables)
	kinds := collect(len(tables)*len(tables), func(yield func(int32, Edge) bool) {
		for e := range g.Edges() {
			if !yield(int32(tables.tableOf(e.From)*len(tables)+tables.tableOf(e.To)), e) {
				return
			}
		}
	})
	for kind := range kinds.rows() {
		withinTable := kind/len(tables) == kind%len(tables)
		swapEnds(kinds.row(int32(kind)), withinTable, rand.New(rand.NewPCG(seed, uint64(kind))))
	}
	return fromEdges(tables, keepHeavier, slices.Values(kinds.values)), nil
}

// swapEnds turns random pairs of edges ab, cd into ad, cb, unless that makes a self-loop or an edge that exists.
func swapEnds(edges []Edge, mayTurn bool, random *rand.Rand) {
	exists := make(map[uint64]bool, len(edges))
	for _, e := range edges {
		exists[pairKey(e.From, e.To)] = true
	}
	for range swapsPerEdge {
		for i := range edges {
			x, y := &edges[i], &edges[random.IntN(len(edges))]
			if mayTurn && random.IntN(2) == 0 {
				y.From, y.To = y.To, y.From
			}
			a, b, c, d := x.From, x.To, y.From, y.To
			if a == b || c == d || a == d || c == b || exists[pairKey(a, d)] || exists[pairKey(c, b)] {
				continue
			}
			delete(exists, pairKey(a, b))
			delete(exists, pairKey(c, d))
			exists[pairKey(a, d)], exists[pairKey(c, b)] = true, true
			x.To, y.To = d, b
		}
	}
}
