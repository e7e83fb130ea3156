package models

import (
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/recnb/blocks"
)

// Terms are the parts of a loss for K behaviours and S users.
type Terms struct {
	Contrasts bool  // they contrast the target's view with the others; otherwise they rank items
	Losses    *Node // [K, S]
	Present   *Node // [K, S] bool
	Views     *Node // [K, S, D]: the user under the term's behaviour
	Users     *Node // [S, D]: the user under all behaviours
}

// Weigher is the part of CML that its meta steps train. Any struct with this method is one, a notebook's too.
type Weigher interface {
	// Weigh returns each term's weight: [K, S]. Training may minimise the weighted loss, so their mean must not be free to fall.
	Weigh(scope *model.Scope, t Terms) *Node
}

// MetaNetwork is CML's weight network, on the two inputs of its meta-knowledge encoder.
type MetaNetwork struct{}

// Weigh gives weights between 0 and 2, around 1.
func (MetaNetwork) Weigh(scope *model.Scope, t Terms) *Node {
	loss := BroadcastToShape(InsertAxes(t.Losses, -1), t.Views.Shape())
	user := BroadcastPrefix(t.Users, t.Views.Shape().Dim(0))
	z1 := Concatenate([]*Node{loss, t.Views, user}, -1)
	z2 := Concatenate([]*Node{Mul(loss, t.Views), Mul(loss, user)}, -1)

	o1 := blocks.MLP{Hidden: []int{z1.Shape().Dim(-1) / 2}, Activation: blocks.PReLU{}}.Apply(scope.In("joined"), z1, t.Present)
	scaled := scope.In("scaled")
	o2 := Squeeze(blocks.PReLU{}.Activate(scaled, blocks.Dense(scaled, z2, 1), t.Present), -1)
	return Add(Sigmoid(standardised(o1, t.Present)), Sigmoid(standardised(o2, t.Present)))
}

// standardised gives the present values mean 0 and variance 1, over all behaviours together, so that one can weigh less than another.
func standardised(x, present *Node) *Node {
	count := MaxScalar(ReduceAllSum(ConvertDType(present, x.DType())), 1)
	mean := func(values *Node) *Node { return Div(MaskedReduceAllSum(values, present), count) }
	centred := Sub(x, mean(x))
	return Mul(centred, Rsqrt(AddScalar(mean(Square(centred)), 1e-5)))
}

// Gates is one learned weight for each contrast of two behaviours, the same for all users.
type Gates struct{}

// Weigh gives weights with a mean of 1.
func (Gates) Weigh(scope *model.Scope, t Terms) *Node {
	if !t.Contrasts {
		return OnesLike(t.Losses)
	}
	count := t.Losses.Shape().Dim(0)
	gates := MulScalar(Softmax(blocks.Weights(scope, t.Losses, "gates", count)), count)
	return BroadcastToShape(InsertAxes(gates, 1), t.Losses.Shape())
}
