package blocks

import . "github.com/gomlx/gomlx/core/graph"

// withGradient is forward(x), with a gradient for x that backward computes from the result and its gradient. It is for
// operations whose own gradient is slow. That one is still traced, and then dropped as unused.
func withGradient(x *Node, forward func(x *Node) *Node, backward func(y, ofY *Node) *Node) *Node {
	var gradient *Node
	y := forward(IdentityWithCustomGradient(x, func(_, _ *Node) *Node { return gradient }))
	return IdentityWithCustomGradient(y, func(_, ofY *Node) *Node {
		gradient = backward(y, ofY)
		return ofY
	})
}

// withGradients is y, with a gradient for each of several sources that backward computes from y's. GoMLX's custom gradient
// has one source, so each gets its own, and joins y by a term that is 0.
func withGradients(y *Node, sources []*Node, backward func(ofY *Node) []*Node) *Node {
	var gradients []*Node
	zero := ScalarZero(y.Graph(), y.DType())
	for i, source := range sources {
		carrier := IdentityWithCustomGradient(source, func(_, _ *Node) *Node { return gradients[i] })
		zero = Where(Const(y.Graph(), true), zero, ReduceAllSum(carrier))
	}
	return IdentityWithCustomGradient(Add(StopGradient(y), zero), func(_, ofY *Node) *Node {
		gradients = backward(ofY)
		return ofY
	})
}
