package blocks_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/internal/graphtest"
	"github.com/recnb/recnb/internal/testenv"
	"github.com/recnb/recnb/recnb/blocks"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func ExampleMean() {
	fmt.Println(graphtest.Run(func(_ *model.Scope, g *Graph) []*Node {
		x := Const(g, [][][]float32{{{1}, {3}, {100}}, {{5}, {6}, {7}}})
		return []*Node{blocks.Mean(x, Const(g, [][]bool{{true, true, false}, {false, false, false}}))}
	}))
	// Output: [[2 0]]
}

var losses = []struct {
	blocks.Loss
	golden float32 // for a positive of 1 and negatives of 0 and 2
}{
	{blocks.CrossEntropy{}, 1.407606}, {blocks.BPR{}, 0.813262}, {blocks.TOP1{}, 1.241007}, {blocks.TOP1Max{}, 1.600530},
	{blocks.BPRMax{}, 1.126928}, {blocks.BPRMax{Penalty: 0.5}, 1.126928 + 0.5*3.523188},
	{blocks.BPRMax{ELU: 0.5}, 1.126928}, {blocks.Binary{}, 1.723299}, {blocks.Binary{Summed: true}, 3.133337},
}

func TestLossesGiveGoldenValuesRowByRow(t *testing.T) {
	outputs := graphtest.Run(func(_ *model.Scope, g *Graph) (all []*Node) {
		scores := blocks.Scores{ // the second row is the first with its negatives moved and other garbage
			Positive: Const(g, []float32{1, 1}), Negative: Const(g, [][]float32{{0, 2, 50}, {-7, 2, 0}}),
			Allowed: Const(g, [][]bool{{true, true, false}, {false, true, true}}),
		}
		for _, loss := range losses {
			all = append(all, loss.PerQuery(scores))
		}
		return all
	})
	for i, loss := range losses {
		graphtest.Near(t, fmt.Sprintf("%#v", loss.Loss), outputs[i], loss.golden, loss.golden)
	}
}

func TestLossesStayFiniteAtHugeScoresAndWithoutNegatives(t *testing.T) {
	outputs := graphtest.Run(func(_ *model.Scope, g *Graph) (all []*Node) {
		scores := blocks.Scores{
			Positive: Const(g, []float32{1e4, -1e4, 0}), Negative: Const(g, [][]float32{{-1e4, 1e4}, {1e4, 1e4}, {1, 2}}),
			Allowed: Const(g, [][]bool{{true, true}, {true, true}, {false, false}}),
		}
		for _, loss := range losses {
			value := loss.PerQuery(scores)
			gradients := autodiff.Gradient(ReduceAllSum(value), scores.Positive, scores.Negative)
			all = append(all, Concatenate([]*Node{value, gradients[0], Reshape(gradients[1], -1)}, 0))
		}
		return all
	})
	for i, loss := range losses {
		graphtest.Finite(t, fmt.Sprintf("%#v with its gradients", loss.Loss), outputs[i])
	}
}

func TestDropout(t *testing.T) {
	const size = 40000
	outputs := graphtest.Run(func(scope *model.Scope, g *Graph) []*Node {
		ones := Ones(g, shapes.Make(dtypes.Float32, size))
		atRest := blocks.Dropout(scope, ones, 0.25)
		scope.Store().SetTraining(g, true)
		first, second := blocks.Dropout(scope, ones, 0.25), blocks.Dropout(scope, ones, 0.25)
		neighbours := Mul(Slice(first, AxisRange(1)), Slice(first, AxisRange(0, size-1)))
		return []*Node{
			ReduceAllMin(atRest), ReduceAllMin(blocks.Dropout(scope, ones, 0)), ReduceAllMax(first),
			Stack([]*Node{ReduceAllMean(first), ReduceAllMean(Mul(first, second)), ReduceAllMean(neighbours)}, 0),
		}
	})
	graphtest.Near(t, "outside training", outputs[0], 1)
	graphtest.Near(t, "at rate 0", outputs[1], 1)
	graphtest.Near(t, "a kept value", outputs[2], 1/0.75)
	for i, what := range []string{"the mean", "the mean product of two masks", "the mean product of neighbours"} {
		if math.Abs(float64(outputs[3][i])-1) > 0.025 {
			t.Errorf("%s is %v, want about 1", what, outputs[3][i])
		}
	}
}

