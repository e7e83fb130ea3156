package models

import (
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/click"
	"github.com/recnb/recnb/recnb/optimize"
)

// FieldModel is a click model that is all head. It sees a list of fields, among them the mean of each field of the history.
type FieldModel struct {
	Title string
	PoolingInterest
	ClickFrame
}

func newFieldModel(title string, head click.Head) *FieldModel {
	m := &FieldModel{Title: title, ClickFrame: newFrame()}
	m.Head, m.FieldWidth, m.Width = head, usualFieldWidth, 0
	return m
}

// NewLR returns logistic regression. Each value of a field has one weight for a candidate, and one for a history.
func NewLR() *FieldModel {
	m := newFieldModel("LR", LRHead{})
	m.FieldWidth, m.Rate = 2, 0.02
	return m
}

// NewFM returns the factorisation machine (Rendle, ICDM 2010).
func NewFM() *FieldModel {
	m := newFieldModel("FM", FMHead{Gains: true})
	m.Rate = 0.01
	return m
}

// NewDeepFM returns a factorisation machine and an MLP on the same embeddings (Guo et al., IJCAI 2017).
func NewDeepFM() *FieldModel {
	return newFieldModel("DeepFM", FMHead{Deep: []int{64, 32}, Gains: true})
}

// NewPNN returns the inner-product network (Qu et al., ICDM 2016).
func NewPNN() *FieldModel { return newFieldModel("PNN", PNNHead{Hidden: []int{64, 32}}) }

// NewAutoInt returns self-attention among fields (Song et al., CIKM 2019).
func NewAutoInt() *FieldModel {
	m := newFieldModel("AutoInt", AutoIntHead{Layers: 1, Heads: 2})
	m.Rate = 0.02
	return m
}

// NewAutoIntPlus returns AutoInt with an MLP beside it.
func NewAutoIntPlus() *FieldModel {
	return newFieldModel("AutoInt+", AutoIntHead{Layers: 1, Heads: 2, Deep: []int{64, 32}})
}

// NewFiGNN returns a graph network among fields (Li et al., CIKM 2019).
func NewFiGNN() *FieldModel {
	m := newFieldModel("FiGNN", FiGNNHead{Steps: 1})
	m.Rate = 0.015
	return m
}

// Name implements recnb.Model.
func (m *FieldModel) Name() string { return m.Title }

// Ablation asks what the history, the user's id and the width are worth.
func (*FieldModel) Ablation() []recnb.Variant {
	return []recnb.Variant{
		recnb.NewVariant("last click only", func(m *FieldModel) { m.Window = 1 }),
		recnb.NewVariant("with the user's id", func(m *FieldModel) { m.UserID = true }),
		recnb.NewVariant("twice as wide", func(m *FieldModel) { m.FieldWidth *= 2 }),
	}
}

// perExample runs a head on each example's fields, [B·C, F, k], and returns [B, C]. The interest and any crossed features
// are cut into fields too, after a linear map if their width is no multiple of k.
func perExample(scope *model.Scope, f click.Features, head func(x *Node) *Node) *Node {
	rows, count, width := f.Real.Shape().Dim(0), f.Real.Shape().Dim(1), f.Fields.Shape().Dim(3)
	more := f.Interest
	if f.Crossed != nil {
		more = Concatenate([]*Node{more, f.Crossed}, 2)
	}
	if size := more.Shape().Dim(2); size%width != 0 {
		more = blocks.Linear(scope.In("as fields"), more, (size/width+1)*width)
	}
	x := Concatenate([]*Node{Reshape(f.Fields, rows*count, -1, width), Reshape(more, rows*count, -1, width)}, 1)
	return Reshape(head(x), rows, count)
}

// splitFields parts perExample's fields into those known before the click, and those of the history.
func splitFields(f click.Features, x *Node) (known, past *Node) {
	count := f.Fields.Shape().Dim(2)
	return SliceAxis(x, 1, AxisRange(0, count)), SliceAxis(x, 1, AxisRange(count))
}

// deep is an MLP's logit for x [B·C, W].
func deep(scope *model.Scope, f click.Features, hidden []int, x *Node) *Node {
	f.MLP.Hidden = hidden
	return f.MLP.Apply(scope.In("deep"), x, Reshape(f.Real, -1))
}

