package graphs

import (
	"fmt"
	"iter"
	"math"
	"slices"
)

// stack is a graph's Tables.
type stack []int32

func stackOf(rows int) stack { return stack{0, int32(rows)} }

func (s stack) rows() int { return int(s[len(s)-1]) }

// with adds a table of that many rows at the end.
func (s stack) with(rows int) stack { return append(slices.Clip(s), int32(s.rows()+rows)) }

// tableOf is the table that holds a node.
func (s stack) tableOf(node int32) int {
	after, _ := slices.BinarySearch(s, node+1)
	return after - 1
}

func keepHeavier(a, b float32) float32 { return max(a, b) }

func addUp(a, b float32) float32 { return a + b }

// fromEdges builds a graph, with merge for the weight of an edge that is given more than once. It reads edges twice.
func fromEdges(tables stack, merge func(a, b float32) float32, edges iter.Seq[Edge]) Graph {
	// A neighbour and a weight in one word sort fast, and into an order that does not depend on that of edges.
	pack := func(node int32, weight float32) uint64 { return uint64(node)<<32 | uint64(math.Float32bits(weight)) }
	unpack := func(entry uint64) (int32, float32) { return int32(entry >> 32), math.Float32frombits(uint32(entry)) }
	nodes := tables.rows()
	entries := collect(nodes, func(yield func(int32, uint64) bool) {
		for e := range edges {
			if !yield(e.From, pack(e.To, e.Weight)) || e.From != e.To && !yield(e.To, pack(e.From, e.Weight)) {
				return
			}
		}
	})
	offsets := make([]int, nodes+1)
	eachRow(nodes, func(node int32) {
		row := entries.row(node)
		slices.Sort(row)
		kept := 0
		for _, entry := range row {
			if kept > 0 && entry>>32 == row[kept-1]>>32 {
				other, before := unpack(row[kept-1])
				_, weight := unpack(entry)
				row[kept-1] = pack(other, merge(before, weight))
			} else {
				row[kept] = entry
				kept++
			}
		}
		offsets[node+1] = kept
	})
	accumulate(offsets)
	g := Graph{slices.Clone(tables), offsets, make([]int32, offsets[nodes]), make([]float32, offsets[nodes])}
	eachRow(nodes, func(node int32) {
		row := entries.row(node)
		neighbours, weights := g.Row(node)
		for i := range neighbours {
			neighbours[i], weights[i] = unpack(row[i])
		}
	})
	return g
}

// filtered keeps the entries for which keep is true. Unless keep is symmetric, the result is directed.
func (g Graph) filtered(keep func(Edge) bool) Graph {
	nodes := g.Nodes()
	kept, offsets := make([]bool, len(g.Neighbours)), make([]int, nodes+1)
	eachRow(nodes, func(node int32) {
		for at := g.Offsets[node]; at < g.Offsets[node+1]; at++ {
			if kept[at] = keep(Edge{node, g.Neighbours[at], g.Weights[at]}); kept[at] {
				offsets[node+1]++
			}
		}
	})
	accumulate(offsets)
	f := Graph{g.Tables, offsets, make([]int32, 0, offsets[nodes]), make([]float32, 0, offsets[nodes])}
	for at, isKept := range kept {
		if isKept {
			f.Neighbours, f.Weights = append(f.Neighbours, g.Neighbours[at]), append(f.Weights, g.Weights[at])
		}
	}
	return f
}

// placed is a graph whose table t is table into[t] of a larger stack.
type placed struct {
	Graph
	into []int
}

func unite(tables stack, parts []placed) (Graph, error) {
	for i, p := range parts {
		if err := p.check(); err != nil {
			return Graph{}, fmt.Errorf("graph %d: %w", i, err)
		}
		fits := len(p.into) == len(p.Tables)-1
		for t, into := range p.into {
			fits = fits && p.Tables[t+1]-p.Tables[t] == tables[into+1]-tables[into]
		}
		if !fits {
			return Graph{}, fmt.Errorf("the tables %v of graph %d are not tables %v of %v", p.Tables, i, p.into, tables)
		}
	}
	return fromEdges(tables, keepHeavier, func(yield func(Edge) bool) {
		for _, p := range parts {
			move := func(node int32) int32 {
				t := stack(p.Tables).tableOf(node)
				return tables[p.into[t]] + node - p.Tables[t]
			}
			for e := range p.Edges() {
				if !yield(Edge{move(e.From), move(e.To), e.Weight}) {
					return
				}
			}
		}
	}), nil
}
