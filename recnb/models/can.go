package models

import (
	"errors"
	"fmt"

	"github.com/gomlx/compute/dtypes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
	"github.com/gomlx/gomlx/support/exceptions"

	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/click"
	"github.com/recnb/recnb/recnb/optimize"
)

// CAN adds to any host a feature for each pair of a past item and the candidate, without a table of pairs: the candidate's
// id selects the weights of a tiny MLP, which the past item goes through.
//
// Zhou, Bian et al., "CAN: Revisiting Feature Co-Action for Click-Through Rate Prediction", arXiv 2011.05625, 2020.
type CAN struct {
	blocks.CoAction
	Pairs int  // so many of the item's fields are each paired with themselves, the id first
	Sum   bool // add the behaviours' outputs, as the paper does; otherwise take their mean
	click.Interest
	ClickFrame
}

// NewCAN returns CAN with the settings that work best. Its host is pooling, as in its authors' code.
func NewCAN() *CAN {
	return &CAN{CoAction: newCoAction(), Pairs: 2, Interest: PoolingInterest{}, ClickFrame: newFrame()}
}

func newCoAction() blocks.CoAction { return blocks.CoAction{Units: 8, Depth: 2, Powers: 2} }

// PaperCAN returns CAN with its paper's recipe: eight layers, on DIEN.
func PaperCAN() *CAN {
	return &CAN{blocks.CoAction{Units: 4, Depth: 8, Powers: 2}, 2, true, PaperDIEN().DIENInterest, paperFrame(18, 100, 128, 200, 100)}
}

// Name implements recnb.Model.
func (*CAN) Name() string { return "CAN" }

// Ablation is the paper's Table 3.
func (*CAN) Ablation() (variants []recnb.Variant) {
	for _, powers := range []int{1, 3, 4} {
		variants = append(variants, recnb.NewVariant(fmt.Sprint("powers up to ", powers), func(m *CAN) { m.Powers = powers }))
	}
	for _, depth := range []int{1, 4, 8} {
		variants = append(variants, recnb.NewVariant(fmt.Sprint("depth ", depth), func(m *CAN) { m.Depth = depth }))
	}
	return append(variants, recnb.NewVariant("no activation", func(m *CAN) { m.Linear = true }))
}

// Cross implements click.Crosser. Padding is masked after the unit, whose biases turn even zeros into something.
func (m *CAN) Cross(scope *model.Scope, in click.Input) *Node {
	must(checkCoAction(m.CoAction), optimize.AtLeast("Pairs", m.Pairs, 1))
	weights := ConvertDType(in.Present, dtypes.Float32) // [B, L]
	if !m.Sum {
		weights = Div(weights, MaxScalar(ReduceAndKeep(weights, ReduceSum, 1), 1))
	}
	var features []*Node
	for _, field := range in.Fields {
		if field.Of == click.OfItem && len(features) < m.Pairs {
			each := m.Apply(field.Scope(scope), field.History(), field.Candidates()) // [B, C, L, Units]
			features = append(features, Einsum("bclu,bl->bcu", each, weights))
		}
	}
	if features == nil {
		exceptions.Panicf("co-action needs \"item\" or a field of items among the task's Fields")
	}
	return Concatenate(features, 2)
}

func checkCoAction(c blocks.CoAction) error {
	return errors.Join(optimize.AtLeast("Units", c.Units, 1), optimize.AtLeast("Depth", c.Depth, 1), optimize.AtLeast("Powers", c.Powers, 1))
}

// CoActionFields is the click.Matcher that adds, to a behaviour's concatenated fields, the co-action of each with the same
// field of the candidate.
type CoActionFields struct {
	blocks.CoAction
	click.Concat
}

// NewCoActionFields returns the settings that work best.
func NewCoActionFields() CoActionFields {
	return CoActionFields{CoAction: blocks.CoAction{Units: 4, Depth: 1, Powers: 1}}
}

// Match implements click.Matcher.
func (c CoActionFields) Match(scope *model.Scope, in click.Behaviours) *Node {
	must(checkCoAction(c.CoAction))
	parts := []*Node{click.ForEach(InsertAxes(c.Encode(scope, in.History), 1), in.Candidates.Shape().Dim(1))}
	for _, field := range in.Fields {
		if field.Candidates != nil {
			parts = append(parts, c.Apply(field.Scope(scope), field.History(), field.Candidates()))
		}
	}
	return Concatenate(parts, 3)
}