func TestAttentionSeesOnlyEarlierSlotsOfItsOwnHistory(t *testing.T) {
	segments := []int32{1, 1, 2, 2, 2, 0}
	outputs := graphtest.Run(func(scope *model.Scope, g *Graph) (all []*Node) {
		blocks.Watch(g, func(e blocks.Exposed) { all = append(all, e.Node) })
		x := graphtest.Waves(g, 1, 6, 4)
		y := blocks.SelfAttention{Heads: 2}.Apply(scope.In("a"), x, blocks.Causal(blocks.SameHistory(Const(g, [][]int32{segments}))))
		blind := blocks.SelfAttention{Heads: 1}.Apply(scope.In("b"), x, Zeros(g, shapes.Make(dtypes.Bool, 1, 6, 6)))
		return append(all, blind, autodiff.Gradient(ReduceAllSum(Add(y, blind)), x)[0])
	})
	for i, weight := range outputs[0] {
		query, key := i/6%6, i%6
		if visible := key <= query && segments[key] == segments[query]; visible != (weight != 0) {
			t.Errorf("slot %d gives slot %d the weight %v", query, key, weight)
		}
	}
	graphtest.Finite(t, "the output of a query that sees nothing", outputs[2])
	graphtest.Finite(t, "the gradient", outputs[3])
}

func TestEmbedSharesItsTableAndGivesZerosForPadding(t *testing.T) {
	outputs := graphtest.Run(func(scope *model.Scope, g *Graph) []*Node {
		embed := func(ids ...int32) *Node {
			return blocks.Table{Width: 2, Deviation: 1}.Embed(scope.At("items"), blocks.IDs{Node: Const(g, ids), Count: 3})
		}
		return []*Node{embed(3, 0, -1), embed(3)}
	})
	if graphtest.Near(t, "rows 3, 0 and -1", outputs[0], outputs[1][0], outputs[1][1], 0, 0, 0, 0); outputs[1][0] == 0 {
		t.Error("row 3 is zero")
	}
}

func TestGRUFollowsItsEquationsAndResets(t *testing.T) {
	outputs := graphtest.Run(func(scope *model.Scope, g *Graph) []*Node {
		starts := Const(g, [][]bool{{false, false, true}})
		states, _ := blocks.GRU(scope, graphtest.Waves(g, 1, 3, 6), starts, Const(g, [][]float32{{0.5, -0.3}}), false)
		weights := func(name string) *Node { return scope.At("%s", name).GetVariable("weights").NodeValue(g) }
		return []*Node{states, graphtest.Waves(g, 1, 3, 6), weights("gates"), weights("proposal")}
	})
	x, gates, proposal := outputs[1], outputs[2], outputs[3]
	sigmoid := func(v float32) float32 { return float32(1 / (1 + math.Exp(-float64(v)))) }
	var want []float32
	h := [2]float32{0.5, -0.3}
	for step := range 3 {
		if step == 2 {
			h = [2]float32{}
		}
		gate := func(i int) float32 { return sigmoid(x[6*step+i] + h[0]*gates[i] + h[1]*gates[4+i]) }
		for i := range 2 {
			c := float32(math.Tanh(float64(x[6*step+4+i] + gate(0)*h[0]*proposal[i] + gate(1)*h[1]*proposal[2+i])))
			want = append(want, (1-gate(2+i))*h[i]+gate(2+i)*c)
		}
		h = [2]float32(want[2*step:])
	}
	graphtest.Near(t, "the states", outputs[0], want...)
}

func TestGRUGradientSpansOneStepUnlessThroughTime(t *testing.T) {
	outputs := graphtest.Run(func(scope *model.Scope, g *Graph) (all []*Node) {
		for _, throughTime := range []bool{false, true} {
			inputs := graphtest.Waves(g, 1, 2, 6)
			_, last := blocks.GRU(scope, inputs, Const(g, [][]bool{{true, false}}), graphtest.Waves(g, 1, 2), throughTime)
			all = append(all, ReduceSum(Abs(autodiff.Gradient(ReduceAllSum(last), inputs)[0]), 2))
		}
		return all
	})
	if plain, through := outputs[0], outputs[1]; plain[0] != 0 || plain[1] == 0 || through[0] == 0 {
		t.Errorf("the gradient by step is %v, and through time %v", plain, through)
	}
}

func TestVerticalFiltersAreWeightedSums(t *testing.T) {
	outputs := graphtest.Run(func(scope *model.Scope, g *Graph) []*Node {
		x := graphtest.Waves(g, 1, 3, 2)
		return []*Node{blocks.VerticalFilters(scope, x, 2), x, scope.GetVariable("weights").NodeValue(g)}
	})
	want := make([]float32, 4)
	for i := range want {
		for slot := range 3 {
			want[i] += outputs[2][i%2*3+slot] * outputs[1][slot*2+i/2]
		}
	}
	graphtest.Near(t, "the output", outputs[0], want...)
}
