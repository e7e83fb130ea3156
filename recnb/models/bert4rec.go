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

// BERT4Rec is a Transformer that looks both ways and learns to fill in hidden items. To recommend, it fills in a
// hidden item after the history.
//
// Sun, Liu, Wu, Pei, Lin, Ou and Jiang, "BERT4Rec: Sequential Recommendation with Bidirectional Encoder
// Representations from Transformer", CIKM 2019.
type BERT4Rec struct {
	Width   int
	Hidden  int // the width inside a feed-forward layer; 0 leaves that layer out
	Blocks  int
	Heads   int
	Dropout float64

	TwoWay    bool // a slot sees later slots too
	Positions bool // add a learned vector for each position
	Norm      bool // normalise after each layer
	Residual  bool // add each layer's input to its output

	// Two additions to the paper. A hidden slot has no item of its own, so it learns nothing until attention finds its
	// neighbours and the maps after it stop scrambling them. With these, both are so from the start.
	Nearness float64 // see blocks.SelfAttention
	Copying  bool    // the value, output and head maps add their input

	Mask   float64 // see ranking.Cloze
	Last   float64 // see ranking.Cloze
	Trim   float64 // see ranking.Cloze
	Window int     // the most slots that a prediction reads, the mask included
	Older  float64 // see ranking.Windows
	Batch  int     // slots in one step
	ranking.Training
}

// NewBERT4Rec returns BERT4Rec with the settings that work best.
func NewBERT4Rec() *BERT4Rec {
	return &BERT4Rec{
		Width: 64, Hidden: 128, Blocks: auto, Heads: 2, Nearness: 1, Dropout: auto, TwoWay: true, Copying: true, Positions: true, Norm: true, Residual: true,
		Mask: auto, Last: 1, Trim: 0.5, Window: auto, Older: 0.6, Batch: auto, Training: sampledSoftmax(),
	}
}

// PaperBERT4Rec returns BERT4Rec with its paper's recipe for MovieLens: a full softmax, a low rate, and very many
// epochs. For Beauty the paper has a Window of 50 and a Mask of 0.6.
func PaperBERT4Rec() *BERT4Rec {
	m := NewBERT4Rec()
	m.Hidden, m.Blocks, m.Dropout, m.Mask, m.Last, m.Window, m.Older, m.Batch = 256, 2, 0.2, 0.2, 0.1, 200, 1, 256*200
	m.Negatives, m.Settings = ranking.Negatives{Count: ranking.AllItems, Skip: ranking.SkipNone}, plainAdam(1e-4, 10_000, 100)
	m.Anneal, m.Trim, m.Nearness, m.Copying = true, 0, 0, false
	return m
}

// Adapt implements ranking.Adapter.
func (m *BERT4Rec) Adapt(stats ranking.Stats) {
	fill(&m.Blocks, int(math.Round(byDensity(stats, 1, 2))))
	fill(&m.Window, int(byDensity(stats, 24, 48)))
	fill(&m.Mask, byDensity(stats, 0.4, 0.3))
	fill(&m.Dropout, byDensity(stats, 0.25, 0.05))
	fill(&m.Batch, batchFor(stats))
	epochs := byDensity(stats, 80, 56)
	if rareItems(stats) { // each is then seldom hidden, and learned late
		epochs = 200
	}
	adaptTraining(&m.Training, stats, 0.003, byLength(stats, 40, epochs))
}

// Ablation is the paper's Table 3 and a row for each setting of its Table 5.
func (*BERT4Rec) Ablation() []recnb.Variant {
	return []recnb.Variant{
		recnb.NewVariant("one-way attention", func(m *BERT4Rec) { m.TwoWay = false }),
		recnb.NewVariant("one mask", func(m *BERT4Rec) { m.Mask, m.Last = 0, 0 }),
		recnb.NewVariant("no positions", func(m *BERT4Rec) { m.Positions, m.Nearness = false, 0 }),
		recnb.NewVariant("no feed-forward", func(m *BERT4Rec) { m.Hidden = 0 }),
		recnb.NewVariant("no norm", func(m *BERT4Rec) { m.Norm = false }),
		recnb.NewVariant("no residual", func(m *BERT4Rec) { m.Residual = false }),
		recnb.NewVariant("no dropout", func(m *BERT4Rec) { m.Dropout = 0 }),
		recnb.NewVariant("1 block", func(m *BERT4Rec) { m.Blocks = 1 }),
		recnb.NewVariant("1 head", func(m *BERT4Rec) { m.Heads = 1 }),
	}
}

