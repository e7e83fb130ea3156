package models

import (
	"errors"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/optimize"
	"github.com/recnb/recnb/recnb/ranking"
)

// FPMC scores an item by how well it suits the user (matrix factorisation) plus how well it follows the last basket
// (a factorised Markov chain).
//
// Rendle, Freudenthaler and Schmidt-Thieme, "Factorizing Personalized Markov Chains for Next-Basket Recommendation",
// WWW 2010.
type FPMC struct {
	Width   int
	User    bool // the matrix factorisation term
	Chain   bool // the Markov chain term
	Basket  int  // the previous basket is this many of the newest items
	Dropout float64

	Older float64 // see ranking.Sliding
	Batch int     // examples in one step
	ranking.Training
}

// NewFPMC returns FPMC with the settings that work best.
func NewFPMC() *FPMC {
	return &FPMC{Width: 64, User: true, Chain: true, Basket: 1, Dropout: auto, Older: 0.6, Batch: auto, Training: sampledSoftmax()}
}

// PaperFPMC returns FPMC with its paper's loss, S-BPR: one uniform negative for each step of a history, and L2.
// The optimiser is Adam, as in the later papers that use FPMC as a baseline.
func PaperFPMC() *FPMC {
	m := NewFPMC()
	m.Width, m.Dropout, m.Older, m.Batch = 50, 0, 1, 1024
	m.Training = ranking.Training{Loss: blocks.BPR{}, Settings: plainAdam(0.001, 100, 5),
		Negatives: ranking.Negatives{Count: 1, PerQuery: true, Skip: ranking.SkipNone}}
	m.L2 = 1e-5
	return m
}

// Adapt implements ranking.Adapter.
func (m *FPMC) Adapt(stats ranking.Stats) {
	fill(&m.Dropout, byDensity(stats, 0.5, 0.2))
	fill(&m.Batch, batchFor(stats))
	adaptTraining(&m.Training, stats, 0.005, 16)
}

// Ablation is the paper's two special cases.
func (*FPMC) Ablation() []recnb.Variant {
	return []recnb.Variant{
		recnb.NewVariant("MF", func(m *FPMC) { m.Chain = false }),
		recnb.NewVariant("FMC", func(m *FPMC) { m.User = false }),
	}
}

// Name implements recnb.Model.
func (*FPMC) Name() string { return "FPMC" }

// Check names a setting that is out of range.
func (m *FPMC) Check() error {
	if !m.User && !m.Chain {
		return errors.New("FPMC needs User, Chain or both")
	}
	return errors.Join(optimize.AtLeast("Width", m.Width, 1), optimize.AtLeast("Basket", m.Basket, 1), optimize.Share("Dropout", m.Dropout))
}

// Batcher implements ranking.Network.
func (m *FPMC) Batcher() ranking.Batcher {
	return ranking.Sliding{Length: m.Basket, Targets: 1, Examples: m.Batch, Edges: true, Older: m.Older}
}

// Encode joins the user's vector and the mean vector of the basket, so that one dot product adds both terms.
func (m *FPMC) Encode(scope *model.Scope, in ranking.Input) *Node {
	var terms []*Node
	if m.User {
		terms = append(terms, table(m.Width).Embed(scope.In("user to item"), in.Users)) // [B, D]
	}
	if m.Chain {
		basket := table(m.Width).Embed(scope.In("last to item"), in.Items) // [B, Basket, D]
		terms = append(terms, blocks.Mean(basket, in.Present()))
	}
	return blocks.Dropout(scope, Concatenate(terms, -1), m.Dropout)
}

// Candidates joins an item's two vectors: the one that meets the user, and the one that meets the basket.
func (m *FPMC) Candidates(scope *model.Scope, items blocks.IDs) *Node {
	var terms []*Node
	if m.User {
		terms = append(terms, table(m.Width).Embed(scope.In("item to user"), items))
	}
	if m.Chain {
		terms = append(terms, table(m.Width).Embed(scope.In("item to last"), items))
	}
	return Concatenate(terms, -1)
}
