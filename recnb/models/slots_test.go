package models_test

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/graphtest"
	"github.com/recnb/recnb/internal/testenv"
	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/click"
	"github.com/recnb/recnb/recnb/models"
)

// inputOf is a batch over so many items, with one candidate a row. A negative id is padding that holds that item.
func inputOf(g *Graph, items int, candidates []int32, histories ...[]int32) click.Input {
	history, candidate := Const(g, histories), Reshape(Const(g, candidates), -1, 1)
	field := func(name string, count int) click.Field {
		ids := func(of *Node) func() blocks.IDs {
			return func() blocks.IDs { return blocks.IDs{Node: MinScalar(Abs(of), count), Count: count} }
		}
		return click.Field{Name: name, Of: click.OfItem, History: ids(history), Candidates: ids(candidate)}
	}
	return click.Input{Fields: []click.Field{field("item", items), field("category", 3)}, Present: IsPositive(history), Real: IsPositive(candidate),
		Timing: click.Timing{Gaps: Abs(history), Sessions: MinScalar(Abs(history), 1)}}
}

var encoders = []click.Encoder{click.Concat{}, click.Mean{}, click.Sum{}, models.NewCoActionFields(), models.FieldWise{}}

// everyCombination has each encoder with each interest, and in front of CAN.
func everyCombination() (all []recnb.Model) {
	for _, encoder := range encoders {
		can := models.NewCAN()
		can.Encoder, can.Window = encoder, 3
		all = append(all, can)
		for _, interest := range []click.Interest{models.PoolingInterest{}, models.NewDINInterest(), models.NewDIENInterest(), models.NewBSTInterest(),
			models.NewDSINInterest(), models.NewCSANInterest(), models.GRUInterest{}, models.CaserInterest{}, models.BERTInterest{}} {
			m := models.NewClick(fmt.Sprintf("%T with %T", interest, encoder), interest)
			m.Encoder, m.Window = encoder, 3
			all = append(all, m)
		}
	}
	return all
}

func TestEveryEncoderTrainsWithEveryInterest(t *testing.T) {
	onGo(t)
	t.Setenv("RECNB_EFFORT", "smoke")
	task := recnb.Click(datasets.Shop(func(s *datasets.ShopSettings) { s.Shoppers = 10 })).Fields("item", "tags", "behaviour", "hour")
	all := everyCombination()
	for _, interest := range []click.Interest{models.NewTGINInterest(), models.NewGINInterest()} {
		for _, encoder := range encoders {
			m := models.NewClick(fmt.Sprintf("%T with %T on a dual graph", interest, encoder), interest)
			m.Embeddings, m.Encoder, m.Head, m.Window = models.NewDualGraph(), encoder, models.NewPNN().Head, 3
			all = append(all, m)
		}
	}
	for _, m := range all {
		m.(click.Network).Slots().Context = true
		if result, err := recnb.Train(task, m).Result(); err != nil || !(result.Curve[0].Loss > 0) {
			t.Errorf("%s: %v", m.Name(), err)
		}
	}
}

func TestEveryCombinationIgnoresPaddingAndItsBatch(t *testing.T) {
	onGo(t)
	for _, m := range everyCombination() {
		network := m.(click.Network)
		network.Slots().FieldWidth = 16
		logits := graphtest.Scrambled(func(scope *model.Scope, g *Graph) []*Node {
			return []*Node{click.Logits(scope, network, inputOf(g, 9, []int32{7, 7, 7, 2}, []int32{0, 3, 1}, []int32{-5, 3, 1}, []int32{0, 0, 0}, []int32{4, 5, 6}))}
		})[0]
		alone := graphtest.Scrambled(func(scope *model.Scope, g *Graph) []*Node {
			return []*Node{click.Logits(scope, network, inputOf(g, 9, []int32{7}, []int32{0, 3, 1}))}
		})[0]
		graphtest.Near(t, m.Name()+" in a batch, and with garbage", logits[:2], alone[0], alone[0])
		graphtest.Finite(t, m.Name(), logits)
	}
}

// behaviours returns what an encoder hands to the interest for the history [padding, 3, 1], and the model's variables.
func behaviours(encoder click.Encoder, candidate int32) (items []float32, variables map[string]int) {
	build := func(scope *model.Scope, g *Graph) (outputs []*Node) {
		m := models.NewClick("", click.InterestFunc(func(scope *model.Scope, h click.History) *Node {
			outputs = append(outputs, h.Items)
			return models.PoolingInterest{}.Summarise(scope, h)
		}))
		m.Encoder, m.FieldWidth, m.Width = encoder, 16, 4
		click.Logits(scope, m, inputOf(g, 9, []int32{candidate}, []int32{-5, 3, 1}))
		return outputs
	}
	m := graphtest.New()
	m.Run(build)
	return graphtest.Scrambled(build)[0], m.Sizes()
}

func TestOnlyMatchersReadTheCandidateAndPaddingIsZero(t *testing.T) {
	onGo(t)
	for _, encoder := range encoders {
		_, matches := encoder.(click.Matcher)
		one, variables := behaviours(encoder, 7)
		other, _ := behaviours(encoder, 2)
		testenv.Want(t, graphtest.Alike(one, other) != matches, fmt.Sprintf("%T depends on the candidate exactly if it is a Matcher", encoder))
		testenv.Want(t, slices.Equal(one[:4], make([]float32, 4)), "padding is exactly 0")
		maps.DeleteFunc(variables, func(name string, _ int) bool { return !strings.HasPrefix(name, "/fields/") })
		testenv.Want(t, len(variables) == 2, "histories and candidates share each field's table")
	}
}

