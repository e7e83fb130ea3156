package graphs

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
)

// Graph is an undirected graph with positive weights, as compressed sparse rows. Each edge is listed from both ends.
//
// Its nodes are the rows of one or more embedding tables, stacked with their padding rows: id v of table t is node
// Tables[t]+v. In a graph of one table, a node is its id.
type Graph struct {
	Tables     []int32   // [tables+1]: where each table begins, then the number of nodes
	Offsets    []int     // [nodes+1]: node h has the entries from Offsets[h] up to Offsets[h+1]
	Neighbours []int32   // [entries], rising within a node
	Weights    []float32 // [entries]
}

// Edge joins two nodes.
type Edge struct {
	From, To int32
	Weight   float32
}

// Nodes is the number of nodes, padding included.
func (g Graph) Nodes() int { return max(len(g.Offsets)-1, 0) }

// Row returns a node's neighbours and the weights of the edges to them. The slices are the graph's own.
// What is not a node has none.
func (g Graph) Row(node int32) (neighbours []int32, weights []float32) {
	if node < 0 || int(node) >= g.Nodes() {
		return nil, nil
	}
	from, to := g.Offsets[node], g.Offsets[node+1]
	return g.Neighbours[from:to:to], g.Weights[from:to:to]
}

// Weight is the weight of the edge between two nodes, or 0 if there is none.
func (g Graph) Weight(a, b int32) float32 {
	neighbours, weights := g.Row(a)
	if at, found := slices.BinarySearch(neighbours, b); found {
		return weights[at]
	}
	return 0
}

// Edges yields each edge once, from its lower node, in order.
func (g Graph) Edges() iter.Seq[Edge] {
	return func(yield func(Edge) bool) {
		for from := range int32(g.Nodes()) {
			neighbours, weights := g.Row(from)
			for i, to := range neighbours {
				if from <= to && !yield(Edge{from, to, weights[i]}) {
					return
				}
			}
		}
	}
}

// Owners returns the node that each entry belongs to, [entries]. A layer gathers the rows Neighbours, scales them by
// Weights and adds them into the rows Owners.
func (g Graph) Owners() []int32 {
	owners := make([]int32, 0, len(g.Neighbours))
	for node := range int32(g.Nodes()) {
		for range g.degree(node) {
			owners = append(owners, node)
		}
	}
	return owners
}

func (g Graph) degree(node int32) int { return g.Offsets[node+1] - g.Offsets[node] }

// check guards against a graph that was put together by hand. It does not compare an edge's two entries.
func (g Graph) check() error {
	nodes, entries := g.Nodes(), len(g.Neighbours)
	switch {
	case nodes == 0:
		return errors.New("the graph has no nodes, not even the padding")
	case len(g.Tables) < 2 || g.Tables[0] != 0 || stack(g.Tables).rows() != nodes || !slices.IsSorted(g.Tables):
		return fmt.Errorf("the graph's Tables %v do not rise from 0 to its %d nodes", g.Tables, nodes)
	case g.Offsets[0] != 0 || g.Offsets[nodes] != entries || !slices.IsSorted(g.Offsets):
		return fmt.Errorf("the graph's Offsets do not rise from 0 to its %d entries", entries)
	case len(g.Weights) != entries:
		return fmt.Errorf("the graph has %d neighbours and %d weights", entries, len(g.Weights))
	}
	for node := range int32(nodes) {
		neighbours, weights := g.Row(node)
		var previous int32
		for i, other := range neighbours {
			if other <= previous || int(other) >= nodes {
				return fmt.Errorf("the neighbours of node %d do not rise within 1 to %d", node, nodes-1)
			}
			if w := weights[i]; !(w > 0 && w <= math.MaxFloat32) {
				return fmt.Errorf("the edge from %d to %d has weight %v, want a positive, finite one", node, other, w)
			}
			previous = other
		}
	}
	return nil
}
