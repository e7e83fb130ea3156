package graphs

import (
	"encoding/binary"
	"fmt"
	"sync/atomic"

	"github.com/bits-and-blooms/bloom/v3"
)

// edgeFilter says that two nodes have no edge, or that they may have one.
type edgeFilter struct{ bits *bloom.BloomFilter }

func newEdgeFilter(g Graph, falseRate float64) (*edgeFilter, error) {
	if !(falseRate > 0 && falseRate < 1) {
		return nil, fmt.Errorf("the Bloom filter's rate of false positives is %v, want above 0 and below 1", falseRate)
	}
	f := &edgeFilter{bloom.NewWithEstimates(uint(max(len(g.Neighbours)/2, 1)), falseRate)}
	for e := range g.Edges() {
		key := pairBytes(e.From, e.To)
		f.bits.Add(key[:])
	}
	return f, nil
}

func pairBytes(a, b int32) (key [8]byte) {
	binary.LittleEndian.PutUint64(key[:], pairKey(a, b))
	return key
}

func (f *edgeFilter) mayJoin(a, b int32) bool {
	key := pairBytes(a, b)
	return f.bits.Test(key[:])
}

// BloomReport is what a Bloom filter of a graph's edges saves, and what trusting it would cost.
type BloomReport struct {
	Bytes      int // of the filter
	Hashes     int // for each pair
	ExactBytes int // of the neighbour lists and their offsets, which answer the same question exactly

	Pairs          int // pairs of a node's neighbours that were tested; each triangle is found by one
	Triangles      int // pairs that have an edge
	FalseTriangles int // pairs that have none and pass the filter
}

// MeasureBloom lists the triangles of an item graph with a filter sized for that rate of false positives, and checks
// each against the graph.
func MeasureBloom(g Graph, falseRate float64) (BloomReport, error) {
	if err := g.checkItemGraph(); err != nil {
		return BloomReport{}, err
	}
	filter, err := newEdgeFilter(g, falseRate)
	if err != nil {
		return BloomReport{}, err
	}
	upward := g.upward()
	var pairs, passed, triangles atomic.Int64
	eachRow(g.Nodes(), func(node int32) {
		neighbours, _ := upward.Row(node)
		var nodePassed, nodeTriangles int64
		for i, a := range neighbours {
			for _, b := range neighbours[:i] {
				if filter.mayJoin(a, b) {
					if nodePassed++; g.Weight(a, b) > 0 {
						nodeTriangles++
					}
				}
			}
		}
		pairs.Add(int64(len(neighbours) * (len(neighbours) - 1) / 2))
		passed.Add(nodePassed)
		triangles.Add(nodeTriangles)
	})
	return BloomReport{
		Bytes: 8 * len(filter.bits.BitSet().Words()), Hashes: int(filter.bits.K()), ExactBytes: 4*len(g.Neighbours) + 8*len(g.Offsets),
		Pairs: int(pairs.Load()), Triangles: int(triangles.Load()), FalseTriangles: int(passed.Load() - triangles.Load()),
	}, nil
}
