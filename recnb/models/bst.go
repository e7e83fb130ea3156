package models

import (
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/layers/activation"
	"github.com/gomlx/gomlx/ml/model"
	"github.com/gomlx/gomlx/support/exceptions"

	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/click"
	"github.com/recnb/recnb/recnb/optimize"
)

// BST appends the candidate to the history and passes both through a Transformer. A token's position is how long before
// the request it happened.
//
// Chen, Zhao, Li, Huang and Ou, "Behavior Sequence Transformer for E-commerce Recommendation in Alibaba", DLP-KDD 2019.
type BST struct {
	BSTInterest
	ClickFrame
}

// NewBST returns BST with the settings that work best.
func NewBST() *BST { return &BST{NewBSTInterest(), newFrame()} }

// PaperBST returns BST with its paper's recipe.
func PaperBST() *BST {
	m := &BST{BSTInterest{Blocks: 1, Heads: 8, Hidden: 160, PositionWidth: 8, BlockDropout: 0.2}, paperFrame(16, 20, 256, 1024, 512, 256)}
	m.Dropout, m.Optimizer, m.Rate, m.Epochs = 0.2, optimize.Adagrad{}, 0.01, 1
	return m
}

// Name implements recnb.Model.
func (*BST) Name() string { return "BST" }

// Ablation is the paper's depths, and the positions that it names without figures.
func (*BST) Ablation() []recnb.Variant {
	return []recnb.Variant{
		recnb.NewVariant("index positions", func(m *BST) { m.Position = IndexPosition }),
		recnb.NewVariant("sinusoids", func(m *BST) { m.Position = SinusoidPosition }),
		recnb.NewVariant("no positions", func(m *BST) { m.Position = NoPosition }),
		recnb.NewVariant("2 blocks", func(m *BST) { m.Blocks = 2 }),
		recnb.NewVariant("3 blocks", func(m *BST) { m.Blocks = 3 }),
	}
}

// Position says how a token knows its place.
type Position string

// The positions. The zero value is GapPosition, or IndexPosition in a log without times.
const (
	GapPosition      Position = "gap"
	IndexPosition    Position = "index"
	SinusoidPosition Position = "sinusoid"
	NoPosition       Position = "no position"
)

// BSTInterest is the Transformer.
type BSTInterest struct {
	Blocks, Heads int
	Hidden        int // the width inside a feed-forward layer
	Position      Position
	PositionWidth int
	BlockDropout  float64
	Flatten       bool // pass on every token's output, as the paper's figure has it, not only the candidate's
}

// NewBSTInterest returns the settings that work best.
func NewBSTInterest() BSTInterest {
	return BSTInterest{Blocks: 1, Heads: 2, Hidden: 64, PositionWidth: 8}
}

// Summarise implements click.Interest. It exposes "attention".
//
// In the last block only the candidates need to ask. If that is the only block, the history's keys and values depend on no
// candidate, so all candidates share one row.
func (b BSTInterest) Summarise(scope *model.Scope, h click.History) *Node {
	must(optimize.AtLeast("Blocks", b.Blocks, 1), optimize.AtLeast("Hidden", b.Hidden, 1),
		optimize.AtLeast("PositionWidth", b.PositionWidth, 1), optimize.Share("BlockDropout", b.BlockDropout))
	rows, count := h.Real.Shape().Dim(0), h.Real.Shape().Dim(1)
	if b.Blocks > 1 || b.Flatten {
		h = h.Apart()
	}
	x := b.Tokens(scope, h) // [B, L+C, D]
	for i := 1; i <= b.Blocks; i++ {
		asking := x.Shape().Dim(1)
		if i == b.Blocks && !b.Flatten {
			asking = h.Real.Shape().Dim(1)
		}
		x = b.Block(scope.In("block %d", i), x, visibleTokens(h, asking))
	}
	if b.Flatten {
		x = blocks.Masked(x, Concatenate([]*Node{h.Present, h.Real}, 1))
	}
	return Reshape(x, rows, count, -1)
}

// Tokens appends the candidates to the history, and to each token its position: [B, L+C, D+PositionWidth].
func (b BSTInterest) Tokens(scope *model.Scope, h click.History) *Node {
	x := Concatenate([]*Node{h.Items, h.Candidates}, 1)
	slots := h.Present.Shape()
	places, count := Sub(Const(x.Graph(), int32(slots.Dim(1))), Iota(x.Graph(), shapes.Make(dtypes.Int32, slots.Dimensions...), 1)), slots.Dim(1)+1
	switch b.Position {
	case NoPosition:
		return x
	case "", GapPosition:
		if h.Gaps != nil {
			places, count = h.Gaps, click.GapBuckets
		} else if b.Position == GapPosition {
			exceptions.Panicf("this log has no times, so it has no gaps; set Position to %s", IndexPosition)
		}
	case IndexPosition, SinusoidPosition:
	default:
		exceptions.Panicf("the setting Position is %q; it takes %s, %s, %s or %q", b.Position, GapPosition, IndexPosition, SinusoidPosition, NoPosition)
	}
	places = Concatenate([]*Node{places, ZerosLike(ConvertDType(h.Real, dtypes.Int32))}, 1) // a candidate is at 0
	if b.Position == SinusoidPosition {
		return Concatenate([]*Node{x, blocks.Sinusoids(places, x, b.PositionWidth)}, 2)
	}
	return Concatenate([]*Node{x, blocks.Lookup(scope.In("positions"), places, x, count, b.PositionWidth)}, 2)
}

// visibleTokens says what each of the last few tokens sees: the real history, and its own candidate. It is [B, asking, L+C].
func visibleTokens(h click.History, asking int) *Node {
	own := shapes.Make(dtypes.Int32, h.Real.Shape().Dim(0), asking, h.Real.Shape().Dim(1))
	candidate := Equal(Iota(h.Real.Graph(), own, 1), Iota(h.Real.Graph(), own, 2))
	if own.Dim(2) == 1 {
		candidate = OnesLike(candidate)
	}
	return Concatenate([]*Node{click.ForEach(InsertAxes(h.Present, 1), asking), candidate}, 2)
}

// Block is self-attention and then a feed-forward layer, each normalised after its sum: x [B, T, D] and visible [B, Q, T]
// to the last Q tokens, [B, Q, D].
func (b BSTInterest) Block(scope *model.Scope, x, visible *Node) *Node {
	y := blocks.SelfAttention{Heads: b.Heads}.Apply(scope.In("attention"), x, visible)
	y = blocks.Linear(scope.In("attention output"), y, x.Shape().Dim(2))
	x = blocks.Norm(scope.In("attention norm"), Add(lastSlots(x, y), blocks.Dropout(scope, y, b.BlockDropout)))

	y = blocks.FeedForward(scope.In("feed-forward"), x, b.Hidden, func(x *Node) *Node { return activation.LeakyReluWith(x, 0.01) })
	return blocks.Norm(scope.In("feed-forward norm"), Add(x, blocks.Dropout(scope, y, b.BlockDropout)))
}
