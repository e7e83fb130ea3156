package blocks

import (
	"math"

	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
)

// Lookup returns a learned vector for each of a few ids, from 0 to count-1: [...] to [..., width]. For so few, a product
// with one-hot vectors is cheaper than a table's gather and scatter.
func Lookup(scope *model.Scope, ids, like *Node, count, width int) *Node {
	return Linear(scope, OneHot(ids, count, like.DType()), width)
}

// Sinusoids is the Transformer's fixed code for positions: [...] to [..., width].
func Sinusoids(positions, like *Node, width int) *Node {
	g, dtype := like.Graph(), like.DType()
	channel := ExpandLeftToRank(Iota(g, shapes.Make(dtype, width), 0), positions.Rank()+1)
	pair := Floor(DivScalar(channel, 2))
	angle := Mul(InsertAxes(ConvertDType(positions, dtype), -1), Exp(MulScalar(pair, -2*math.Log(10_000)/float64(width))))
	return Sin(Add(angle, MulScalar(Sub(channel, MulScalar(pair, 2)), math.Pi/2)))
}
