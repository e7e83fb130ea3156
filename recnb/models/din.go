package models

import (
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/click"
)

// DIN weighs each past behaviour by its relevance to the candidate.
//
// Zhou et al., "Deep Interest Network for Click-Through Rate Prediction", KDD 2018.
type DIN struct {
	DINInterest
	ClickFrame
}

// NewDIN returns DIN with the settings that work best.
func NewDIN() *DIN { return &DIN{NewDINInterest(), newFrame()} }

// PaperDIN returns DIN with its paper's industrial recipe, and the activation unit of its authors' code.
func PaperDIN() *DIN {
	m := &DIN{DINInterest{Unit: blocks.MLP{Hidden: []int{80, 40}, Activation: blocks.Sigmoidal{}}}, paperFrame(12, 100, 5000, 200, 80)}
	m.Activation, m.RareL2 = blocks.Dice{}, 0.01
	return m
}

// Name implements recnb.Model.
func (*DIN) Name() string { return "DIN" }

// Ablation is the paper's two training techniques, and the softmax that it drops and its code keeps.
func (*DIN) Ablation() []recnb.Variant {
	return []recnb.Variant{
		recnb.NewVariant("no softmax", func(m *DIN) { m.Softmax = false }),
		recnb.NewVariant("Dice", func(m *DIN) { m.Activation = blocks.Dice{} }),
		recnb.NewVariant("mini-batch-aware L2", func(m *DIN) { m.RareL2 = 0.01 }),
	}
}

// DINInterest is the local activation unit.
type DINInterest struct {
	Unit blocks.MLP
	// Softmax makes the weights add up to 1. Without it their total can say how strong the interest is.
	Softmax bool
}

// NewDINInterest returns the settings that work best.
func NewDINInterest() DINInterest {
	return DINInterest{Unit: blocks.MLP{Hidden: []int{16}, Activation: blocks.ReLU{}}, Softmax: true}
}

// Summarise implements click.Interest. It exposes "attention".
func (d DINInterest) Summarise(scope *model.Scope, h click.History) *Node {
	weights := blocks.ActivationUnit(scope.In("unit"), d.Unit, h.Items, h.Candidates, h.Pairs()) // [B, C, L]
	if d.Softmax {
		weights = blocks.Attend(weights, h.Present)
	}
	blocks.Expose(scope, "attention", weights, blocks.Row, blocks.Candidate, blocks.Slot)
	return blocks.Weighted(weights, h.Items)
}
