package models

import (
	"errors"
	"fmt"
	"math"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/optimize"
	"github.com/recnb/recnb/recnb/ranking"
)

// GRU4Rec reads a session click by click with a GRU. Many sessions advance side by side in lanes, and the gradient
// spans one click.
//
// Hidasi, Karatzoglou, Baltrunas and Tikk, "Session-based Recommendations with Recurrent Neural Networks", ICLR 2016;
// Hidasi and Karatzoglou, "Recurrent Neural Networks with Top-k Gains for Session-based Recommendations", CIKM 2018.
type GRU4Rec struct {
	Width        int
	Input        GRUInput
	InputDropout float64
	Dropout      float64 // on the state that scores the items
	// ThroughTime lets the gradient flow back through the Steps of a batch. That is no longer the papers' model, so
	// it goes by another name.
	ThroughTime bool

	Lanes   int     // sessions side by side
	Steps   int     // clicks of each lane in one update
	Shuffle bool    // see ranking.Lanes
	Older   float64 // see ranking.Lanes
	Window  int     // the most items that a prediction reads
	ranking.Training
}

// GRUInput says how an item enters the GRU.
type GRUInput string

// The three inputs of the authors' code.
const (
	SharedInput   GRUInput = "shared"   // as the vector that scores it
	SeparateInput GRUInput = "separate" // as a vector of its own
	OneHotInput   GRUInput = "one-hot"  // as a row of the GRU's input weights
)

// NewGRU4Rec returns GRU4Rec with the settings that work best.
func NewGRU4Rec() *GRU4Rec {
	return &GRU4Rec{
		Width: auto, Input: SharedInput, InputDropout: auto, Dropout: auto,
		Lanes: auto, Steps: auto, Shuffle: true, Older: 0.6, Window: 64, Training: sampledSoftmax(),
	}
}

// PaperGRU4Rec returns the 2016 paper's recipe: one-hot input, one click for each update, the other lanes' targets as
// the only negatives, the TOP1 loss and Adagrad.
func PaperGRU4Rec() *GRU4Rec {
	return &GRU4Rec{
		Width: 100, Input: OneHotInput, Dropout: 0.5, Lanes: 50, Steps: 1, Older: 1, Window: 200,
		Training: ranking.Training{
			Loss: blocks.TOP1{Tanh: true}, Negatives: ranking.Negatives{InBatch: true, Skip: ranking.SkipNone},
			Settings: optimize.Settings{Optimizer: optimize.Adagrad{}, Rate: 0.01, Epochs: 10, CheckEvery: 1},
		},
	}
}

// PaperGRU4RecPlus returns the 2018 paper's recipe: 2,048 extra negatives and the BPR-max loss.
func PaperGRU4RecPlus() *GRU4Rec {
	m := PaperGRU4Rec()
	m.Dropout, m.Lanes, m.Negatives.Count = 0, 32, 2048
	m.Loss, m.Optimizer, m.Rate = blocks.BPRMax{Penalty: 1, ELU: 0.5}, optimize.Adagrad{Momentum: 0.3}, 0.2
	return m
}

// Adapt implements ranking.Adapter.
func (m *GRU4Rec) Adapt(stats ranking.Stats) {
	fill(&m.Width, min(max(stats.Events/400_000, 1), 2)*64)
	fill(&m.InputDropout, byDensity(stats, 0.5, 0.15))
	fill(&m.Dropout, byDensity(stats, 0.3, 0.1))
	if stats.Users < 2*batchFor(stats) { // too few for many lanes: these would all start, and age, together
		fill(&m.Steps, byLength(stats, 4, 16))
	}
	fill(&m.Steps, 4)
	fill(&m.Lanes, max(2, min(batchFor(stats)/max(m.Steps, 1), stats.Users/6)))
	adaptTraining(&m.Training, stats, byDensity(stats, 0.008, 0.003), max(20, byDensity(stats, 1, 44)))
}

// Ablation is the 2018 paper's table of losses, and its shared embedding.
func (*GRU4Rec) Ablation() []recnb.Variant {
	loss := func(name string, loss blocks.Loss) recnb.Variant {
		return recnb.NewVariant(name, func(m *GRU4Rec) { m.Loss, m.Negatives.Corrected = loss, false })
	}
	return []recnb.Variant{
		loss("pointwise", blocks.Binary{}),
		loss("BPR", blocks.BPR{}),
		loss("TOP1", blocks.TOP1{Tanh: true}),
		loss("BPR-max", blocks.BPRMax{Penalty: 1, ELU: 0.5}),
		loss("TOP1-max", blocks.TOP1Max{}),
		recnb.NewVariant("separate embedding", func(m *GRU4Rec) { m.Input = SeparateInput }),
	}
}

// Name implements recnb.Model.
func (m *GRU4Rec) Name() string {
	if m.ThroughTime {
		return "GRU through time"
	}
	return "GRU4Rec"
}

// Check names a setting that is out of range.
func (m *GRU4Rec) Check() error {
	if m.Input != SharedInput && m.Input != SeparateInput && m.Input != OneHotInput {
		return fmt.Errorf("the setting Input is %q; it takes %s, %s or %s", m.Input, SharedInput, SeparateInput, OneHotInput)
	}
	return errors.Join(optimize.AtLeast("Width", m.Width, 1), optimize.Share("InputDropout", m.InputDropout), optimize.Share("Dropout", m.Dropout))
}

// Batcher implements ranking.Network.
func (m *GRU4Rec) Batcher() ranking.Batcher {
	return ranking.Lanes{Lanes: m.Lanes, Steps: m.Steps, Shuffle: m.Shuffle, Older: m.Older, Window: m.Window}
}

// Encode advances every lane, and returns its state after each click.
func (m *GRU4Rec) Encode(scope *model.Scope, in ranking.Input) *Node {
	gru := scope.In("gru")
	inputs := m.inputs(scope, gru, in.Items) // [B, L, 3D]
	var states *Node                         // [B, L, D]
	in.Carry(m.Width, func(state *Node) *Node {
		states, state = blocks.GRU(gru, inputs, in.Starts, state, m.ThroughTime)
		return state
	})
	return blocks.WithOne(blocks.Dropout(scope, in.Pick(states), m.Dropout))
}

func (m *GRU4Rec) inputs(scope, gru *model.Scope, items blocks.IDs) *Node {
	if m.Input == OneHotInput {
		return table(3*m.Width).Embed(scope.In("inputs"), items)
	}
	name := "items"
	if m.Input == SeparateInput {
		name = "inputs"
	}
	x := MulScalar(table(m.Width).Embed(scope.In("%s", name), items), math.Sqrt(float64(m.Width))/2)
	return blocks.GRUInputs(gru, blocks.Dropout(scope, x, m.InputDropout), m.Width)
}

// Candidates returns each item's output vector and bias.
func (m *GRU4Rec) Candidates(scope *model.Scope, items blocks.IDs) *Node {
	return withItemBias(scope, table(m.Width).Embed(scope.In("items"), items), items)
}
