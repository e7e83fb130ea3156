package models

import (
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/click"
	"github.com/recnb/recnb/recnb/optimize"
)

// CSAN attends with a weight for each feature, not for each behaviour, forwards and backwards.
//
// Its equations are a reconstruction. They follow DiSAN (Shen et al., AAAI 2018), which the authors' description resembles:
// Huang, Qian, Fang, Sang and Xu, "CSAN: Contextual Self-Attention Network for User Sequential Recommendation", MM 2018.
type CSAN struct {
	CSANInterest
	ClickFrame
}

// NewCSAN returns CSAN with the settings that work best. Its cost grows with the square of the Window.
func NewCSAN() *CSAN {
	m := &CSAN{NewCSANInterest(), newFrame()}
	m.Encoder, m.Window = click.Sum{}, 10
	return m
}

// Name implements recnb.Model.
func (*CSAN) Name() string { return "CSAN-style" }

// Ablation takes away each idea of the description.
func (*CSAN) Ablation() []recnb.Variant {
	return []recnb.Variant{
		recnb.NewVariant("scalar attention", func(m *CSAN) { m.Scalar = true }),
		recnb.NewVariant("forward only", func(m *CSAN) { m.Directions = []int{1} }),
		recnb.NewVariant("no positions", func(m *CSAN) { m.Directions = []int{0} }),
		recnb.NewVariant("mean of fields", func(m *CSAN) { m.Encoder = click.Mean{} }),
	}
}

// CSANInterest is feature-wise self-attention in each direction, and then feature-wise pooling.
type CSANInterest struct {
	Hidden     int   // the width of each direction
	Directions []int // see blocks.FeatureAttention
	Scalar     bool  // see blocks.FeatureAttention
}

// NewCSANInterest returns the settings that work best.
func NewCSANInterest() CSANInterest { return CSANInterest{Hidden: 16, Directions: []int{1, -1}} }

// Summarise implements click.Interest. It exposes "feature attention".
func (c CSANInterest) Summarise(scope *model.Scope, h click.History) *Node {
	must(optimize.AtLeast("Hidden", c.Hidden, 1), optimize.AtLeast("Directions' length", len(c.Directions), 1))
	var outputs []*Node
	for i, direction := range c.Directions {
		scope := scope.In("direction %d", i+1)
		v := blocks.ELU(blocks.Dense(scope.In("input"), h.Items, c.Hidden))
		s := blocks.FeatureAttention{Direction: direction, Scalar: c.Scalar}.Apply(scope.In("attention"), v, h.Present)
		gate := Sigmoid(blocks.Dense(scope.In("gate"), Concatenate([]*Node{v, s}, 2), c.Hidden))
		outputs = append(outputs, blocks.Blend(s, v, gate))
	}
	return InsertAxes(blocks.FeaturePooling(scope.In("pooling"), Concatenate(outputs, 2), h.Present), 1)
}
