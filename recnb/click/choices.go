package click

import (
	"math"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
	"gonum.org/v1/gonum/floats"

	"github.com/recnb/recnb/recnb/blocks"
)

// Plain is the Embeddings of one table for each field.
type Plain struct {
	Deviation float64 // of the initial values
}

// Open implements Embeddings.
func (p Plain) Open(scope *model.Scope, _ Input, width int) Lookup {
	return func(field Field, ids blocks.IDs) *Node {
		return blocks.Table{Width: width, Deviation: p.Deviation}.Embed(field.Scope(scope), ids)
	}
}

// Concat is the Encoder that sets the fields side by side.
type Concat struct {
	Norm bool // then normalise them together
}

// Encode implements Encoder.
func (c Concat) Encode(scope *model.Scope, fields *Node) *Node {
	return blocks.FieldWise{NoNorm: !c.Norm}.Finish(scope, fields)
}

// Sum is the Encoder that adds the fields.
type Sum struct{}

// Encode implements Encoder.
func (Sum) Encode(_ *model.Scope, fields *Node) *Node { return ReduceSum(fields, -2) }

// Mean is the Encoder that averages the fields.
type Mean struct{}

// Encode implements Encoder.
func (Mean) Encode(_ *model.Scope, fields *Node) *Node { return ReduceMean(fields, -2) }

// MLP is the Head that feeds everything to hidden layers.
type MLP struct {
	Hidden []int
	// Product also feeds it interest ⊙ candidate, which hidden layers are slow to learn for themselves.
	Product bool
}

// Logits implements Head.
func (m MLP) Logits(scope *model.Scope, f Features) *Node {
	parts := []*Node{f.Interest, blocks.JoinFields(f.Fields)}
	if m.Product {
		matched := f.Interest
		if width := f.Candidate.Shape().Dim(2); matched.Shape().Dim(2) != width {
			matched = blocks.Linear(scope.In("match"), matched, width)
		}
		parts = append(parts, Mul(matched, f.Candidate))
	}
	if f.Crossed != nil {
		parts = append(parts, f.Crossed)
	}
	f.MLP.Hidden = m.Hidden
	return f.MLP.Apply(scope, Concatenate(parts, 2), f.Real)
}

// Popularity is the Counter that gives each item its own click rate, whoever asks. Every table shows it.
type Popularity struct{}

// LogOdds adds to each item one click and the non-clicks that usually go with one, which keeps rare items near the mean.
func (Popularity) LogOdds(clicked, shown []float64) []float32 {
	missesPerClick := floats.Sum(shown)/floats.Sum(clicked) - 1
	odds := make([]float32, len(clicked))
	for item := range odds {
		odds[item] = float32(math.Log((clicked[item] + 1) / (shown[item] - clicked[item] + missesPerClick)))
	}
	return odds
}
