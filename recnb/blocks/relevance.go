package blocks

import (
	"math"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
	"github.com/gomlx/gomlx/support/exceptions"
)

// ActivationUnit scores how relevant each slot is to each candidate, with a small MLP on both and their product:
// x [B, L, D] and candidates [B, C, D] to [B, C, L]. present [B, C, L] is false for padding, which scores 0.
//
// The first layer is a sum of three parts, so the history's is computed once for all candidates. The usual fourth
// input, their difference, adds nothing that this sum lacks.
func ActivationUnit(scope *model.Scope, unit MLP, x, candidates, present *Node) *Node {
	if len(unit.Hidden) == 0 || unit.Activation == nil {
		exceptions.Panicf("an activation unit needs a hidden layer and an Activation")
	}
	width := unit.Hidden[0]
	e, t := InsertAxes(x, 1), InsertAxes(candidates, 2) // [B, 1, L, D] and [B, C, 1, D]
	first := Add(Linear(scope.In("history"), e, width), Dense(scope.In("candidate"), t, width))
	first = Add(first, Linear(scope.In("product"), Mul(e, t), width))
	first = unit.Activation.Activate(scope, first, present)
	unit.Hidden = unit.Hidden[1:]
	return Masked(unit.Apply(scope, first, present), present)
}

// Bilinear scores slot x against candidate t as x·W·t over the root of the width: x [B, L, D] and candidates [B, C, D']
// to [B, C, L].
func Bilinear(scope *model.Scope, x, candidates *Node) *Node {
	width := x.Shape().Dim(2)
	return DivScalar(Einsum("bcd,bld->bcl", Linear(scope, candidates, width), x), math.Sqrt(float64(width)))
}

// Attend turns scores [B, C, L] into weights that add up to 1 over the slots that are present [B, L], or to 0 if none is.
func Attend(scores, present *Node) *Node {
	present = BroadcastToDims(InsertAxes(present, 1), scores.Shape().Dimensions...)
	return Masked(softmaxOver(scores, present), present)
}
