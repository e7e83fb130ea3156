package models

import (
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/click"
)

// FwSeqBlock puts the field-wise block in front of any host.
//
// Its equations are a reconstruction, and its results are not the paper's: Qian et al., "FwSeqBlock: A Field-wise Approach
// for Modeling Behavior Representation in Sequential Recommendation", CIKM 2022.
type FwSeqBlock struct {
	click.Interest
	ClickFrame
}

// NewFwSeqBlock returns the block in front of pooling, with the settings that work best. Behaviours carry all their fields.
func NewFwSeqBlock() *FwSeqBlock {
	m := &FwSeqBlock{PoolingInterest{}, newFrame()}
	m.Embeddings, m.Encoder, m.FieldWidth, m.Window, m.Context = click.Plain{Deviation: 0.1}, FieldWise{}, 8, 8, true
	m.Rate = 0.02 // the match is a product of two small vectors, and slow to start
	return m
}

// Name implements recnb.Model.
func (*FwSeqBlock) Name() string { return "FwSeqBlock" }

// Ablation is the paper's rival encoders, and a control that has the block's norm and nothing else.
func (*FwSeqBlock) Ablation() []recnb.Variant {
	encoder := func(name string, encoder click.Encoder) recnb.Variant {
		return recnb.NewVariant(name, func(m *FwSeqBlock) { m.Encoder = encoder })
	}
	return []recnb.Variant{
		encoder("mean", click.Mean{}), encoder("sum", click.Sum{}), encoder("concat", click.Concat{}),
		encoder("concat and norm", click.Concat{Norm: true}), encoder("co-action", NewCoActionFields()),
	}
}

// FieldWise is the block as a click.Matcher. It has the settings of blocks.FieldWise.
type FieldWise blocks.FieldWise

// Encode implements click.Encoder: a candidate has the block's norm and nothing else.
func (w FieldWise) Encode(scope *model.Scope, fields *Node) *Node {
	return blocks.FieldWise(w).Finish(scope, fields)
}

// Match implements click.Matcher.
func (w FieldWise) Match(scope *model.Scope, in click.Behaviours) *Node {
	return blocks.FieldWise(w).Apply(scope, in.History, in.Candidates)
}
