package models

import (
	"errors"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/recnb/blocks"
)

// table is an embedding table with the usual small initial values.
func table(width int) blocks.Table { return blocks.Table{Width: width, Deviation: 0.02} }

// withItemBias appends each item's learned bias to its vector, to meet blocks.WithOne on the query's side.
func withItemBias(scope *model.Scope, vectors *Node, items blocks.IDs) *Node {
	return Concatenate([]*Node{vectors, blocks.Table{Width: 1}.Embed(scope.In("item bias"), items)}, -1)
}

// skip adds a layer's input to its output, if residual is set.
func skip(residual bool, input, output *Node) *Node {
	if residual {
		return Add(input, output)
	}
	return output
}

// lastSlots keeps as many of x's last slots as like has.
func lastSlots(x, like *Node) *Node {
	if skipped := x.Shape().Dim(1) - like.Shape().Dim(1); skipped > 0 {
		return SliceAxis(x, 1, AxisRange(skipped))
	}
	return x
}

// must refuses a block's settings while the graph is built, as a wrong shape is.
func must(failures ...error) {
	if err := errors.Join(failures...); err != nil {
		panic(err)
	}
}
