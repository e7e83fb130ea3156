package blocks

import (
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
	"github.com/gomlx/gomlx/support/exceptions"
)

// GRUInputs multiplies all inputs by the GRU's input weights at once: [..., D] to [..., 3·width].
func GRUInputs(scope *model.Scope, x *Node, width int) *Node {
	return Dense(scope.At("inputs"), x, 3*width)
}

// GRUStep advances a gated recurrent unit: inputs [..., 3·width] from GRUInputs and state [..., width] to the next state.
func GRUStep(scope *model.Scope, inputs, state *Node) *Node {
	update, proposal := GRUGates(scope, inputs, state)
	return Blend(state, proposal, update)
}

// GRUGates returns the share of the state that a GRU would replace, and what it would put there.
func GRUGates(scope *model.Scope, inputs, state *Node) (update, proposal *Node) {
	width, last := state.Shape().Dim(-1), state.Rank()-1
	x := parts(inputs, last, 3)
	h := parts(Linear(scope.At("gates"), state, 2*width), last, 2)

	reset, update := Sigmoid(Add(x[0], h[0])), Sigmoid(Add(x[1], h[1]))
	return update, Tanh(Add(x[2], Linear(scope.At("proposal"), Mul(reset, state), width)))
}

// Blend is (1 - share)·from + share·to.
func Blend(from, to, share *Node) *Node { return Add(from, Mul(share, Sub(to, from))) }

// GRU runs GRUStep along the slots of inputs [B, L, 3·width], from state [B, width]. It zeroes the state before each
// slot where starts [B, L] is true. Unless throughTime is set, no gradient passes from a slot to the one before.
// It returns the state after each slot, [B, L, width], and the last of them, [B, width].
func GRU(scope *model.Scope, inputs, starts, state *Node, throughTime bool) (states, last *Node) {
	states = Scan(state, func(state *Node, slot []*Node) *Node {
		if state = Where(slot[1], ZerosLike(state), state); !throughTime {
			state = StopGradient(state)
		}
		return GRUStep(scope, slot[0], state)
	}, inputs, starts)
	return states, LastSlot(states)
}

// ReadWithGRU runs a GRU from zero over the slots of x [B, L, D] that are present, and returns its state after each
// slot: [B, L, D].
func ReadWithGRU(scope *model.Scope, x, present *Node) *Node {
	step := func(state *Node, slot []*Node) *Node { return GRUStep(scope, slot[0], state) }
	return ScanPresent(present, ZerosLike(LastSlot(x)), step, GRUInputs(scope, x, x.Shape().Dim(2)))
}

// Evolution is a way to let attention steer a GRU.
type Evolution string

// The cells of DIEN.
const (
	AIGRU Evolution = "AIGRU" // attention scales the input
	AGRU  Evolution = "AGRU"  // attention replaces the update gate
	AUGRU Evolution = "AUGRU" // attention scales the update gate
	// CodedAUGRU is the cell of the authors' code. Attention shrinks the share of old state, so no step is skipped.
	CodedAUGRU Evolution = "AUGRU as coded"
)

// Step advances the state [B, C, width] of each candidate. inputs [B, 1, 3·width] is the slot times the input weights,
// which all candidates share, and attention is [B, C, 1].
func (e Evolution) Step(scope *model.Scope, inputs, attention, state *Node) *Node {
	if e == AIGRU {
		inputs = Mul(inputs, attention)
	}
	bias := ExpandLeftToRank(Weights(scope, state, "bias", inputs.Shape().Dim(2)), 3)
	update, proposal := GRUGates(scope, Add(inputs, bias), state)
	switch e {
	case AIGRU:
	case AGRU:
		update = attention
	case AUGRU:
		update = Mul(attention, update)
	case CodedAUGRU:
		update = OneMinus(Mul(OneMinus(attention), OneMinus(update)))
	default:
		exceptions.Panicf("there is no cell %q; the cells are %s, %s, %s and %s", e, AIGRU, AGRU, AUGRU, CodedAUGRU)
	}
	return Blend(state, proposal, update)
}
