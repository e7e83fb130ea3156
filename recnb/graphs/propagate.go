package graphs

import (
	"fmt"
	"math"
	"slices"
)

// Normalised has the same edges with the weights c(h,i) = w(h,i) / sqrt(W(h) W(i)), where W sums a node's weights.
// With weights of 1 that is LightGCN's and NGCF's 1 / sqrt(|N(h)| |N(i)|).
func (g Graph) Normalised() (Graph, error) {
	if err := g.check(); err != nil {
		return Graph{}, err
	}
	totals := make([]float64, g.Nodes())
	eachRow(g.Nodes(), func(node int32) {
		_, weights := g.Row(node)
		for _, w := range weights {
			totals[node] += float64(w)
		}
	})
	g.Weights = slices.Clone(g.Weights)
	g.divideByRoots(totals)
	return g, nil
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

// NormalisedWithSelfLoops is GCN's form of [Graph.Normalised]: first, every node but the padding gets an edge of
// weight 1 to itself.
func (g Graph) NormalisedWithSelfLoops() (Graph, error) {
	if err := g.check(); err != nil {
		return Graph{}, err
	}
	return fromEdges(g.Tables, keepHeavier, func(yield func(Edge) bool) {
		for e := range g.Edges() {
			if !yield(e) {
				return
			}
		}
		for node := range int32(g.Nodes()) {
			if !slices.Contains(g.Tables, node) && !yield(Edge{node, node, 1}) {
				return
			}
		}
	}).Normalised()
}

// Multiply returns the matrix of weights times x. Both x and the result are row-major [nodes, width].
func (g Graph) Multiply(x []float32, width int) ([]float32, error) {
	if err := g.checkOperand(x, width); err != nil {
		return nil, err
	}
	product := make([]float32, len(x))
	eachRow(g.Nodes(), func(node int32) { g.sumNeighbours(denseRow(product, node, width), node, x) })
	return product, nil
}

// LayerMean is LightGCN's propagation, (x + Ax + ... + A^layers x) / (layers+1), where A holds the weights: call it
// on a normalised graph. A node without edges keeps its row of x. Both x and the result are row-major [nodes, width].
//
// The map is linear and symmetric, so the same call takes a gradient of the result to the gradient of x.
func (g Graph) LayerMean(x []float32, width, layers int) ([]float32, error) {
	if layers < 0 {
		return nil, fmt.Errorf("the number of layers is %d, want 0 or more", layers)
	}
	if err := g.checkOperand(x, width); err != nil {
		return nil, err
	}
	if layers == 0 {
		return slices.Clone(x), nil
	}
	// Horner's rule, x + A(x + A(...)), needs no running sum beside the two layers in use.
	var buffers [2][]float32
	inner := x
	for layer := range layers {
		if layer < len(buffers) {
			buffers[layer] = make([]float32, len(x))
		}
		outer, scale := buffers[layer%2], float32(1)
		if layer == layers-1 {
			scale /= float32(layers + 1)
		}
		eachRow(g.Nodes(), func(node int32) {
			row := denseRow(outer, node, width)
			copy(row, denseRow(x, node, width))
			if g.degree(node) > 0 {
				g.sumNeighbours(row, node, inner)
				for i := range row {
					row[i] *= scale
				}
			}
		})
		inner = outer
	}
	return inner, nil
}

func (g Graph) checkOperand(x []float32, width int) error {
	if width < 1 || len(x)%width != 0 || len(x)/width != g.Nodes() {
		return fmt.Errorf("%d numbers are not a table of %d nodes by width %d", len(x), g.Nodes(), width)
	}
	return g.check()
}

func denseRow(x []float32, node int32, width int) []float32 { return x[int(node)*width:][:width] }

// sumNeighbours adds the weighted rows of x of a node's neighbours to sum.
func (g Graph) sumNeighbours(sum []float32, node int32, x []float32) {
	neighbours, weights := g.Row(node)
	width := len(sum)
	// Four rows at a time overlap their cache misses and share one load and store of sum.
	for ; len(neighbours) >= 4; neighbours, weights = neighbours[4:], weights[4:] {
		a, b := denseRow(x, neighbours[0], width), denseRow(x, neighbours[1], width)
		c, d := denseRow(x, neighbours[2], width), denseRow(x, neighbours[3], width)
		wa, wb, wc, wd := weights[0], weights[1], weights[2], weights[3]
		for i := range sum {
			sum[i] += (wa*a[i] + wb*b[i]) + (wc*c[i] + wd*d[i])
		}
	}
	for at, other := range neighbours {
		row, w := denseRow(x, other, width), weights[at]
		for i := range sum {
			sum[i] += w * row[i]
		}
	}
}
