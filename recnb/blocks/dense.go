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
	return Add(Linear(scope, x, width), ExpandLeftToRank(Weights(scope, x, "bias", width), x.Rank()))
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
