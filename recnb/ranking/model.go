// Package ranking is what a next-item model is written against: the histories that it reads, the ways to cut them
// into batches, and the ways to draw negatives. A model is an encoder, a loss and a sampler, chosen independently.
package ranking

import (
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/optimize"
)

// Network is a model that learns by gradient. An item's score is the dot product of a query with its candidate vector.
type Network interface {
	// Encode returns the vector of each query: [Q, D].
	Encode(scope *model.Scope, in Input) *graph.Node
	// Candidates returns the vector of each item: [...] to [..., D].
	Candidates(scope *model.Scope, items blocks.IDs) *graph.Node
	// Batcher says how histories become batches.
	Batcher() Batcher
	// Recipe says how to train. Embedding Training provides it.
	Recipe() Training
}

// Auto is replaced by what suits the training data, in a setting that allows it.
const Auto = -1

// Adapter is a model whose defaults follow from the data.
type Adapter interface {
	// Adapt replaces each Auto. It is called on a copy of the model.
	Adapt(stats Stats)
}

// Checker is a model that can name a setting that is out of range.
type Checker interface {
	Check() error
}

// Training is the recipe of a Network.
type Training struct {
	Loss      blocks.Loss
	Negatives Negatives
	optimize.Settings
}

// Recipe returns t, so that a model that embeds Training has the method.
func (t Training) Recipe() Training { return t }

// Input is a batch as an encoder sees it: B rows of L slots, and Q queries. A row may pack several histories.
type Input struct {
	Items blocks.IDs // [B, L]; padding is 0, and an item hidden by Cloze is Hidden
	// Ages [B, L] counts back from the end of each history: the newest slot is 1 and padding is 0.
	Ages blocks.IDs
	// Segments [B, L] numbers the histories of a row from 1; padding is 0.
	Segments *graph.Node
	// Starts [B, L] is true in the first slot of a history.
	Starts *graph.Node
	// Users [Q] is the user of each query.
	Users blocks.IDs
	// Pick takes the slots that are queries: [B, L, D] to [Q, D].
	Pick func(slots *graph.Node) *graph.Node
	// Carry gives step the state [B, width] that it returned for the batch before, without a gradient. It is for Lanes.
	Carry func(width int, step func(state *graph.Node) *graph.Node)
}

// Present [B, L] is false for padding.
func (in Input) Present() *graph.Node { return graph.IsPositive(in.Segments) }

// Counter is a model that is counted from the training data in one pass.
type Counter interface {
	// Count reads the training histories.
	Count(train Histories) Counts
	// Score writes each item's score into scores [Items+1], which starts as zeros.
	Score(counts Counts, history []int32, scores []float32)
}

// Counts is what a Counter keeps: a number for each item, and a sparse matrix from item to item.
type Counts struct {
	Prior      []float32 // [Items+1]
	Ends       []int32   // row i of the matrix is entries Ends[i-1] to Ends[i]
	Neighbours []int32
	Weights    []float32
}

// AddRow adds scale times an item's row of the matrix to scores.
func (c Counts) AddRow(scores []float32, item int32, scale float32) {
	for entry := c.Ends[item-1]; entry < c.Ends[item]; entry++ {
		scores[c.Neighbours[entry]] += scale * c.Weights[entry]
	}
}
