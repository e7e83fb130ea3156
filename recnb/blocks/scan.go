package blocks

import (
	"slices"

	"github.com/gomlx/compute"
	. "github.com/gomlx/gomlx/core/graph"
)

// Step maps a state [B, ...] and one slot [B, ...] of each input to the next state. Beside those it may read only variables
// and constants. It is traced several times, so it enters scopes with At, and it cannot use Dropout or Expose.
type Step func(state *Node, slot []*Node) *Node

// Scan advances a state through the slots of the inputs, each [B, L, ...], and returns it after each: [B, L, ...].
func Scan(start *Node, step Step, inputs ...*Node) *Node {
	bySlot := make([]*Node, len(inputs))
	for i, input := range inputs {
		bySlot[i] = Transpose(input, 0, 1) // each slot is then a block of memory
	}
	// Unrolled, XLA would take seconds to compile, and would fuse the state's whole past into every step.
	if start.Graph().Backend().Capabilities().Operations[compute.OpTypeDynamicSlice] {
		return Transpose(looped(start, step, bySlot), 0, 1)
	}
	return Transpose(unrolled(start, step, bySlot), 0, 1)
}

// ScanPresent is Scan, but a slot that is not present [B, L] leaves the state as it is.
func ScanPresent(present, start *Node, step Step, inputs ...*Node) *Node {
	return Scan(start, func(state *Node, slot []*Node) *Node {
		return Where(slot[0], step(state, slot[1:]), state)
	}, append([]*Node{present}, inputs...)...)
}

// LastSlot takes [B, L, ...] to [B, ...].
func LastSlot(x *Node) *Node { return Squeeze(SliceAxis(x, 1, AxisElem(-1)), 1) }

// unrolled maps inputs [L, ...] to states [L, ...].
func unrolled(state *Node, step Step, inputs []*Node) *Node {
	slots := make([][]*Node, inputs[0].Shape().Dim(0))
	for _, input := range inputs {
		for t, slot := range parts(input, 0, len(slots)) {
			slots[t] = append(slots[t], Squeeze(slot, 0))
		}
	}
	states := make([]*Node, len(slots))
	for t, slot := range slots {
		state = step(state, slot)
		states[t] = state
	}
	return Stack(states, 0)
}

// parts is Split with a cheaper gradient. That of a slice is padded to the whole tensor, so count of them would cost count
// times as much. They are joined instead.
func parts(x *Node, axis, count int) []*Node {
	gradients := make([]*Node, count)
	var pieces []*Node
	pieces = Split(IdentityWithCustomGradient(x, func(_, _ *Node) *Node {
		defer clear(gradients)
		for i, gradient := range gradients {
			if gradient == nil {
				gradients[i] = ZerosLike(pieces[i])
			}
		}
		return Concatenate(gradients, axis)
	}), axis, count)
	for i, piece := range pieces {
		pieces[i] = IdentityWithCustomGradient(piece, func(_, gradient *Node) *Node {
			gradients[i] = gradient
			return gradient
		})
	}
	return slices.Clone(pieces)
}
