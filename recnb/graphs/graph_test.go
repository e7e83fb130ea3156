package graphs

import (
	"bytes"
	"encoding/gob"
	"math"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func randomTable(rows, width int, seed uint64) []float32 {
	r, x := seeded(seed), make([]float32, rows*width)
	for i := range x {
		x[i] = float32(r.NormFloat64())
	}
	return x
}

func checkNumbers[T float32 | float64](t *testing.T, what string, got []float32, want []T) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a float32, b T) bool { return near(a, float64(b), 1e-4) }) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestResultsSurviveGob(t *testing.T) {
	want := buildAll(newShop(500, false))
	var got allGraphs
	if err := gob.NewDecoder(bytes.NewReader(encoded(t, want))).Decode(&got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("the decoded graphs differ; error %v", err)
	}
}

func TestUnionKeepsTheLargerWeight(t *testing.T) {
	a, b := graphOf(4, Edge{1, 2, 1}, Edge{2, 3, 5}), graphOf(4, Edge{2, 1, 3}, Edge{4, 3, 2})
	checkEdges(t, must(Union(a, b)), Edge{1, 2, 3}, Edge{2, 3, 5}, Edge{3, 4, 2})
}

func TestHeaviestIsPaddedAndBreaksTiesByID(t *testing.T) {
	table := must(graphOf(5, Edge{1, 2, 1}, Edge{1, 3, 1}, Edge{1, 4, 7}).Heaviest(2))
	if want := []int32{0, 0, 4, 2, 1, 0, 1, 0, 1, 0, 0, 0}; !slices.Equal(table.IDs, want) {
		t.Errorf("the ids are %v, want %v", table.IDs, want)
	}
	checkNumbers(t, "weights", table.Weights, []float32{0, 0, 7, 1, 1, 0, 1, 0, 7, 0, 0, 0})
}

func TestShuffleKeepsDegreesAndSides(t *testing.T) {
	s := newShop(4000, false)
	degrees := func(g Graph) map[[2]int]int {
		byTable := map[[2]int]int{}
		for at, owner := range g.Owners() {
			byTable[[2]int{int(owner), stack(g.Tables).tableOf(g.Neighbours[at])}]++
		}
		return byTable
	}
	for name, g := range map[string]Graph{"one table": randomGraph(seeded(1), 100, 0.05), "many": must(s.dual().Union())} {
		shuffled := must(g.Shuffled(1))
		if err := shuffled.check(); err != nil || !reflect.DeepEqual(degrees(g), degrees(shuffled)) {
			t.Errorf("%s: the degrees changed; error %v", name, err)
		}
		stayed := 0
		for e := range shuffled.Edges() {
			if e.From == e.To {
				t.Errorf("%s: node %d has a self-loop", name, e.From)
			}
			if g.Weight(e.From, e.To) > 0 {
				stayed++
			}
		}
		if edges := len(g.Neighbours) / 2; stayed > edges/3 {
			t.Errorf("%s: %d of %d edges stayed", name, stayed, edges)
		}
		if !slices.Equal(slices.Sorted(slices.Values(g.Weights)), slices.Sorted(slices.Values(shuffled.Weights))) {
			t.Errorf("%s: the weights changed", name)
		}
		if reflect.DeepEqual(shuffled, must(g.Shuffled(2))) {
			t.Errorf("%s: two seeds give one graph", name)
		}
	}
}

func TestCoefficientsOfAPath(t *testing.T) {
	g := graphOf(4, Edge{1, 2, 1}, Edge{2, 3, 1})
	checkEdges(t, must(g.Normalised()), Edge{1, 2, 1 / math.Sqrt2}, Edge{2, 3, 1 / math.Sqrt2})
	c := float32(1 / math.Sqrt(6))
	checkEdges(t, must(g.NormalisedWithSelfLoops()),
		Edge{1, 1, 0.5}, Edge{1, 2, c}, Edge{2, 2, 1.0 / 3}, Edge{2, 3, c}, Edge{3, 3, 0.5}, Edge{4, 4, 1})
	checkEdges(t, g, Edge{1, 2, 1}, Edge{2, 3, 1})
}

