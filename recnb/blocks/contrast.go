package blocks

import (
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/support/exceptions"
)

// InfoNCE is the loss of picking out each anchor's own row, by cosine, among the rows of another view: anchors [S, D] and
// K views [K, S, D] give [K, S]. Where present [K, S] is false, a row has loss 0 and is nobody's negative.
func InfoNCE(anchors, views, present *Node, temperature float64) *Node {
	k, s := views.Shape().Dim(0), views.Shape().Dim(1)
	if s < 2 {
		exceptions.Panicf("InfoNCE needs 2 or more rows, so that each has a negative; it got %d", s)
	}
	logits := DivScalar(Einsum("ad,kvd->akv", unit(anchors), unit(views)), temperature)
	own := Equal(Iota(views.Graph(), logits.Shape(), 0), Iota(views.Graph(), logits.Shape(), 2))
	all := logSumExp(Reshape(hide(logits, BroadcastPrefix(present, s)), s*k, s))
	losses := Transpose(Sub(Reshape(all, s, k), MaskedReduceSum(logits, own, 2)), 0, 1)
	return Where(present, losses, ZerosLike(losses))
}

// unit scales each vector to length 1, and leaves zeros as they are.
func unit(x *Node) *Node {
	return Mul(x, Rsqrt(AddScalar(ReduceAndKeep(Square(x), ReduceSum, -1), 1e-12)))
}
