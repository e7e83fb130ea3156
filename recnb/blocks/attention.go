package blocks

import (
	"math"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
	"github.com/gomlx/gomlx/support/exceptions"
)

// hidden is a score whose softmax weight is exactly 0. Unlike -Inf it gives no NaN when a whole row is hidden.
const hidden = -1e30

// SameHistory says which slots may see each other when a row packs several histories. segments [B, L] numbers the
// histories in a row, with 0 for padding. The result is [B, L, L]: query, then key.
func SameHistory(segments *Node) *Node {
	return Equal(InsertAxes(segments, 2), InsertAxes(segments, 1))
}

// Causal hides from each query the keys that come after it: [B, L, L] to [B, L, L].
func Causal(visible *Node) *Node {
	slots := shapes.Make(dtypes.Int32, visible.Shape().Dimensions...)
	query, key := Iota(visible.Graph(), slots, 1), Iota(visible.Graph(), slots, 2)
	return And(visible, LessOrEqual(key, query))
}

// SelfAttention describes an attention layer.
type SelfAttention struct {
	Heads int
	// Nearness lowers the first head's scores by so much for each slot of distance, and each further head's by a
	// quarter of the one before. A model then attends to neighbours before it has learned what positions mean.
	Nearness float64
	// Copying adds the input to the values, as if their map started as the identity.
	Copying bool
}

// Apply replaces each vector by a weighted mean over the slots that it may see:
// x [B, L, D] and visible [B, L, L] to [B, L, D]. With visible [B, Q, L], only the last Q slots ask: [B, Q, D].
// It exposes "attention".
func (a SelfAttention) Apply(scope *model.Scope, x, visible *Node) *Node {
	qkv := parts(Linear(scope, x, 3*x.Shape().Dim(2)), 2, 3)
	if a.Copying {
		qkv[2] = Add(qkv[2], x)
	}
	slots, asking := x.Shape().Dim(1), visible.Shape().Dim(1)
	if asking < slots {
		qkv[0] = SliceAxis(qkv[0], 1, AxisRange(slots-asking))
	}
	q, k, v := a.split(qkv[0]), a.split(qkv[1]), a.split(qkv[2]) // [B, H, L, D/H]

	scores := DivScalar(Einsum("bhqd,bhkd->bhqk", q, k), math.Sqrt(float64(q.Shape().Dim(3))))
	weights := softmaxOver(a.favourNear(scores), InsertAxes(visible, 1)) // [B, H, L, L]
	Expose(scope, "attention", weights, Row, "head", Slot, Slot)

	mixed := Einsum("bhqk,bhkd->bhqd", weights, v)
	return ReshapeLike(Transpose(mixed, 1, 2), qkv[0])
}

func (a SelfAttention) favourNear(scores *Node) *Node {
	if a.Nearness == 0 {
		return scores
	}
	asking, slots := scores.Shape().Dim(2), scores.Shape().Dim(3)
	index := func(axis int) *Node {
		return Iota(scores.Graph(), shapes.Make(scores.DType(), 1, a.Heads, asking, slots), axis)
	}
	slope := MulScalar(Exp(MulScalar(index(1), math.Log(0.25))), a.Nearness)
	return Sub(scores, Mul(slope, Abs(Sub(AddScalar(index(2), float64(slots-asking)), index(3)))))
}

// split turns [B, L, D] into [B, H, L, D/H].
func (a SelfAttention) split(x *Node) *Node {
	rows, slots, width, heads := x.Shape().Dim(0), x.Shape().Dim(1), x.Shape().Dim(2), a.Heads
	if heads < 1 || width%heads != 0 {
		exceptions.Panicf("a width of %d does not divide among %d heads", width, heads)
	}
	return Transpose(Reshape(x, rows, slots, heads, width/heads), 1, 2)
}

// softmaxOver is a softmax over the last axis that gives weight 0 where allowed, which broadcasts, is false.
func softmaxOver(scores, allowed *Node) *Node {
	return Softmax(hide(scores, allowed))
}

func hide(scores, allowed *Node) *Node {
	allowed = BroadcastToDims(allowed, scores.Shape().Dimensions...)
	return Where(allowed, scores, Scalar(scores.Graph(), scores.DType(), hidden))
}
