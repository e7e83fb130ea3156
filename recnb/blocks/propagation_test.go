package blocks_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/layers/activation"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/internal/graphtest"
	"github.com/recnb/recnb/internal/testenv"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/graphs"
)

// ownersAndValues is a graph over [12 owners; 3 values] with a hub, and an owner without edges.
func ownersAndValues() graphs.Graph {
	random, of := rand.New(rand.NewPCG(1, 2)), make([][]int32, 13)
	for owner := 2; owner < len(of); owner++ {
		of[owner] = []int32{1, 2 + random.Int32N(2)}
	}
	return testenv.Must(graphs.AttributeGraph(graphs.Field{Values: 3, Of: of}))
}

// denseOf is the dense matrix of a graph, with loops added to the diagonal, and each weight over the root of its ends' degrees.
func denseOf(g *Graph, sparse graphs.Graph, loops float64) *Node {
	weights := make([]float32, sparse.Nodes()*sparse.Nodes())
	for entry, owner := range sparse.Owners() {
		weights[int(owner)*sparse.Nodes()+int(sparse.Neighbours[entry])] = sparse.Weights[entry]
	}
	matrix := Add(Reshape(Const(g, weights), sparse.Nodes(), -1), DiagonalWithValue(Const(g, float32(loops)), sparse.Nodes()))
	degrees := MaxScalar(ReduceSum(matrix, 1), 1)
	return Div(matrix, Sqrt(Mul(InsertAxes(degrees, 0), InsertAxes(degrees, 1))))
}

func TestSparseAggregatorsEqualDenseOnesInValueAndGradient(t *testing.T) {
	sparse := ownersAndValues()
	leaky := func(x *Node) *Node { return activation.LeakyReluWith(x, 0.2) }
	for aggregator, dense := range map[blocks.Aggregator]func(*model.Scope, *Node) *Node{
		blocks.LightGCN{}: func(_ *model.Scope, x *Node) *Node { return MatMul(denseOf(x.Graph(), sparse, 0), x) },
		blocks.GCN{}: func(scope *model.Scope, x *Node) *Node {
			return leaky(blocks.Linear(scope, MatMul(denseOf(x.Graph(), sparse, 1), x), 3))
		},
		blocks.NGCF{}: func(scope *model.Scope, x *Node) *Node {
			pairs := Mul(InsertAxes(x, 1), InsertAxes(x, 0))
			products := ReduceSum(Mul(InsertAxes(denseOf(x.Graph(), sparse, 0), 2), pairs), 1)
			sums := Add(x, MatMul(denseOf(x.Graph(), sparse, 0), x))
			return leaky(Add(blocks.Linear(scope.In("sum"), sums, 3), blocks.Linear(scope.In("product"), products, 3)))
		},
	} {
		run := func(layer func(*model.Scope, *Node) *Node) []float32 {
			return slices.Concat(graphtest.Scrambled(func(scope *model.Scope, g *Graph) []*Node {
				nodes := slices.Repeat([]bool{true}, sparse.Nodes())
				nodes[0], nodes[sparse.Tables[1]] = false, false
				x := graphtest.Waves(g, sparse.Nodes(), 3)
				y := layer(scope, blocks.Masked(x, Const(g, nodes)))
				return append(autodiff.Gradient(ReduceAllSum(Mul(y, Cos(x))), x), y)
			})...)
		}
		graphtest.Near(t, fmt.Sprintf("%T", aggregator), run(func(scope *model.Scope, x *Node) *Node {
			return aggregator.Aggregate(scope, blocks.NewAdjacency(sparse, blocks.Constants(x.Graph())), x)
		}), run(dense)...)
	}
}

func TestKGATEqualsPlainLoops(t *testing.T) {
	const width = 2
	sparse, m := ownersAndValues(), graphtest.New()
	out := m.Run(func(scope *model.Scope, g *Graph) []*Node {
		x := graphtest.Waves(g, sparse.Nodes(), width)
		return []*Node{x, blocks.KGAT{}.Aggregate(scope, blocks.NewAdjacency(sparse, blocks.Constants(g)), x)}
	})
	x := slices.Collect(slices.Chunk(out[0], width))
	times := func(v, w []float32, columns, column int) float64 {
		return float64(v[0]*w[column] + v[1]*w[columns+column])
	}
	const head = 14 // the hub, whose table is 1 and whose neighbours' is 0
	relation, near, total := m.Get("/relations of 1/weights"), make([]float32, width), 0.0
	neighbours, _ := sparse.Row(head)
	for _, tail := range neighbours {
		score := 0.0
		for o := range width {
			score += times(x[tail], relation, 2*width, o) * math.Tanh(times(x[head], relation, 2*width, o))
		}
		total += math.Exp(score)
		near[0], near[1] = near[0]+float32(math.Exp(score))*x[tail][0], near[1]+float32(math.Exp(score))*x[tail][1]
	}
	near[0], near[1] = near[0]/float32(total), near[1]/float32(total)
	sum := times([]float32{x[head][0] + near[0], x[head][1] + near[1]}, m.Get("/sum/weights"), width, 0)
	product := times([]float32{x[head][0] * near[0], x[head][1] * near[1]}, m.Get("/product/weights"), width, 0)
	graphtest.Near(t, "the hub's first output", out[1][head*width:][:1], float32(max(sum, 0.2*sum)+max(product, 0.2*product)))
}