// Name implements recnb.Model.
func (*BERT4Rec) Name() string { return "BERT4Rec" }

// Check names a setting that is out of range.
func (m *BERT4Rec) Check() error {
	return errors.Join(optimize.AtLeast("Width", m.Width, 1), optimize.AtLeast("Hidden", m.Hidden, 0),
		optimize.AtLeast("Blocks", m.Blocks, 1), optimize.AtLeast("Heads", m.Heads, 1), optimize.Share("Dropout", m.Dropout))
}

// Batcher implements ranking.Network.
func (m *BERT4Rec) Batcher() ranking.Batcher {
	return ranking.Cloze{Windows: ranking.Windows{Length: m.Window, Slots: m.Batch, Older: m.Older}, Mask: m.Mask, Last: m.Last, Trim: m.Trim}
}

// Encode returns, for each hidden slot, the vector that scores what belongs there.
func (m *BERT4Rec) Encode(scope *model.Scope, in ranking.Input) *Node {
	x := table(m.Width).Embed(scope.In("items"), in.Items) // [B, L, D]
	mask := BroadcastPrefix(blocks.Weights(scope, x, "mask token", m.Width), x.Shape().Dim(0), x.Shape().Dim(1))
	x = Where(IsNegative(in.Items.Node), mask, x)
	if m.Positions {
		x = Add(x, table(m.Width).Embed(scope.In("positions"), in.Ages))
	}
	x = blocks.Dropout(scope, m.norm(scope.In("input norm"), x), m.Dropout)

	visible := blocks.SameHistory(in.Segments) // [B, L, L]
	if !m.TwoWay {
		visible = blocks.Causal(visible)
	}
	for i := range m.Blocks {
		x = m.Block(scope.In("block %d", i+1), x, visible)
	}
	// Only the hidden slots go on: [Q, D].
	x = in.Pick(x)
	x = skip(m.Copying, x, activation.GeluApproximate(blocks.Dense(scope.In("head"), x, m.Width)))
	return blocks.WithOne(m.norm(scope.In("head norm"), x))
}

// Block is self-attention and then a feed-forward layer, each normalised after its sum: [B, L, D] to [B, L, D].
func (m *BERT4Rec) Block(scope *model.Scope, x, visible *Node) *Node {
	y := blocks.SelfAttention{Heads: m.Heads, Nearness: m.Nearness, Copying: m.Copying}.Apply(scope.In("attention"), x, visible)
	y = skip(m.Copying, y, blocks.Dense(scope.In("attention output"), y, m.Width))
	x = m.norm(scope.In("attention norm"), skip(m.Residual, lastSlots(x, y), blocks.Dropout(scope, y, m.Dropout)))
	if m.Hidden == 0 {
		return x
	}
	y = blocks.FeedForward(scope.In("feed-forward"), x, m.Hidden, activation.GeluApproximate)
	return m.norm(scope.In("feed-forward norm"), skip(m.Residual, x, blocks.Dropout(scope, y, m.Dropout)))
}

// Candidates returns each item's input vector, and its bias.
func (m *BERT4Rec) Candidates(scope *model.Scope, items blocks.IDs) *Node {
	return withItemBias(scope, table(m.Width).Embed(scope.In("items"), items), items)
}

func (m *BERT4Rec) norm(scope *model.Scope, x *Node) *Node {
	if m.Norm {
		return blocks.Norm(scope, x)
	}
	return x
}
