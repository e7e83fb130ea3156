package blocks

import (
	"slices"

	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/layers/activation"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/recnb/graphs"
)

// Adjacency is a graphs.Graph of N nodes as GoMLX nodes. It lists each edge from both ends, which makes its entries.
//
// A scatter costs several times a gather, so a node's entries lie in chunks of K, and only each chunk's sum is scattered.
// A node's last chunk is padded with entries of weight 0.
type Adjacency struct {
	To      *Node   // [chunks, 1] of int32, rising: the node that a chunk belongs to
	From    *Node   // [K, chunks, 1] of int32
	Weights *Node   // [K, chunks, 1]
	Degrees *Node   // [N, 1]: the sum of each node's weights
	Tables  []int32 // where each stacked table begins, and then N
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

// Layout is the host's side of an Adjacency, with its tensors flat.
type Layout struct {
	To, From         []int32
	Weights, Degrees []float32
	Places           []int32 // for each of the graph's entries, its index in From and Weights
}

// NewLayout cuts a graph's entries into chunks.
func NewLayout(g graphs.Graph) Layout {
	k := 4
	if len(g.Neighbours) > 16*g.Nodes() {
		k = 8
	}
	to := []int32{0} // a chunk of padding, since a tensor cannot be empty
	for node := range int32(g.Nodes()) {
		neighbours, _ := g.Row(node)
		to = append(to, slices.Repeat([]int32{node}, (len(neighbours)+k-1)/k)...)
	}
	l := Layout{to, make([]int32, k*len(to)), make([]float32, k*len(to)), make([]float32, g.Nodes()), make([]int32, 0, len(g.Neighbours))}
	for chunk := 1; chunk < len(to); {
		node := to[chunk]
		neighbours, own := g.Row(node)
		for i, neighbour := range neighbours {
			at := i%k*len(to) + chunk + i/k
			l.From[at], l.Weights[at], l.Degrees[node], l.Places = neighbour, own[i], l.Degrees[node]+own[i], append(l.Places, int32(at))
		}
		chunk += (len(neighbours) + k - 1) / k
	}
	return l
}

// NewAdjacency feeds a graph with its weights as they are. Aggregators normalise them.
func NewAdjacency(g graphs.Graph, feed Feeder) Adjacency {
	l := NewLayout(g)
	return FedAdjacency(feed.Ints(l.To), feed.Ints(l.From), feed.Floats(l.Weights), feed.Floats(l.Degrees), g.Tables)
}

// FedAdjacency is made from the tensors of a Layout. An edge's weight may change from run to run, at both its entries.
func FedAdjacency(to, from, weights, degrees *Node, tables []int32) Adjacency {
	chunks := to.Shape().Dim(0)
	return Adjacency{InsertAxes(to, 1), Reshape(from, -1, chunks, 1), Reshape(weights, -1, chunks, 1), InsertAxes(degrees, 1), tables}
}

// Collect adds each entry's message into its node: [K, chunks, D] to [N, D].
func (a Adjacency) Collect(messages *Node) *Node {
	return Scatter(a.To, ReduceSum(messages, 0), shapes.Make(messages.DType(), a.Degrees.Shape().Dim(0), messages.Shape().Dim(2)), true, false)
}

// Sum adds up each node's neighbours, times the weights of the edges: [N, D] to [N, D].
func (a Adjacency) Sum(x *Node) *Node {
	// The graph is symmetric, so the gradient is the same sum, and needs no scatter of every entry. The difference is 0.
	// It also gives x a second reader: with withGradient, XLA would compute x anew for each entry of the gather.
	carrier := IdentityWithCustomGradient(x, func(_, gradient *Node) *Node { return a.Sum(gradient) })
	return Add(StopGradient(a.Collect(Mul(Gather(x, a.From), a.Weights))), Sub(carrier, StopGradient(x)))
}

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
