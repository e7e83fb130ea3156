package blocks

import (
	"slices"

	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
	"github.com/gomlx/gomlx/ml/model/initializer"
	"github.com/gomlx/gomlx/ml/nn"
)

// Linear multiplies by a learned matrix: [..., D] to [..., width].
func Linear(scope *model.Scope, x *Node, width int) *Node {
	inputs := x.Shape().Dim(-1)
	weights := Weights(scope, x, "weights", inputs, width)
	dims := slices.Clone(x.Shape().Dimensions)
	dims[len(dims)-1] = width
	return Reshape(MatMul(Reshape(x, -1, inputs), weights), dims...)
}

// Dense is Linear plus a learned bias.
func Dense(scope *model.Scope, x *Node, width int) *Node {
	y := Linear(scope, x, width)
	return Add(y, forEachRow(Weights(scope, x, "bias", width), y))
}

// forEachRow repeats a vector [D] to the shape of like, [..., D]. Its gradient is a product with ones, which XLA vectorises. A
// plain sum over the rows reads one number at a time.
func forEachRow(vector, like *Node) *Node {
	repeat := func(v *Node) *Node { return BroadcastToShape(ExpandLeftToRank(v, like.Rank()), like.Shape()) }
	return withGradient(vector, repeat, func(_, gradient *Node) *Node {
		rows := Reshape(gradient, -1, vector.Shape().Size())
		return Einsum("n,nd->d", Ones(rows.Graph(), shapes.Make(rows.DType(), rows.Shape().Dim(0))), rows)
	})
}

// Weights returns a learned tensor in like's graph and type. A vector starts at zero, anything else Glorot-uniform.
func Weights(scope *model.Scope, like *Node, name string, dims ...int) *Node {
	return scope.WithInitializer(initializer.GlorotUniformFn(scope)).
		VariableWithShape(name, shapes.Make(like.DType(), dims...)).NodeValue(like)
}

// Norm is layer normalisation over the last axis, with a learned gain and bias.
func Norm(scope *model.Scope, x *Node) *Node {
	width := x.Shape().Dim(-1)
	gain := OnePlus(Weights(scope, x, "gain", width))
	return nn.LayerNorm(x, []int{x.Rank() - 1}, 1e-6, gain, Weights(scope, x, "bias", width), nil)
}

// FeedForward transforms each vector alone through one hidden layer: [..., D] to [..., D].
func FeedForward(scope *model.Scope, x *Node, hidden int, activate func(*Node) *Node) *Node {
	inner := activate(Dense(scope.In("in"), x, hidden))
	return Dense(scope.In("out"), inner, x.Shape().Dim(-1))
}
