package blocks_test

import (
	"slices"
	"testing"

	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/internal/graphtest"
	"github.com/recnb/recnb/recnb/blocks"
)

// Each layer is used twice on one input, so a gradient that went missing or was shared would show.
func TestOwnGradientsEqualThoseOfThePlainFormulas(t *testing.T) {
	type layer func(scope *model.Scope, x *Node) *Node // x is [2, 3, 4]
	field := func(x *Node, i int) *Node { return SliceAxis(x, 1, AxisElem(i)) }
	bias := func(scope *model.Scope, x *Node) *Node { return blocks.Weights(scope, x, "bias", 5) }
	for name, pair := range map[string][2]layer{
		"Dense": {
			func(scope *model.Scope, x *Node) *Node { return blocks.Dense(scope, x, 5) },
			func(scope *model.Scope, x *Node) *Node {
				return Add(blocks.Linear(scope, x, 5), Reshape(bias(scope, x), 1, 1, 5))
			},
		},
		"ReLU": {
			func(scope *model.Scope, x *Node) *Node { return blocks.ReLU{}.Activate(scope, AddScalar(x, 0.01), nil) },
			func(_ *model.Scope, x *Node) *Node { return MaxScalar(AddScalar(x, 0.01), 0) },
		},
		"InnerProducts": {
			func(_ *model.Scope, x *Node) *Node { return blocks.InnerProducts(x) },
			func(_ *model.Scope, x *Node) *Node {
				product := func(i, j int) *Node { return ReduceSum(Mul(field(x, i), field(x, j)), 2) }
				return Concatenate([]*Node{product(0, 1), product(0, 2), product(1, 2)}, 1)
			},
		},
	} {
		gradients := func(apply layer) []float32 {
			return slices.Concat(graphtest.Scrambled(func(scope *model.Scope, g *Graph) []*Node {
				x := graphtest.Waves(g, 2, 3, 4)
				loss := ReduceAllSum(Add(Sin(apply(scope, x)), Square(apply(scope, x))))
				return autodiff.Gradient(Add(loss, ReduceAllSum(bias(scope, x))), x, bias(scope, x))
			})...)
		}
		graphtest.Near(t, name, gradients(pair[0]), gradients(pair[1])...)
	}
}
