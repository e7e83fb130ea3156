package blocks

import (
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/layers/activation"
	"github.com/gomlx/gomlx/ml/model"
)

// HorizontalFilters slides filters over each run of `height` neighbouring slots and keeps each filter's strongest
// response: [B, L, D] to [B, filters]. They detect combinations of items, wherever these stand.
func HorizontalFilters(scope *model.Scope, x *Node, height, filters int) *Node {
	runs := x.Shape().Dim(1) - height + 1
	shifted := make([]*Node, height)
	for i := range shifted {
		shifted[i] = Slice(x, AxisRange(), AxisRange(i, i+runs))
	}
	responses := Linear(scope, Concatenate(shifted, 2), filters) // [B, runs, filters]
	// The bias comes after the maximum: runs of padding tie, and each tie would get the whole gradient.
	bias := InsertAxes(Weights(scope, x, "bias", filters), 0)
	return activation.Relu(Add(ReduceMax(responses, 1), bias))
}

// VerticalFilters takes learned weighted sums over the slots: [B, L, D] to [B, D·filters].
// It exposes the weights as "vertical filters".
func VerticalFilters(scope *model.Scope, x *Node, filters int) *Node {
	weights := Weights(scope, x, "weights", filters, x.Shape().Dim(1))
	Expose(scope, "vertical filters", weights, "filter", Slot)
	sums := Einsum("bld,fl->bdf", x, weights)
	return Reshape(sums, x.Shape().Dim(0), -1)
}