func TestPropagationMatchesItsWorkedExampleAndKeepsIsolatedNodes(t *testing.T) {
	sparse := testenv.Must(graphs.AttributeGraph(graphs.Field{Values: 1, Of: [][]int32{nil, {1}, {1}, nil}}))
	propagate := func(aggregator blocks.Aggregator, layers int) []float32 {
		return slices.Concat(graphtest.Scrambled(func(scope *model.Scope, g *Graph) []*Node {
			return blocks.Propagate(scope, aggregator, layers, blocks.NewAdjacency(sparse, blocks.Constants(g)),
				Const(g, [][]float32{{0}, {1}, {3}, {5}}), Const(g, [][]float32{{0}, {2}}))
		})...)
	}
	graphtest.Near(t, "one layer of LightGCN", propagate(blocks.LightGCN{}, 1), 0, 1.207107, 2.207107, 5, 0, 2.414214)
	graphtest.Near(t, "no layer", propagate(blocks.GCN{}, 0), 0, 1, 3, 5, 0, 2)
	for _, aggregator := range []blocks.Aggregator{blocks.GCN{}, blocks.NGCF{}, blocks.KGAT{}, blocks.HGAT{}} {
		y := propagate(aggregator, 2)
		graphtest.Finite(t, fmt.Sprintf("%T", aggregator), y)
		testenv.Want(t, y[0] == 0 && y[4] == 0 && y[3] == 5 && y[1] != 1, fmt.Sprintf("%T moves only nodes with edges", aggregator))
	}
}

// twoValues joins so many owners, by turns, to the two values of a field.
func twoValues(owners int) graphs.Graph {
	return testenv.Must(graphs.AttributeGraph(graphs.Field{Values: 2, Of: append([][]int32{nil}, slices.Repeat([][]int32{{1}, {2}}, owners/2)...)}))
}

// A dense matrix of this graph would take 160 gigabytes.
func TestAValueReceivesTheRootOfItsUsers(t *testing.T) {
	t.Setenv("GOMLX_BACKEND", "go") // XLA would fold the constants, slowly
	const each = 100_000
	sparse := twoValues(2 * each)
	out := graphtest.Run(func(scope *model.Scope, g *Graph) []*Node {
		a := blocks.NewAdjacency(sparse, blocks.Constants(g))
		ones := OnesLike(a.Degrees)
		return []*Node{a.Unstack(a.Mix(ones))[1], ReduceAllMax(blocks.Propagate(scope, blocks.LightGCN{}, 2, a, ones)[1])}
	})
	root := math.Sqrt(each)
	testenv.Want(t, math.Abs(float64(out[0][1])/root-1) < 0.01, fmt.Sprint("a value of aligned users receives the root of their number: ", out[0]))
	testenv.Want(t, math.Abs(float64(out[1][0])/((2+root)/3)-1) < 0.01, fmt.Sprint("two layers grow no further: ", out[1]))
}

func TestPairSumEqualsTheSumOfInnerProducts(t *testing.T) {
	out := graphtest.Run(func(_ *model.Scope, g *Graph) []*Node {
		x := Const(g, [][][]float32{{{1, 2}, {3, 4}, {-1, 0}}})
		return []*Node{blocks.InnerProducts(x), blocks.PairSum(x)}
	})
	graphtest.Near(t, "the products and their sum", slices.Concat(out...), 11, -1, -3, 7)
}

func TestAFieldGraphHasNoSelfLoops(t *testing.T) {
	edges := graphtest.Scrambled(func(scope *model.Scope, g *Graph) (outputs []*Node) {
		blocks.Watch(g, func(e blocks.Exposed) { outputs = append(outputs, e.Node) })
		blocks.FieldGraph(scope, graphtest.Waves(g, 1, 3, 2), 2)
		return outputs
	})[0]
	graphtest.Near(t, "the diagonal and a row's total", []float32{edges[0], edges[4], edges[8], edges[3] + edges[5]}, 0, 0, 0, 1)
}
