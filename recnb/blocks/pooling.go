package blocks

import (
	. "github.com/gomlx/gomlx/core/graph"
)

// Mean averages the slots that are present: x [B, L, D] and present [B, L] to [B, D]. A row with none gives zeros.
func Mean(x, present *Node) *Node {
	count := ReduceAndKeep(ConvertDType(present, x.DType()), ReduceSum, 1)
	return Div(ReduceSum(Masked(x, present), 1), MaxScalar(count, 1))
}

// WithOne appends a 1 to each vector, [..., D] to [..., D+1], so that a dot product with it adds the other
// vector's last element as a bias.
func WithOne(x *Node) *Node {
	return Concatenate([]*Node{x, OnesLike(SliceAxis(x, -1, AxisElem(0)))}, -1)
}

// Masked zeroes x wherever present, which has the first axes of x, is false.
func Masked(x, present *Node) *Node { return Where(present, x, ZerosLike(x)) }

// Weighted sums the slots for each candidate: weights [B, C, L] and x [B, L, D] to [B, C, D].
func Weighted(weights, x *Node) *Node { return Einsum("bcl,bld->bcd", weights, x) }
