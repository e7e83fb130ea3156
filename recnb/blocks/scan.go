package blocks

import (
	"slices"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
)

// BySlot takes x [B, L, ...] apart into L nodes [B, ...].
//
// The gradient of a slice is padded to the whole tensor, so L of them would cost L times L. They are stacked instead.
func BySlot(x *Node) []*Node {
	slots, gradients := make([]*Node, x.Shape().Dim(1)), make([]*Node, x.Shape().Dim(1))
	// Slots first, so that each one is a block of memory.
	whole := IdentityWithCustomGradient(Transpose(x, 0, 1), func(_, _ *Node) *Node {
		defer clear(gradients)
		for i, gradient := range gradients {
			if gradient == nil {
				gradients[i] = ZerosLike(slots[i])
			}
		}
		return Stack(gradients, 0)
	})
	for i := range slots {
		slots[i] = IdentityWithCustomGradient(Squeeze(Slice(whole, AxisElem(i)), 0), func(_, gradient *Node) *Node {
			gradients[i] = gradient
			return gradient
		})
	}
	return slots
}

// JoinSlots undoes BySlot.
func JoinSlots(slots []*Node) *Node { return Transpose(Stack(slots, 0), 0, 1) }

// Scan advances a state [B, ...] through the slots and returns it after each. A slot that is not present [B, L] leaves
// the state as it is.
func Scan(present, state *Node, step func(slot int, state *Node) *Node) []*Node {
	var states []*Node
	for slot, here := range BySlot(present) {
		state = Where(here, step(slot, state), state)
		states = append(states, state)
	}
	return states
}

// BiLSTM reads the present slots of x [B, L, D] in both directions, and joins the two outputs at each: [B, L, 2D].
func BiLSTM(scope *model.Scope, x, present *Node) *Node {
	return Concatenate([]*Node{lstm(scope.In("forward"), x, present, false), lstm(scope.In("backward"), x, present, true)}, 2)
}

func lstm(scope *model.Scope, x, present *Node, backward bool) *Node {
	width := x.Shape().Dim(2)
	inputs, here := BySlot(Dense(scope.In("inputs"), x, 4*width)), BySlot(present)
	order := slices.All(inputs)
	if backward {
		order = slices.Backward(inputs)
	}
	output := ZerosLike(SliceAxis(inputs[0], 1, AxisRange(0, width)))
	cell, outputs := output, make([]*Node, len(inputs))
	for slot, input := range order {
		gates := Split(Add(input, Linear(scope.At("state"), output, 4*width)), 1, 4)
		keep, write, read := Sigmoid(OnePlus(gates[0])), Sigmoid(gates[1]), Sigmoid(gates[2])
		cell = Where(here[slot], Add(Mul(keep, cell), Mul(write, Tanh(gates[3]))), cell)
		output = Where(here[slot], Mul(read, Tanh(cell)), output)
		outputs[slot] = output
	}
	return JoinSlots(outputs)
}