func TestNoPaddingRowGetsASelfLoop(t *testing.T) {
	g := must(must(UserItem(pastOf(1, []int32{1}))).NormalisedWithSelfLoops())
	checkEdges(t, g, Edge{1, 1, 0.5}, Edge{1, 3, 0.5}, Edge{3, 3, 0.5})
}

func TestLayerMeanOfTwoUsersWhoShareAValue(t *testing.T) {
	g := must(must(AttributeGraph(fieldOf(1, 1))).Normalised())
	checkNumbers(t, "rows", must(g.LayerMean([]float32{0, 1, 3, 0, 2}, 1, 1)), []float32{0, 1.2071, 2.2071, 0, 2.4142})
}

func TestSparseEqualsDense(t *testing.T) {
	const nodes, width = 31, 5
	g := randomGraph(seeded(3), nodes-1, 0.3)
	adjacency, x := mat.NewDense(nodes, nodes, nil), randomTable(nodes, width, 1)
	for e := range g.Edges() {
		adjacency.Set(int(e.From), int(e.To), float64(e.Weight))
		adjacency.Set(int(e.To), int(e.From), float64(e.Weight))
	}
	var a mat.Dense
	a.Apply(func(i, j int, w float64) float64 {
		return w / math.Sqrt(max(mat.Sum(adjacency.RowView(i))*mat.Sum(adjacency.RowView(j)), 1))
	}, adjacency)
	clear(x[:width]) // the padding is isolated, which the dense form knows nothing of
	layer := mat.NewDense(nodes, width, nil)
	layer.Apply(func(i, j int, _ float64) float64 { return float64(x[i*width+j]) }, layer)
	sum, normalised := mat.DenseCopyOf(layer), must(g.Normalised())
	for layers := range 5 {
		var mean mat.Dense
		mean.Scale(1/float64(layers+1), sum)
		checkNumbers(t, "layer mean", must(normalised.LayerMean(x, width, layers)), mean.RawMatrix().Data)
		layer.Mul(&a, mat.DenseCopyOf(layer))
		sum.Add(sum, layer)
		if layers == 0 {
			checkNumbers(t, "product", must(normalised.Multiply(x, width)), layer.RawMatrix().Data)
		}
	}
}

func TestLayerMeanIsLinearAndSymmetric(t *testing.T) {
	const width, a = 3, -1.5
	g := must(randomGraph(seeded(4), 40, 0.05).Normalised())
	x, y := randomTable(g.Nodes(), width, 1), randomTable(g.Nodes(), width, 2)
	fx, fy := must(g.LayerMean(x, width, 2)), must(g.LayerMean(y, width, 2))
	mixed, want := make([]float32, len(x)), make([]float32, len(x))
	var asymmetry float32
	for i := range x {
		mixed[i], want[i] = a*x[i]+y[i], a*fx[i]+fy[i]
		asymmetry += fx[i]*y[i] - x[i]*fy[i]
	}
	checkNumbers(t, "f(aX+Y)", must(g.LayerMean(mixed, width, 2)), want)
	if !near(asymmetry, 0, 1e-4) {
		t.Errorf("<f(X), Y> - <X, f(Y)> is %v", asymmetry)
	}
}

func TestIsolatedNodesKeepTheirInput(t *testing.T) {
	g, x := must(graphOf(3, Edge{1, 2, 1}).Normalised()), []float32{5, 1, 4, 27}
	for range 3 {
		x = must(g.LayerMean(x, 1, 2))
	}
	if x[0] != 5 || x[3] != 27 || x[1] == 1 {
		t.Errorf("after three stages the rows are %v", x)
	}
}

func TestAValueReceivesTheRootOfItsUsers(t *testing.T) {
	const each = 10_000
	g := must(must(AttributeGraph(fieldOf(slices.Repeat([]int32{1, 2}, each)...))).Normalised())
	ones := slices.Repeat([]float32{1}, g.Nodes())
	if got := must(g.Multiply(ones, 1))[g.Tables[1]+1]; !near(got, math.Sqrt(each), 0.01) {
		t.Errorf("a value of %d aligned users receives %v", each, got)
	}
	if largest := slices.Max(must(g.LayerMean(ones, 1, 4))); !near(largest, (3+2*math.Sqrt(each))/5, 0.01) {
		t.Errorf("after four layers the largest number is %v", largest)
	}
}
