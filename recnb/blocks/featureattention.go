package blocks

import (
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
)

// FeatureAttention is self-attention with a softmax of its own for each feature.
type FeatureAttention struct {
	// Direction is 1 for slots to see earlier ones, -1 for later ones, and 0 for all others, without regard to distance.
	Direction int
	// Scalar gives all features one weight, as ordinary attention does.
	Scalar bool
}

// scoreBound keeps scores so small that their exponentials need no shifting.
const scoreBound = 5

// Apply mixes the slots that each may see: v [B, L, H] and present [B, L] to [B, L, H]. A slot that sees none gets zeros.
// It exposes the weights as "feature attention".
func (a FeatureAttention) Apply(scope *model.Scope, v, present *Node) *Node {
	features := v.Shape().Dim(2)
	if a.Scalar {
		features = 1
	}
	asks, offers := Dense(scope.In("query"), v, features), Linear(scope.In("key"), v, features)
	scores := Add(InsertAxes(asks, 2), InsertAxes(offers, 1)) // [B, L, L, H]
	scores = MulScalar(Tanh(DivScalar(scores, scoreBound)), scoreBound)

	odds := Mul(Exp(scores), InsertAxes(a.prior(present, v), -1))
	total := MaxScalar(ReduceSum(odds, 2), 1e-12)
	Expose(scope, "feature attention", TransposeAllAxes(Div(odds, InsertAxes(total, 2)), 0, 3, 1, 2), Row, "feature", Slot, Slot)
	return Div(ReduceSum(Mul(odds, InsertAxes(v, 1)), 2), total)
}

// prior is exp(-distance) where slot i may see slot j, and 0 elsewhere: [B, L, L].
func (a FeatureAttention) prior(present, like *Node) *Node {
	slots := present.Shape().Dim(1)
	index := func(axis int) *Node { return Iota(like.Graph(), shapes.Make(like.DType(), 1, slots, slots), axis) }
	back := Sub(index(1), index(2))
	prior := MinScalar(Abs(back), 1)
	if a.Direction != 0 {
		prior = Masked(Exp(Neg(Abs(back))), IsPositive(MulScalar(back, float64(a.Direction))))
	}
	return Mul(prior, InsertAxes(ConvertDType(present, like.DType()), 1))
}

// FeaturePooling sums the present slots of z [B, L, D] with a softmax over slots for each feature: [B, D].
func FeaturePooling(scope *model.Scope, z, present *Node) *Node {
	scores := Transpose(FeedForward(scope, z, z.Shape().Dim(2), ELU), 1, 2) // [B, D, L]
	return ReduceSum(Mul(Transpose(Attend(scores, present), 1, 2), z), 1)
}

// ELU is x above 0 and eˣ - 1 below.
func ELU(x *Node) *Node { return Where(IsPositive(x), x, Expm1(MinScalar(x, 0))) }
