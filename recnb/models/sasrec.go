package models

import (
	"errors"
	"math"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/layers/activation"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/optimize"
	"github.com/recnb/recnb/recnb/ranking"
)

// SASRec is a causal Transformer that predicts the next item at every position of a history.
//
// Kang and McAuley, "Self-Attentive Sequential Recommendation", ICDM 2018.
type SASRec struct {
	Width   int
	Blocks  int
	Heads   int
	Dropout float64

	Positions bool // add a learned vector for each position
	Tied      bool // score with the table that embeds the input
	Residual  bool // add each layer's input to its output

	Window int     // the most items that a prediction reads
	Older  float64 // see ranking.Windows
	Batch  int     // targets in one step
	ranking.Training
}

// NewSASRec returns SASRec with the settings that work best.
func NewSASRec() *SASRec {
	return &SASRec{
		Width: 64, Blocks: auto, Heads: 1, Dropout: auto, Positions: true, Tied: true, Residual: true,
		Window: auto, Older: 0.6, Batch: auto, Training: sampledSoftmax(),
	}
}

// PaperSASRec returns SASRec with its paper's recipe for MovieLens: each user's newest 200 items, and a binary loss
// with one negative. For sparse logs the paper has a Window of 50 and a Dropout of 0.5.
func PaperSASRec() *SASRec {
	m := NewSASRec()
	m.Width, m.Blocks, m.Dropout, m.Window, m.Older, m.Batch = 50, 2, 0.2, 200, 0, 128*200
	m.Training = ranking.Training{Loss: blocks.Binary{}, Negatives: ownNegatives(1), Settings: plainAdam(0.001, 200, 5)}
	m.Optimizer = optimize.Adam{Beta1: 0.9, Beta2: 0.98}
	return m
}

// Adapt implements ranking.Adapter.
func (m *SASRec) Adapt(stats ranking.Stats) {
	fill(&m.Blocks, byLength(stats, 1, 2))
	fill(&m.Window, min(byLength(stats, 32, 64), max(stats.Longest-1, 8))) // a longer row would hold padding
	fill(&m.Dropout, byDensity(stats, 0.5, 0.1))
	fill(&m.Batch, batchFor(stats))
	adaptTraining(&m.Training, stats, byDensity(stats, 0.008, 0.004), max(24, byDensity(stats, 4, 44)))
}

// Ablation is the paper's Table IV.
func (*SASRec) Ablation() []recnb.Variant {
	return []recnb.Variant{
		recnb.NewVariant("no positions", func(m *SASRec) { m.Positions = false }),
		recnb.NewVariant("untied table", func(m *SASRec) { m.Tied = false }),
		recnb.NewVariant("no residual", func(m *SASRec) { m.Residual = false }),
		recnb.NewVariant("no dropout", func(m *SASRec) { m.Dropout = 0 }),
		recnb.NewVariant("0 blocks", func(m *SASRec) { m.Blocks = 0 }),
		recnb.NewVariant("1 block", func(m *SASRec) { m.Blocks = 1 }),
		recnb.NewVariant("3 blocks", func(m *SASRec) { m.Blocks = 3 }),
		recnb.NewVariant("2 heads", func(m *SASRec) { m.Heads = 2 }),
	}
}

// Name implements recnb.Model.
func (*SASRec) Name() string { return "SASRec" }

// Check names a setting that is out of range.
func (m *SASRec) Check() error {
	return errors.Join(optimize.AtLeast("Width", m.Width, 1), optimize.AtLeast("Blocks", m.Blocks, 0),
		optimize.AtLeast("Heads", m.Heads, 1), optimize.Share("Dropout", m.Dropout))
}

// Batcher implements ranking.Network.
func (m *SASRec) Batcher() ranking.Batcher {
	return ranking.Windows{Length: m.Window, Slots: m.Batch, Older: m.Older}
}

// Encode turns each history into the vector that scores its next item.
func (m *SASRec) Encode(scope *model.Scope, in ranking.Input) *Node {
	x := table(m.Width).Embed(scope.In("items"), in.Items) // [B, L, D]
	x = MulScalar(x, math.Sqrt(float64(m.Width)))
	if m.Positions {
		x = Add(x, table(m.Width).Embed(scope.In("positions"), in.Ages))
	}
	x = blocks.Dropout(scope, x, m.Dropout)

	visible := blocks.Causal(blocks.SameHistory(in.Segments)) // [B, L, L]
	for i := range m.Blocks {
		x = m.Block(scope.In("block %d", i+1), x, visible)
	}
	return blocks.Norm(scope.In("norm"), in.Pick(x)) // [Q, D]
}

// Block is self-attention and then a feed-forward layer, each on normalised input: [B, L, D] to [B, L, D].
func (m *SASRec) Block(scope *model.Scope, x, visible *Node) *Node {
	y := blocks.Norm(scope.In("attention norm"), x)
	y = blocks.SelfAttention{Heads: m.Heads}.Apply(scope.In("attention"), y, visible)
	x = skip(m.Residual, x, blocks.Dropout(scope, y, m.Dropout))

	y = blocks.Norm(scope.In("feed-forward norm"), x)
	y = blocks.FeedForward(scope.In("feed-forward"), y, m.Width, activation.Relu)
	return skip(m.Residual, x, blocks.Dropout(scope, y, m.Dropout))
}

// Candidates returns the vectors that Encode's result is multiplied with.
func (m *SASRec) Candidates(scope *model.Scope, items blocks.IDs) *Node {
	if m.Tied {
		return table(m.Width).Embed(scope.In("items"), items)
	}
	return table(m.Width).Embed(scope.In("candidates"), items)
}
