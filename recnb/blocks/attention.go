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

// SelfAttention replaces each vector by a weighted mean over the slots that it may see: x [B, L, D] and
// visible [B, L, L] to [B, L, D]. It exposes the weights as "attention".
func SelfAttention(scope *model.Scope, x, visible *Node, heads int) *Node {
	qkv := Split(Linear(scope, x, 3*x.Shape().Dim(2)), 2, 3)                                   // one product for all three maps
	q, k, v := splitHeads(qkv[0], heads), splitHeads(qkv[1], heads), splitHeads(qkv[2], heads) // [B, H, L, D/H]

	scores := DivScalar(Einsum("bhqd,bhkd->bhqk", q, k), math.Sqrt(float64(q.Shape().Dim(3))))
	weights := softmaxOver(scores, InsertAxes(visible, 1)) // [B, H, L, L]
	Expose(scope, "attention", weights, Row, "head", Slot, Slot)

	mixed := Einsum("bhqk,bhkd->bhqd", weights, v)
	return ReshapeLike(Transpose(mixed, 1, 2), x)
}

// splitHeads turns [B, L, D] into [B, H, L, D/H].
func splitHeads(x *Node, heads int) *Node {
	rows, slots, width := x.Shape().Dim(0), x.Shape().Dim(1), x.Shape().Dim(2)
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
