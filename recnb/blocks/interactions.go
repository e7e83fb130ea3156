package blocks

import (
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/layers/activation"
	"github.com/gomlx/gomlx/ml/model"
	"github.com/gomlx/gomlx/support/exceptions"
)

// PairSum adds the inner products of all pairs of fields, in time linear in their number: [..., F, k] to [...].
func PairSum(x *Node) *Node {
	return MulScalar(ReduceSum(Sub(Square(ReduceSum(x, -2)), ReduceSum(Square(x), -2)), -1), 0.5)
}

// InnerProducts lists the inner product of each pair of fields: [N, F, k] to [N, F(F-1)/2].
func InnerProducts(x *Node) *Node {
	fields := x.Shape().Dim(1)
	var upper []int32                     // each pair's place among all F·F products
	pairs := make([]int32, fields*fields) // and 1 + the pair at each place, or 0 on the diagonal
	for i := range fields {
		for j := i + 1; j < fields; j++ {
			upper = append(upper, int32(i*fields+j))
			pairs[i*fields+j], pairs[j*fields+i] = int32(len(upper)), int32(len(upper))
		}
	}
	products := func(x *Node) *Node { return columns(Reshape(Einsum("nfk,ngk->nfg", x, x), -1, fields*fields), upper) }
	// The products are symmetric, so their gradient needs one small product for each example, not two and a scatter.
	return withGradient(x, products, func(_, gradient *Node) *Node {
		padded := Concatenate([]*Node{ZerosLike(SliceAxis(gradient, 1, AxisElem(0))), gradient}, 1)
		return Einsum("nfg,ngk->nfk", Reshape(columns(padded, pairs), -1, fields, fields), x)
	})
}

// columns picks columns of x: [N, W] to [N, len(picked)].
func columns(x *Node, picked []int32) *Node {
	return Transpose(Gather(Transpose(x, 0, 1), InsertAxes(Const(x.Graph(), picked), -1)), 0, 1)
}

// Interact is a layer of AutoInt: unscaled self-attention among the fields, plus a projection of each: [N, F, k] to
// [N, F, k]. It exposes "field attention".
func Interact(scope *model.Scope, x *Node, heads int) *Node {
	split, width := SelfAttention{Heads: heads}.split, x.Shape().Dim(2)
	parts := Split(Linear(scope, x, 4*width), 2, 4)
	weights := Softmax(Einsum("nhqd,nhkd->nhqk", split(parts[0]), split(parts[1])))
	Expose(scope, "field attention", weights, Row, "head", Feature, Feature)
	mixed := Einsum("nhqk,nhkd->nhqd", weights, split(parts[2]))
	return activation.Relu(Add(ReshapeLike(Transpose(mixed, 1, 2), x), parts[3]))
}

// FieldGraph is FiGNN: the fields of an example are a complete graph with attention on its edges, and a GRU updates each
// from its neighbours so many times: [N, F, k] to [N, F, k]. It exposes "field graph".
func FieldGraph(scope *model.Scope, x *Node, steps int) *Node {
	fields, width := x.Shape().Dim(1), x.Shape().Dim(2)
	if fields < 2 {
		exceptions.Panicf("a graph of fields needs two fields or more")
	}
	pairs := shapes.Make(dtypes.Int32, 1, fields, fields)
	scores := leaky(Add(Linear(scope.In("to"), x, 1), Transpose(Linear(scope.In("from"), x, 1), 1, 2)))
	edges := softmaxOver(scores, NotEqual(Iota(x.Graph(), pairs, 1), Iota(x.Graph(), pairs, 2)))
	Expose(scope, "field graph", edges, Row, Feature, Feature)

	perField := func(name string, h *Node) *Node {
		w := Reshape(Weights(scope, x, name, width, fields*width), width, fields, width)
		return Transpose(Einsum("nfi,ifo->fno", h, w), 0, 1)
	}
	h := x
	for range steps {
		messages := perField("in", Einsum("nfg,ngk->nfk", edges, perField("out", h)))
		h = Add(GRUStep(scope, GRUInputs(scope, messages, width), h), x)
	}
	return h
}
