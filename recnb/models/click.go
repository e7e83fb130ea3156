package models

import (
	"cmp"
	"math"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/click"
	"github.com/recnb/recnb/recnb/optimize"
)

// ClickFrame is a click.Frame whose defaults follow from the data. Every click model here embeds it.
type ClickFrame struct{ click.Frame }

const usualFieldWidth = 16

func newFrame() ClickFrame {
	return ClickFrame{click.Frame{
		Embeddings: click.Plain{Deviation: 0.05}, Encoder: click.Concat{}, Head: click.MLP{Hidden: []int{64, 32}, Product: true},
		FieldWidth: auto, Width: 32, Window: auto, Activation: blocks.PReLU{}, Batch: auto, Graphs: click.GraphRules{Past: 0.5},
		Settings: optimize.Settings{Optimizer: optimize.Adam{Beta1: 0.9, Beta2: 0.98}, Rate: 0.005, RareBoost: auto, Anneal: true,
			Epochs: auto, CheckEvery: 1, Patience: 2},
	}}
}

// paperFrame is what the click papers' recipes share: no map after the encoder, and Adam at 0.001 on small batches.
func paperFrame(fieldWidth, window, batch int, head ...int) ClickFrame {
	f := newFrame()
	f.FieldWidth, f.Width, f.Window, f.Batch = fieldWidth, 0, window, batch
	f.Head, f.Settings = click.MLP{Hidden: head}, plainAdam(0.001, 10, 1)
	return f
}

// Adapt implements click.Adapter.
func (f *ClickFrame) Adapt(stats click.Stats) {
	fill(&f.Window, min(byLength(stats.Stats, 10, 20), cmp.Or(stats.Newest, math.MaxInt)))
	fill(&f.Batch, 128*min(max(stats.Examples/20_000, 1), 8))
	boost, leastEpochs, mostEpochs := 1.0, 3, 10
	// Beside attributes, rare ids would only be memorised. And a step touches most of a small catalogue anyway.
	if stats.Attributes == 0 && stats.Items > 2*f.Batch {
		if stats.MeanLength() < shortLength || rareItems(stats.Stats) {
			boost, leastEpochs = 16, byLength(stats.Stats, 7, 10)
		}
		if stats.Examples >= 200_000 { // enough for an id to learn all of a behaviour's width
			fill(&f.FieldWidth, 32)
		}
	}
	fill(&f.FieldWidth, usualFieldWidth)
	fill(&f.RareBoost, boost)
	if stats.Negatives >= 5 { // an epoch then teaches much about each click, and soon too much
		mostEpochs = 4
	}
	fill(&f.Epochs, min(max(400_000/max(stats.Examples, 1), leastEpochs), mostEpochs))
}

// Click is the click model with all four slots open.
type Click struct {
	Title string
	click.Interest
	ClickFrame
}

// NewClick returns a click model around any interest, with the usual choices in its other slots.
func NewClick(title string, interest click.Interest) *Click {
	return &Click{Title: title, Interest: interest, ClickFrame: newFrame()}
}

// Name implements recnb.Model.
func (m *Click) Name() string { return m.Title }

// Pooling is the base model of the click papers: every candidate gets the same summary of the history.
type Pooling struct {
	PoolingInterest
	ClickFrame
}

// NewPooling returns the base model with the settings that work best.
func NewPooling() *Pooling { return &Pooling{ClickFrame: newFrame()} }

// PaperPooling returns the base model as DIEN's authors run it.
func PaperPooling() *Pooling {
	return &Pooling{PoolingInterest{Sum: true}, paperFrame(18, 100, 128, 200, 80)}
}

// Name implements recnb.Model.
func (*Pooling) Name() string { return "Pooling" }

// Ablation asks what the history is worth, and how to pool it.
func (*Pooling) Ablation() []recnb.Variant {
	return []recnb.Variant{
		recnb.NewVariant("sum", func(m *Pooling) { m.Sum = true }),
		recnb.NewVariant("last click only", func(m *Pooling) { m.Window = 1 }),
	}
}

// PoolingInterest is the mean of the behaviours.
type PoolingInterest struct {
	Sum bool // their sum instead
}

// Summarise implements click.Interest.
func (p PoolingInterest) Summarise(_ *model.Scope, h click.History) *Node {
	if p.Sum {
		return InsertAxes(ReduceSum(h.Items, 1), 1)
	}
	return InsertAxes(blocks.Mean(h.Items, h.Present), 1)
}
