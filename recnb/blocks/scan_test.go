package blocks_test

import (
	"slices"
	"testing"

	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/internal/graphtest"
	"github.com/recnb/recnb/internal/testenv"
	"github.com/recnb/recnb/recnb/blocks"
)

// The input and the start are made with the step's own weights, so a gradient that went round twice would show.
func TestScanEqualsAPlainLoopInValueAndGradientsOnBothBackEnds(t *testing.T) {
	run := func(plain bool) []float32 {
		return slices.Concat(graphtest.Scrambled(func(scope *model.Scope, g *Graph) []*Node {
			raw, present := graphtest.Waves(g, 2, 4, 3), Const(g, [][]bool{{false, true, true, true}, {true, true, false, true}})
			weights := blocks.Weights(scope, raw, "weights", 3, 3)
			x, unused := Einsum("bld,de->ble", raw, weights), Cos(raw)
			start := Sin(blocks.LastSlot(x))
			step := func(state *Node, slot []*Node) *Node {
				return Tanh(Add(slot[0], MatMul(state, blocks.Weights(scope, raw, "weights", 3, 3))))
			}
			states := blocks.ScanPresent(present, start, step, x, unused)
			if plain {
				var all []*Node
				for at := range 4 {
					slot := func(x *Node) *Node { return Squeeze(SliceAxis(x, 1, AxisElem(at)), 1) }
					start = Where(slot(present), step(start, []*Node{slot(x)}), start)
					all = append(all, start)
				}
				states = Stack(all, 1)
			}
			return append(autodiff.Gradient(ReduceAllSum(Mul(Square(states), unused)), raw, weights), states)
		})...)
	}
	for _, on := range []string{"xla", "go"} {
		t.Setenv("GOMLX_BACKEND", on)
		graphtest.Near(t, "the gradients and states on "+on, run(false), run(true)...)
	}
}

func TestScanRefusesAStepThatWouldLoseAGradient(t *testing.T) {
	trace := func() (err error) {
		defer engine.Catch(&err)
		graphtest.Run(func(_ *model.Scope, g *Graph) []*Node {
			outside := graphtest.Waves(g, 2, 3)
			return []*Node{blocks.Scan(outside, func(state *Node, _ []*Node) *Node { return Add(state, outside) }, graphtest.Waves(g, 2, 4))}
		})
		return nil
	}
	testenv.WantError(t, trace(), "pass it among the inputs")
}