func TestSumAndMeanIgnoreTheOrderOfFields(t *testing.T) {
	onGo(t)
	encode := func(encoder click.Encoder, fields ...[]float32) []float32 {
		return graphtest.Run(func(scope *model.Scope, g *Graph) []*Node {
			return []*Node{encoder.Encode(scope, InsertAxes(Const(g, fields), 0))}
		})[0]
	}
	a, b := []float32{1, 2}, []float32{5, 8}
	graphtest.Near(t, "the sums", slices.Concat(encode(click.Sum{}, a, b), encode(click.Sum{}, b, a)), 6, 10, 6, 10)
	graphtest.Near(t, "the means", slices.Concat(encode(click.Mean{}, a, b), encode(click.Mean{}, b, a)), 3, 5, 3, 5)
	graphtest.Near(t, "the concatenation", encode(click.Concat{}, b, a), 5, 8, 1, 2)
}

func TestCoActionFeaturesAddUpOverAHistory(t *testing.T) {
	onGo(t)
	can := models.NewCAN()
	can.Sum = true
	// At the initial weights, where a changed id must already show.
	features := graphtest.Run(func(scope *model.Scope, g *Graph) []*Node {
		return []*Node{can.Cross(scope, inputOf(g, 9, []int32{7, 7, 7, 7, 7, 8},
			[]int32{4, 5}, []int32{5, 4}, []int32{-6, 4}, []int32{0, 5}, []int32{0, 0}, []int32{0, 5}))}
	})[0]
	rows := slices.Collect(slices.Chunk(features, len(features)/6))
	sum := make([]float32, len(rows[0]))
	graphtest.Near(t, "the features of an empty history", rows[4], sum...)
	for i := range sum {
		sum[i] = rows[2][i] + rows[3][i]
	}
	graphtest.Near(t, "the features of two clicks, in both orders", slices.Concat(rows[0], rows[1]), slices.Concat(sum, sum)...)
	testenv.Want(t, math.Abs(float64(rows[2][0]-rows[3][0])) > 1e-4 && math.Abs(float64(rows[3][0]-rows[5][0])) > 1e-4, "each pair has its own features")
}

func TestCoActionTrainsTheUsedRowsOfItsOwnTables(t *testing.T) {
	onGo(t)
	can := models.NewCAN()
	can.Pairs, can.FieldWidth = 1, 16
	tables := func(items int) map[string][]float32 {
		return graphtest.Gradients(func(scope *model.Scope, g *Graph) (crossed *Node) {
			can.Head = click.HeadFunc(func(_ *model.Scope, f click.Features) *Node {
				crossed = ReduceSum(f.Crossed, 2)
				return crossed
			})
			click.Logits(scope, can, inputOf(g, items, []int32{7}, []int32{-5, 3}))
			return ReduceAllSum(crossed)
		})
	}
	small, large := tables(9), tables(19)
	testenv.Want(t, len(small) == 2, "the ordinary embeddings get no gradient")
	for name, used := range map[string]int{"/cross/item item/inputs/table": 3, "/cross/item item/weights/table": 7} {
		testenv.Want(t, len(large[name]) == 2*len(small[name]), name+" grows linearly")
		for row, values := range slices.Collect(slices.Chunk(small[name], len(small[name])/10)) {
			testenv.Want(t, (slices.Max(values) != 0 || slices.Min(values) != 0) == (row == used), fmt.Sprint(name, " has a gradient in row ", used, " alone"))
		}
	}
}

func TestTheMemoryFindsThePlantedPairOfFields(t *testing.T) {
	task, block, control := recnb.Click(datasets.MatchingFields(6)), models.NewFwSeqBlock(), models.NewFwSeqBlock()
	control.Encoder = click.Concat{Norm: true}
	block.Epochs, control.Epochs = 4, 4
	run := recnb.Train(task, block)
	if auc, base := testenv.Must(run.Result()).Test["auc"], testenv.Must(recnb.Train(task, control).Result()).Test["auc"]; auc < 0.95 || auc < base+0.1 {
		t.Errorf("AUC is %.3f with the block and %.3f with its norm alone", auc, base)
	}
	memory := testenv.Must(run.Inspect("memory").Tensors())[0]
	top := slices.Index(memory.Values, slices.MaxFunc(memory.Values, func(a, b float64) int { return int(math.Copysign(1, math.Abs(a)-math.Abs(b))) }))
	if row, column := memory.Labels[0][top/6], memory.Labels[1][top%6]; row != "field 1" || column != "field 3" {
		t.Errorf("the largest entry is at %s, %s", row, column)
	}
}

func TestEveryClickRecipeAndAblationTrains(t *testing.T) {
	onGo(t)
	t.Setenv("RECNB_EFFORT", "smoke")
	task := recnb.Click(datasets.Shop(func(s *datasets.ShopSettings) { s.Shoppers = 10 })).Fields("item", "category", "user")
	papers := []recnb.Model{models.PaperPooling(), models.PaperDIN(), models.PaperDIEN(), models.PaperBST(), models.PaperDSIN(), models.PaperCAN(),
		models.PaperTGIN(), models.PaperDGENN(), models.NewAutoIntPlus()}
	for _, paper := range papers {
		frame := paper.(click.Network).Slots()
		frame.Window, frame.Batch = 5, 64
	}
	studies := []recnb.Study[recnb.Model]{recnb.Compare(task, papers[0], papers[1:]...)}
	for _, name := range models.Names() {
		m := testenv.Must(models.ByName(name))
		if network, ok := m.(click.Network); ok {
			network.Slots().Window = 6
			studies = append(studies, recnb.Ablate(task, m).Paper())
		}
	}
	wantDistinctArms(t, studies)
}
