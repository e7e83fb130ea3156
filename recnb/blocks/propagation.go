package blocks

import (
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/layers/activation"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/recnb/graphs"
)

// Adjacency is a graphs.Graph of N nodes as GoMLX nodes. It lists each edge from both ends, which makes E entries.
type Adjacency struct {
	To, From *Node   // [E, 1] of int32; To rises
	Weights  *Node   // [E, 1]
	Degrees  *Node   // [N, 1]: the sum of each node's weights
	Tables   []int32 // where each stacked table begins, and then N
}

// Feeder makes vectors that never change into nodes.
type Feeder struct {
	Ints   func([]int32) *Node
	Floats func([]float32) *Node
}

// Constants is the Feeder that puts the values into the graph itself, which suits small graphs.
func Constants(g *Graph) Feeder {
	return Feeder{func(v []int32) *Node { return Const(g, v) }, func(v []float32) *Node { return Const(g, v) }}
}

// NewAdjacency feeds a graph with its weights as they are. Aggregators normalise them.
func NewAdjacency(g graphs.Graph, feed Feeder) Adjacency {
	to, from, weights, degrees := g.Owners(), g.Neighbours, g.Weights, make([]float32, g.Nodes())
	if len(to) == 0 { // a tensor cannot be empty
		to, from, weights = []int32{0}, []int32{0}, []float32{0}
	}
	for entry, node := range to {
		degrees[node] += weights[entry]
	}
	return Adjacency{InsertAxes(feed.Ints(to), 1), InsertAxes(feed.Ints(from), 1),
		InsertAxes(feed.Floats(weights), 1), InsertAxes(feed.Floats(degrees), 1), g.Tables}
}

// Collect adds each entry's message into its To: [E, D] to [N, D].
func (a Adjacency) Collect(messages *Node) *Node {
	return Scatter(a.To, messages, shapes.Make(messages.DType(), a.Degrees.Shape().Dim(0), messages.Shape().Dim(1)), true, false)
}

// Sum adds up each node's neighbours, times the weights of the edges: [N, D] to [N, D].
func (a Adjacency) Sum(x *Node) *Node { return a.Collect(Mul(Gather(x, a.From), a.Weights)) }

// Mix is Sum with each weight divided by the root of its two ends' degrees.
func (a Adjacency) Mix(x *Node) *Node {
	scale := Rsqrt(MaxScalar(a.Degrees, 1e-12))
	return Mul(scale, a.Sum(Mul(scale, x)))
}

// Unstack cuts [N, ...] into the graph's tables.
func (a Adjacency) Unstack(x *Node) (tables []*Node) {
	for i, end := range a.Tables[1:] {
		tables = append(tables, SliceAxis(x, 0, AxisRange(int(a.Tables[i]), int(end))))
	}
	return tables
}

// Aggregator is one layer of a graph network.
type Aggregator interface {
	// Aggregate maps x [N, D] to the same shape.
	Aggregate(scope *model.Scope, a Adjacency, x *Node) *Node
}

// Propagate stacks the graph's tables, and returns the mean of them and of each layer's output. A node without edges
// keeps its vector.
func Propagate(scope *model.Scope, aggregator Aggregator, layers int, a Adjacency, tables ...*Node) []*Node {
	start := Concatenate(tables, 0)
	x, sum := start, start
	for layer := 1; layer <= layers; layer++ {
		x = aggregator.Aggregate(scope.In("layer %d", layer), a, x)
		sum = Add(sum, x)
	}
	return a.Unstack(Where(IsPositive(Squeeze(a.Degrees, 1)), DivScalar(sum, float64(layers+1)), start))
}

func leaky(x *Node) *Node { return activation.LeakyReluWith(x, 0.2) }

// LightGCN is the Aggregator without weights or activation.
type LightGCN struct{}

// Aggregate implements Aggregator.
func (LightGCN) Aggregate(_ *model.Scope, a Adjacency, x *Node) *Node { return a.Mix(x) }

// GCN is the Aggregator of Kipf and Welling: each node is its own neighbour too.
type GCN struct{}

// Aggregate implements Aggregator.
func (GCN) Aggregate(scope *model.Scope, a Adjacency, x *Node) *Node {
	scale := Rsqrt(OnePlus(a.Degrees))
	scaled := Mul(scale, x)
	return leaky(Linear(scope, Mul(scale, Add(scaled, a.Sum(scaled))), x.Shape().Dim(1)))
}

// NGCF is the Aggregator that also passes on the product of a node and its neighbours.
type NGCF struct{}

// Aggregate implements Aggregator.
func (NGCF) Aggregate(scope *model.Scope, a Adjacency, x *Node) *Node {
	near, width := a.Mix(x), x.Shape().Dim(1)
	return leaky(Add(Linear(scope.In("sum"), Add(x, near), width), Linear(scope.In("product"), Mul(x, near), width)))
}
