package blocks

import (
	"math"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
)

// CoAction is a tiny MLP whose weights are the candidate's embedding, and whose input is a past item's.
type CoAction struct {
	Units  int  // the width of its input and of each layer
	Depth  int  // layers
	Powers int  // the input goes through as x, x², ..., and the results are summed
	Linear bool // leave out the tanh after each layer
}

// Apply looks both ids up in tables of its own: history [B, L] and candidates [B, C] to [B, C, L, Units].
func (c CoAction) Apply(scope *model.Scope, history, candidates IDs) *Node {
	// Like an ordinary dense layer's weights: far smaller ones would let nothing through.
	weights := Table{Width: c.Depth * (c.Units + 1) * c.Units, Deviation: 0.5 / math.Sqrt(float64(c.Units))}
	inputs := Table{Width: c.Units, Deviation: 0.1}
	return c.Unit(inputs.Embed(scope.In("inputs"), history), weights.Embed(scope.In("weights"), candidates))
}

// Unit feeds x [B, L, Units] to the MLP of each candidate. p [B, C, Depth·(Units+1)·Units] holds each layer's matrix and
// then its bias. The result is [B, C, L, Units].
func (c CoAction) Unit(x, p *Node) *Node {
	rows, slots, candidates := x.Shape().Dim(0), x.Shape().Dim(1), p.Shape().Dim(1)
	powers := []*Node{x}
	for len(powers) < c.Powers {
		powers = append(powers, Mul(powers[len(powers)-1], x))
	}
	h, product := Concatenate(powers, 1), "bli,bcio->bclo" // all powers at once
	for _, layer := range Split(Reshape(p, rows, candidates, -1, c.Units), 2, c.Depth) {
		matrix, bias := SliceAxis(layer, 2, AxisRange(0, c.Units)), SliceAxis(layer, 2, AxisElem(c.Units))
		h, product = Add(Einsum(product, h, matrix), bias), "bcli,bcio->bclo"
		if !c.Linear {
			h = Tanh(h)
		}
	}
	return ReduceSum(Reshape(h, rows, candidates, c.Powers, slots, c.Units), 2)
}
