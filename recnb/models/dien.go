package models

import (
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/click"
)

// DIEN turns behaviours into interests with one GRU, and follows those that concern the candidate with a second.
//
// Zhou, Mou, Fan, Pi, Bian, Zhou, Zhu and Gai, "Deep Interest Evolution Network for Click-Through Rate Prediction", AAAI 2019.
type DIEN struct {
	DIENInterest
	ClickFrame
}

// NewDIEN returns DIEN with the settings that work best.
func NewDIEN() *DIEN { return &DIEN{NewDIENInterest(), newFrame()} }

// PaperDIEN returns DIEN with the sizes of its authors' code.
func PaperDIEN() *DIEN {
	m := &DIEN{DIENInterest{Cell: blocks.AUGRU, Auxiliary: 1}, paperFrame(18, 100, 128, 200, 80)}
	m.Activation, m.Epochs = blocks.Dice{}, 3
	return m
}

// Name implements recnb.Model.
func (*DIEN) Name() string { return "DIEN" }

// Ablation is the paper's ladder, whose lower rungs have no auxiliary loss, and the cell of its authors' code.
func (*DIEN) Ablation() []recnb.Variant {
	rung := func(name string, cell blocks.Evolution) recnb.Variant {
		return recnb.NewVariant(name, func(m *DIEN) { m.Cell, m.Auxiliary = cell, 0 })
	}
	return []recnb.Variant{
		rung("two GRUs and attention", TwoGRUs), rung("AIGRU", blocks.AIGRU), rung("AGRU", blocks.AGRU), rung("AUGRU", blocks.AUGRU),
		recnb.NewVariant("AUGRU as coded", func(m *DIEN) { m.Cell = blocks.CodedAUGRU }),
	}
}

// TwoGRUs is DIEN's plainest Cell: an ordinary second GRU, whose states attention then averages.
const TwoGRUs blocks.Evolution = "two GRUs"

// DIENInterest is the interest extractor and the interest evolution.
type DIENInterest struct {
	Cell      blocks.Evolution
	Auxiliary float64 // the weight of the auxiliary loss
	// Unit, if it has layers, scores relevance as DIN does, which the authors' code does too. The paper's score is bilinear.
	Unit blocks.MLP
}

// NewDIENInterest returns the settings that work best.
func NewDIENInterest() DIENInterest {
	return DIENInterest{Cell: blocks.AUGRU, Auxiliary: 0.3, Unit: blocks.MLP{Activation: blocks.ReLU{}}}
}

// Summarise implements click.Interest. It exposes "interest", "attention" and "evolution".
func (d DIENInterest) Summarise(scope *model.Scope, h click.History) *Node {
	states := blocks.ReadWithGRU(scope.In("extractor"), h.Items, h.Present) // [B, L, D]
	blocks.Expose(scope, "interest", states, blocks.Row, blocks.Slot, "unit")
	if d.Auxiliary > 0 && scope.IsTraining(states.Graph()) && states.Shape().Dim(1) > 1 {
		behaviours, decoys := h.Contrast()
		blocks.AddLoss(MulScalar(AuxiliaryLoss(states, behaviours, decoys, h.Present), d.Auxiliary))
	}
	if d.Cell == TwoGRUs {
		states = blocks.ReadWithGRU(scope.In("evolution"), states, h.Present)
		return blocks.Weighted(d.attention(scope, states, h), states)
	}
	return d.Evolve(scope.In("evolution"), states, d.attention(scope, states, h), h)
}

func (d DIENInterest) attention(scope *model.Scope, states *Node, h click.History) *Node {
	weights := blocks.Attend(relevance(scope.In("relevance"), d.Unit, states, h.Candidates, h.Pairs()), h.Present)
	return blocks.Expose(scope, "attention", weights, blocks.Row, blocks.Candidate, blocks.Slot)
}

// relevance is the activation unit, or a bilinear score if the unit has no layers: [B, C, L].
func relevance(scope *model.Scope, unit blocks.MLP, x, candidates, pairs *Node) *Node {
	if len(unit.Hidden) == 0 {
		return blocks.Bilinear(scope, x, candidates)
	}
	return blocks.ActivationUnit(scope, unit, x, candidates, pairs)
}

// Evolve runs the second GRU for each candidate: states [B, L, D] and attention [B, C, L] to its last state [B, C, D].
func (d DIENInterest) Evolve(scope *model.Scope, states, attention *Node, h click.History) *Node {
	inputs := blocks.Linear(scope.In("inputs"), states, 3*states.Shape().Dim(2)) // once for all candidates
	path := blocks.ScanPresent(h.Present, ZerosLike(h.Candidates), func(state *Node, slot []*Node) *Node {
		return d.Cell.Step(scope, InsertAxes(slot[0], 1), InsertAxes(slot[1], 2), state)
	}, inputs, Transpose(attention, 1, 2)) // [B, L, C, D]
	blocks.Expose(scope, "evolution", Transpose(path, 1, 2), blocks.Row, blocks.Candidate, blocks.Slot, "unit")
	return blocks.LastSlot(path)
}

// AuxiliaryLoss asks each state to tell the next behaviour from a decoy. It is the mean over the steps that have a
// successor. present is [B, L] and the others are [B, L, D].
func AuxiliaryLoss(states, behaviours, decoys, present *Node) *Node {
	slots := present.Shape().Dim(1)
	earlier := func(x *Node) *Node { return SliceAxis(x, 1, AxisRange(0, slots-1)) }
	later := func(x *Node) *Node { return SliceAxis(x, 1, AxisRange(1, slots)) }

	yes, no := ReduceSum(Mul(earlier(states), later(behaviours)), 2), ReduceSum(Mul(earlier(states), later(decoys)), 2)
	losses := Add(blocks.LogLoss(yes, OnesLike(yes)), blocks.LogLoss(no, ZerosLike(no)))
	steps := And(earlier(present), later(present))
	return ReduceAllSum(blocks.Mean(Reshape(losses, 1, -1, 1), Reshape(steps, 1, -1)))
}
