package graphs

import "fmt"

// checkItemGraph checks that a graph is one in which triangles of items can be sought.
func (g Graph) checkItemGraph() error {
	if err := g.check(); err != nil {
		return err
	}
	if len(g.Tables) != 2 {
		return fmt.Errorf("triangles need a graph of one table, and this one has %d", len(g.Tables)-1)
	}
	for node := range int32(g.Nodes()) {
		if g.Weight(node, node) > 0 {
			return fmt.Errorf("triangles need a graph without self-loops, and node %d has one", node)
		}
	}
	return nil
}

// upward lists each edge only from its end of lower degree, so that a hub has a short row.
func (g Graph) upward() Graph {
	return g.filtered(func(e Edge) bool {
		from, to := g.degree(e.From), g.degree(e.To)
		return from < to || from == to && e.From < e.To
	})
}

// enumerator lists the triangles through a node. It serves one goroutine.
type enumerator struct {
	graph, upward Graph
	filter        *edgeFilter // optional
	toCentre      []float32   // by node: the weight of its edge to the centre, or 0
}

func newEnumerator(g, upward Graph, filter *edgeFilter) enumerator {
	return enumerator{g, upward, filter, make([]float32, g.Nodes())}
}

// through visits each triangle {centre, a, b} once, with the weights from the centre to a and to b, and from a to b.
//
// Testing all pairs of a hub's neighbours would be quadratic. Instead each neighbour a proposes its upward
// neighbours b, so that over all centres an edge costs the lower degree of its two ends.
func (e enumerator) through(centre int32, visit func(a, b int32, toA, toB, opposite float32)) {
	neighbours, weights := e.graph.Row(centre)
	toCentre := e.toCentre
	for i, a := range neighbours {
		toCentre[a] = weights[i]
	}
	for i, a := range neighbours {
		proposed, opposite := e.upward.Row(a)
		for j, b := range proposed {
			if (e.filter == nil || e.filter.mayJoin(centre, b)) && toCentre[b] > 0 {
				visit(a, b, weights[i], toCentre[b], opposite[j])
			}
		}
	}
	for _, a := range neighbours {
		toCentre[a] = 0
	}
}

// sortedTriple is a triangle's name.
func sortedTriple(a, b, c int32) [3]int32 {
	low, high := min(a, b, c), max(a, b, c)
	return [3]int32{low, a ^ b ^ c ^ low ^ high, high}
}
