package blocks

import (
	"github.com/gomlx/compute/dtypes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
)

// kinds is the number of tables, T. A node's table is its type, and an edge's two tables are its relation.
func (a Adjacency) kinds() int { return len(a.Tables) - 1 }

// byKind indexes [N·T, ...] by one end of each entry and the table of its other end: [E, 1].
func (a Adjacency) byKind(end, other *Node) *Node {
	kind := ReduceAndKeep(ConvertDType(GreaterOrEqual(other, Const(other.Graph(), [][]int32{a.Tables[1:]})), dtypes.Int32), ReduceSum, 1)
	return Add(MulScalar(end, a.kinds()), kind)
}

// attend sums each node's messages [E, D] with a softmax of their scores [E, 1], which are capped so that it needs no shift.
func (a Adjacency) attend(scores, messages *Node) *Node {
	odds := Exp(ClipScalar(scores, -20, 20))
	return Div(a.Collect(Mul(odds, messages)), MaxScalar(a.Collect(odds), 1e-12))
}

// KGAT is the Aggregator whose attention looks at both ends of an edge through a matrix of the edge's relation.
// It has no loss of its own, which the original has.
type KGAT struct{}

// Aggregate implements Aggregator.
func (KGAT) Aggregate(scope *model.Scope, a Adjacency, x *Node) *Node {
	kinds, width := a.kinds(), x.Shape().Dim(1)
	// A query for each node and each table that its neighbours may be in: ⟨W e_t, tanh(W e_h + r)⟩ = ⟨e_t, query⟩.
	queries := a.Unstack(x)
	for kind, heads := range queries {
		relations := scope.In("relations of %d", kind)
		w, r := Weights(relations, x, "weights", width, kinds*width), Weights(relations, x, "offsets", kinds*width)
		projected := Reshape(Tanh(Add(MatMul(heads, w), InsertAxes(r, 0))), -1, kinds, width)
		queries[kind] = Reshape(Transpose(Einsum("nko,iko->kni", projected, Reshape(w, width, kinds, width)), 0, 1), -1, width)
	}
	tails := Gather(x, a.From)
	near := a.attend(ReduceAndKeep(Mul(Gather(Concatenate(queries, 0), a.byKind(a.To, a.From)), tails), ReduceSum, 1), tails)
	return Add(leaky(Linear(scope.In("sum"), Add(x, near), width)), leaky(Linear(scope.In("product"), Mul(x, near), width)))
}

// HGAT is the Aggregator that attends first to the types of a node's neighbours, and then to each neighbour.
type HGAT struct{}

// Aggregate implements Aggregator.
func (HGAT) Aggregate(scope *model.Scope, a Adjacency, x *Node) *Node {
	kinds, width := a.kinds(), x.Shape().Dim(1)
	// A score is linear in both ends, so each end is reduced to a number before it crosses an edge.
	offers, messages := a.Unstack(x), a.Unstack(x)
	for kind, table := range offers {
		own := Pad(Linear(scope.In("type offer %d", kind), table, 1), ScalarZero(x.Graph(), x.DType()), PadAxis{}, PadAxis{Start: kind, End: kinds - 1 - kind})
		offers[kind], messages[kind] = own, Linear(scope.In("message %d", kind), table, width)
	}
	types := Softmax(leaky(Add(Linear(scope.In("type query"), x, kinds), a.Mix(Concatenate(offers, 0))))) // [N, T]

	scores := Add(Gather(Linear(scope.In("query"), x, 1), a.To), Gather(Linear(scope.In("offer"), x, 1), a.From))
	scores = leaky(Mul(Gather(Reshape(types, -1, 1), a.byKind(a.To, a.From)), scores))
	return leaky(a.attend(scores, Gather(Concatenate(messages, 0), a.From)))
}
