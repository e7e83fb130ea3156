package models

import (
	"errors"
	"fmt"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/recnb/behaviour"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/optimize"
)

// Contrast is the settings of an InfoNCE term.
type Contrast struct {
	Strength    float64 // of its mean, beside the ranking loss's
	Temperature float64
	Sample      int // so many of a batch's distinct users are contrasted
}

func (c Contrast) check() error {
	if !(c.Temperature > 0) {
		return fmt.Errorf("the setting Contrast.Temperature is %v; it must be above 0", c.Temperature)
	}
	return errors.Join(optimize.AtLeast("Contrast.Strength", c.Strength, 0), optimize.AtLeast("Contrast.Sample", c.Sample, 2))
}

// SGL is LightGCN that must also recognise each user and item between two graphs that lack random edges.
//
// Wu, Wang, Feng, He, Chen, Lian and Xie, "Self-supervised Graph Learning for Recommendation", SIGIR 2021.
type SGL struct {
	LightGCN
	Contrast Contrast
	Dropped  float64 // the share of edges that each graph lacks
}

// NewSGL returns SGL on the target behaviour alone.
func NewSGL() *SGL { return &SGL{*NewLightGCN(), Contrast{0.02, 0.2, 256}, 0.1} }

// Name implements recnb.Model.
func (*SGL) Name() string { return "SGL" }

// Check names a setting that is out of range.
func (m *SGL) Check() error {
	if !(m.Dropped > 0) {
		return fmt.Errorf("the setting Dropped is %v; it must be above 0", m.Dropped)
	}
	return errors.Join(m.check(1), m.Contrast.check())
}

// Plan implements behaviour.Network.
func (m *SGL) Plan() behaviour.Plan {
	plan := m.LightGCN.Plan()
	plan.Sample, plan.Dropped = m.Contrast.Sample, m.Dropped
	return plan
}

// Objective adds a contrast of users and one of items to LightGCN's loss.
func (m *SGL) Objective(_ *model.Scope, _ behaviour.Vectors, b behaviour.Batch) *Node {
	contrast := func(ids, first, second *Node) *Node {
		present := InsertAxes(IsPositive(ids), 0)
		losses := blocks.InfoNCE(first, InsertAxes(second, 0), present, m.Contrast.Temperature)
		return behaviour.PerRow(losses, present, ids)
	}
	first, second := b.Dropped[0], b.Dropped[1]
	users := contrast(b.SampleUsers, blocks.GatherRows(first.Users, b.SampleUsers), blocks.GatherRows(second.Users, b.SampleUsers))
	items := contrast(b.SampleItems, first.Items(b.SampleItems), second.Items(b.SampleItems))
	return Add(m.rankingLoss(b.Losses, b), MulScalar(Add(users, items), m.Contrast.Strength))
}
