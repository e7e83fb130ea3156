package models

import (
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/layers/activation"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/click"
)

// GRUInterest is GRU4Rec's network as a click.Interest: the last state, trained through time.
type GRUInterest struct{}

// Summarise implements click.Interest.
func (GRUInterest) Summarise(scope *model.Scope, h click.History) *Node {
	return SliceAxis(blocks.ReadWithGRU(scope, h.Items, h.Present), 1, AxisElem(-1))
}

// CaserInterest is Caser's two banks of filters as a click.Interest.
type CaserInterest struct{}

// Summarise implements click.Interest.
func (CaserInterest) Summarise(scope *model.Scope, h click.History) *Node {
	caser := Caser{Window: h.Items.Shape().Dim(1), Heights: 3, Horizontal: 8, Vertical: 2}
	return InsertAxes(activation.Relu(blocks.Dense(scope.In("dense"), caser.Filters(scope, h.Items), h.Items.Shape().Dim(2))), 1)
}

// BERTInterest is one of BERT4Rec's blocks as a click.Interest, read at a learned token after the history. It has no Cloze task.
type BERTInterest struct{}

// Summarise implements click.Interest. It exposes "attention".
func (BERTInterest) Summarise(scope *model.Scope, h click.History) *Node {
	rows, slots, width := h.Items.Shape().Dim(0), h.Items.Shape().Dim(1), h.Items.Shape().Dim(2)
	token := BroadcastPrefix(blocks.Weights(scope, h.Items, "token", 1, width), rows)
	x := Concatenate([]*Node{h.Items, token}, 1)
	x = Add(x, Reshape(blocks.Weights(scope, x, "positions", (slots+1)*width), 1, slots+1, width))

	bert := BERT4Rec{Width: width, Hidden: 2 * width, Heads: 2, Nearness: 1, Copying: true, Norm: true, Residual: true}
	visible := InsertAxes(Concatenate([]*Node{h.Present, OnesLike(SliceAxis(h.Present, 1, AxisElem(0)))}, 1), 1)
	return bert.Block(scope.In("block"), blocks.Norm(scope.In("input norm"), x), visible)
}
