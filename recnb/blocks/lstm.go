package blocks

import (
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
)

// BiLSTM reads the present slots of x [B, L, D] in both directions, and joins the two outputs at each: [B, L, 2D].
func BiLSTM(scope *model.Scope, x, present *Node) *Node {
	forward := lstm(scope.In("forward"), x, present)
	return Concatenate([]*Node{forward, Reverse(lstm(scope.In("backward"), Reverse(x, 1), Reverse(present, 1)), 1)}, 2)
}

func lstm(scope *model.Scope, x, present *Node) *Node {
	width, inputs := x.Shape().Dim(2), Dense(scope.In("inputs"), x, 4*x.Shape().Dim(2))
	start := ZerosLike(SliceAxis(LastSlot(inputs), 1, AxisRange(0, 2*width))) // the output, then the cell
	states := ScanPresent(present, start, func(state *Node, slot []*Node) *Node {
		before := parts(state, 1, 2)
		gates := parts(Add(slot[0], Linear(scope.At("state"), before[0], 4*width)), 1, 4)
		keep, write, read := Sigmoid(OnePlus(gates[0])), Sigmoid(gates[1]), Sigmoid(gates[2])
		cell := Add(Mul(keep, before[1]), Mul(write, Tanh(gates[3])))
		return Concatenate([]*Node{Mul(read, Tanh(cell)), cell}, 1)
	}, inputs)
	return SliceAxis(states, 2, AxisRange(0, width))
}