// firstOrder is a bias plus each field's first channel, which is the value's own weight: [N, F, k] to [N].
func firstOrder(scope *model.Scope, x *Node) *Node {
	return Add(ReduceSum(SliceAxis(x, 2, AxisElem(0)), 1, 2), blocks.Weights(scope, x, "bias", 1))
}

// LRHead adds one number for each field: its first channel, or its last in the history. With one channel for both, having
// clicked popular items would have to count as much as being one.
type LRHead struct{}

// Logits implements click.Head.
func (LRHead) Logits(scope *model.Scope, f click.Features) *Node {
	return perExample(scope, f, func(x *Node) *Node {
		known, past := splitFields(f, x)
		return Add(firstOrder(scope, known), ReduceSum(SliceAxis(past, 2, AxisElem(-1)), 1, 2))
	})
}

// FMHead adds to LRHead the inner product of every pair of fields, over all channels but the first.
type FMHead struct {
	Deep []int // the hidden layers of an MLP beside it, which make it DeepFM
	// Gains weighs each channel of the history. It shares the candidate's vectors, so without them a pair such as
	// category and hour counts as much for a past click as for the candidate.
	Gains bool
}

// Logits implements click.Head.
func (h FMHead) Logits(scope *model.Scope, f click.Features) *Node {
	must(optimize.AtLeast("FieldWidth", f.Fields.Shape().Dim(3), 2))
	return perExample(scope, f, func(x *Node) *Node {
		if h.Gains {
			known, past := splitFields(f, x)
			gains := OnePlus(blocks.Weights(scope, x, "gains", 1, past.Shape().Dim(1), past.Shape().Dim(2)))
			x = Concatenate([]*Node{known, Mul(past, gains)}, 1)
		}
		logits := Add(firstOrder(scope, x), blocks.PairSum(SliceAxis(x, 2, AxisRange(1))))
		if len(h.Deep) > 0 {
			logits = Add(logits, deep(scope, f, h.Deep, blocks.JoinFields(x)))
		}
		return logits
	})
}

// PNNHead feeds an MLP the fields and each pair's inner product.
type PNNHead struct {
	Hidden []int
}

// Logits implements click.Head.
func (h PNNHead) Logits(scope *model.Scope, f click.Features) *Node {
	return perExample(scope, f, func(x *Node) *Node {
		return deep(scope, f, h.Hidden, Concatenate([]*Node{blocks.JoinFields(x), blocks.InnerProducts(x)}, 1))
	})
}

// AutoIntHead lets the fields attend to each other, and reads them out linearly.
type AutoIntHead struct {
	Layers, Heads int
	Deep          []int // the hidden layers of an MLP beside it, which make it AutoInt+
}

// Logits implements click.Head. It exposes "field attention".
func (h AutoIntHead) Logits(scope *model.Scope, f click.Features) *Node {
	must(optimize.AtLeast("Head.Layers", h.Layers, 1))
	return perExample(scope, f, func(x *Node) *Node {
		y := x
		for layer := 1; layer <= h.Layers; layer++ {
			y = blocks.Interact(scope.In("layer %d", layer), y, h.Heads)
		}
		logits := Squeeze(blocks.Dense(scope.In("output"), blocks.JoinFields(y), 1), 1)
		if len(h.Deep) > 0 {
			logits = Add(logits, deep(scope, f, h.Deep, blocks.JoinFields(x)))
		}
		return logits
	})
}

// FiGNNHead passes messages among the fields, and adds up a gated score for each.
type FiGNNHead struct {
	Steps int
}

// Logits implements click.Head. It exposes "field graph".
func (h FiGNNHead) Logits(scope *model.Scope, f click.Features) *Node {
	must(optimize.AtLeast("Head.Steps", h.Steps, 1))
	return perExample(scope, f, func(x *Node) *Node {
		states := blocks.FieldGraph(scope.In("graph"), x, h.Steps)
		gates := Sigmoid(blocks.Dense(scope.In("gates"), blocks.JoinFields(states), x.Shape().Dim(1)))
		return ReduceSum(Mul(gates, Squeeze(blocks.Dense(scope.In("scores"), states, 1), 2)), 1)
	})
}
