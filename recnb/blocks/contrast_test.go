package blocks_test

import (
	"math"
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

func TestT6InfoNCE(t *testing.T) {
	t.Setenv("GOMLX_BACKEND", "go")
	all := func(g *Graph, k, s int) *Node { return BroadcastToDims(Const(g, true), k, s) }
	out := graphtest.Run(func(_ *model.Scope, g *Graph) []*Node {
		same, views, axes := BroadcastPrefix(graphtest.Waves(g, 4), 5), graphtest.Waves(g, 2, 5, 4), Const(g, [][]float32{{3, 0}, {0, 2}})
		return []*Node{blocks.InfoNCE(same, InsertAxes(same, 0), all(g, 1, 5), 0.2),
			blocks.InfoNCE(graphtest.Waves(g, 5, 4), views, all(g, 2, 5), 0.01),
			blocks.InfoNCE(axes, InsertAxes(axes, 0), all(g, 1, 2), 0.5)}
	})
	graphtest.Near(t, "the loss of identical rows", out[0], slices.Repeat([]float32{float32(math.Log(5))}, 5)...)
	graphtest.Finite(t, "the loss at a temperature of 0.01", out[1])
	testenv.Want(t, slices.Min(out[1]) >= 0, "no loss is negative")
	graphtest.Near(t, "the loss of rows at right angles", out[2], slices.Repeat([]float32{float32(math.Log1p(math.Exp(-2)))}, 2)...)

	alone := func() (err error) {
		defer engine.Catch(&err)
		graphtest.Run(func(_ *model.Scope, g *Graph) []*Node {
			return []*Node{blocks.InfoNCE(graphtest.Waves(g, 1, 4), graphtest.Waves(g, 1, 1, 4), all(g, 1, 1), 0.2)}
		})
		return nil
	}
	testenv.WantError(t, alone(), "has a negative")
}

func TestT7AMissingRowIsNeitherAnchorNorNegativeAndGetsNoGradient(t *testing.T) {
	t.Setenv("GOMLX_BACKEND", "go")
	out := graphtest.Run(func(_ *model.Scope, g *Graph) []*Node {
		anchors, views := Cos(graphtest.Waves(g, 4, 3)), graphtest.Waves(g, 1, 4, 3)
		losses, first := blocks.InfoNCE(anchors, views, Const(g, [][]bool{{true, true, true, false}}), 0.2), AxisRange(0, 3)
		without := blocks.InfoNCE(SliceAxis(anchors, 0, first), SliceAxis(views, 1, first), Const(g, [][]bool{{true, true, true}}), 0.2)
		return append([]*Node{losses, without}, autodiff.Gradient(ReduceAllSum(losses), anchors, views)...)
	})
	graphtest.Near(t, "the losses beside a missing row", out[0], append(out[1], 0)...)
	for _, gradient := range out[2:] {
		graphtest.Near(t, "the missing row's gradient", gradient[9:], 0, 0, 0)
		testenv.Want(t, gradient[0] != 0, "a present row has a gradient")
	}
}
