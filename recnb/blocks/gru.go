package blocks

import (
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
)

// GRUInputs multiplies all inputs by the GRU's input weights at once: [..., D] to [..., 3·width].
func GRUInputs(scope *model.Scope, x *Node, width int) *Node {
	return Dense(scope.At("inputs"), x, 3*width)
}

// GRUStep advances a gated recurrent unit: inputs [B, 3·width] from GRUInputs and state [B, width] to the next state.
func GRUStep(scope *model.Scope, inputs, state *Node) *Node {
	width := state.Shape().Dim(1)
	x := Split(inputs, 1, 3)
	h := Split(Linear(scope.At("gates"), state, 2*width), 1, 2)

	reset, update := Sigmoid(Add(x[0], h[0])), Sigmoid(Add(x[1], h[1]))
	proposal := Tanh(Add(x[2], Linear(scope.At("proposal"), Mul(reset, state), width)))
	return Add(state, Mul(update, Sub(proposal, state)))
}

// GRU runs GRUStep along the slots of inputs [B, L, 3·width], from state [B, width]. It zeroes the state before each
// slot where starts [B, L] is true. Unless throughTime is set, no gradient passes from a slot to the one before.
// It returns the state after each slot, [B, L, width], and the last of them, [B, width].
func GRU(scope *model.Scope, inputs, starts, state *Node, throughTime bool) (states, last *Node) {
	// Slots first, so that each step's slice is one block of memory.
	inputs, starts = Transpose(inputs, 0, 1), Transpose(starts, 0, 1)
	steps := make([]*Node, inputs.Shape().Dim(0))
	for t := range steps {
		state = Where(Squeeze(Slice(starts, AxisElem(t)), 0), ZerosLike(state), state)
		if !throughTime {
			state = StopGradient(state)
		}
		state = GRUStep(scope, Squeeze(Slice(inputs, AxisElem(t)), 0), state)
		steps[t] = state
	}
	return Stack(steps, 1), state
}
