package models_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/backend"
	"github.com/recnb/recnb/internal/clicks"
	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/internal/graphtest"
	"github.com/recnb/recnb/internal/testenv"
	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/click"
	"github.com/recnb/recnb/recnb/graphs"
	"github.com/recnb/recnb/recnb/models"
)

// withTriangles gives item i, at each of two orders, the triangles i+shift for each shift. A shift of 0 is an empty slot.
type withTriangles struct {
	models.TGINInterest
	shifts []int32
}

func (w withTriangles) Summarise(scope *model.Scope, h click.History) *Node {
	h.User = func() *Node { return h.Candidates }
	h.Related = func(_ click.Relater, side click.Side) click.Related {
		x, shifts := h.Items, Const(h.Items.Graph(), [][][]int32{{slices.Repeat(w.shifts, 2)}})
		if side == click.OfCandidates {
			x = h.Candidates
		}
		vectors := Sin(Add(InsertAxes(x, 2), InsertAxes(ConvertDType(shifts, x.DType()), 3)))
		return click.Related{Vectors: vectors, Filled: BroadcastToDims(IsPositive(shifts), vectors.Shape().Dimensions[:3]...)}
	}
	return w.TGINInterest.Summarise(scope, h)
}

func TestTGINIsCausalAndIgnoresTheOrderOfTrianglesAndEmptySlots(t *testing.T) {
	onGo(t)
	tgin := models.NewTGINInterest()
	tgin.Across, tgin.Heads = models.AttendAcross, 2
	plain := look(withTriangles{tgin, []int32{1, 2}}, clicked(3, 1, 4), 7)
	graphtest.Near(t, "the interest with triangles permuted and padded", summary(withTriangles{tgin, []int32{2, 0, 1}}, clicked(3, 1, 4), 7), plain[""]...)
	graphtest.Finite(t, "the interest without triangles", summary(withTriangles{tgin, []int32{0}}, clicked(0, 3), 7))

	changed := look(withTriangles{tgin, []int32{1, 2}}, clicked(3, 1, 5), 7)
	const earlier = 2 * interestWidth
	graphtest.Near(t, "the refined behaviours before a changed click", changed["order 0/refined"][:earlier], plain["order 0/refined"][:earlier]...)
	testenv.Want(t, !graphtest.Alike(changed[""], plain[""]), "the changed click matters")
}

func TestATriangleGetsTheSameVectorWhereverItsItemStands(t *testing.T) {
	onGo(t)
	tgin := models.NewTGINInterest()
	tgin.Across, tgin.Heads, tgin.Orders = models.AttendAcross, 2, []int{0}
	out := graphtest.Scrambled(func(scope *model.Scope, g *Graph) []*Node {
		x := graphtest.Waves(g, 1, 3, 2, 4)
		all := click.Related{Vectors: x, Filled: BroadcastToDims(Const(g, true), 1, 3, 2)}
		last := click.Related{Vectors: SliceAxis(x, 1, AxisElem(2)), Filled: BroadcastToDims(Const(g, true), 1, 1, 2)}
		return []*Node{tgin.Describe(scope, all, 0), tgin.Describe(scope, last, 0)}
	})
	graphtest.Near(t, "the vector as a candidate", out[1], out[0][8:]...)
}

func TestAnItemWithoutTrianglesStandsForItself(t *testing.T) {
	past := testenv.Must(graphs.NewPast([][]int32{nil, {1, 2, 3}}, []int{0, 3}, 4))
	groups := models.NewTGINInterest().TriangleGroups
	groups.Triangles = 1
	r := testenv.Must(groups.Relate(click.Known{Past: past}))
	if want := []int32{1, 2, 3, 3, 0, 0, 4, 0, 0, 4, 0, 0}; !slices.Equal(r.IDs[18:], want) || slices.Max(r.IDs[:6]) != 0 {
		t.Errorf("the groups are %v", r.IDs)
	}
}

// enhance runs a dual graph on 3 users and 4 items with two fields. scale multiplies each learned table.
func enhance(d models.DualGraph, reversed bool, scale [4]float64) (tables [][]float32, parameters int) {
	fields := []graphs.Field{{Values: 2, Of: [][]int32{nil, {1}, {1}, {2}, {2}}}, {Values: 3, Of: [][]int32{nil, {1, 2}, {3}, {3}, nil}}}
	past := testenv.Must(graphs.NewPast([][]int32{nil, {1, 2}, {2, 3, 4}, {4}}, []int{0, 2, 3, 1}, 4))
	m := graphtest.New()
	tables = m.Run(func(scope *model.Scope, g *Graph) []*Node {
		table := func(i, rows int) *Node { return MulScalar(graphtest.Waves(g, rows, 1), scale[i]) }
		learned := click.Tables{Users: table(0, 4), Items: table(1, 5), ItemFields: []*Node{table(2, 3), table(3, 4)}}
		if reversed {
			slices.Reverse(fields)
			slices.Reverse(learned.ItemFields)
		}
		var all []blocks.Adjacency
		for _, sparse := range testenv.Must(d.Graphs(click.Known{Past: past, Earlier: past, ItemFields: fields})) {
			all = append(all, blocks.NewAdjacency(sparse, blocks.Constants(g)))
		}
		enhanced := d.Enhance(scope, learned, all)
		return append([]*Node{enhanced.Users, enhanced.Items}, enhanced.ItemFields...)
	})
	return tables, len(m.Sizes())
}

func TestTheDualGraphIsLinearAndKeepsFieldsApart(t *testing.T) {
	onGo(t)
	dual, off := models.NewDualGraph(), models.NewDualGraph()
	plain, parameters := enhance(dual, false, [4]float64{1, 1, 1, 1})
	ids, _ := enhance(dual, false, [4]float64{2, 2, 0, 0})
	fields, _ := enhance(dual, false, [4]float64{0, 0, 2, 2})
	sum := slices.Concat(ids...)
	for i, value := range slices.Concat(fields...) {
		sum[i] += value
	}
	graphtest.Near(t, "the sum of the parts", sum, doubled(slices.Concat(plain...))...)
	testenv.Want(t, parameters == 0, "LightGCN adds no parameters")

	changed, _ := enhance(dual, false, [4]float64{1, 1, 5, 1})
	testenv.Want(t, slices.Equal(changed[3], plain[3]) && !slices.Equal(changed[0], plain[0]), "a field reaches the users, and not the other field")
	reversed, _ := enhance(dual, true, [4]float64{1, 1, 1, 1})
	graphtest.Near(t, "the tables with the fields reversed", slices.Concat(reversed[0], reversed[1], reversed[3], reversed[2]), slices.Concat(plain...)...)

	off.Attributes, off.Within, off.Between, dual.Layers = false, false, false, 0
	none, _ := enhance(off, false, [4]float64{1, 1, 1, 1})
	flat, _ := enhance(dual, false, [4]float64{1, 1, 1, 1})
	graphtest.Near(t, "the items with no stage and with no layer", slices.Concat(none[1][:2], flat[1][:2]), 0, 0.991665, 0, 0.991665)
	graphtest.Near(t, "all tables with no layer", slices.Concat(flat...), slices.Concat(none...)...)
}

func randomClicks(users, items, length int) datasets.Source {
	random, histories := rand.New(rand.NewPCG(1, 2)), make([][]string, users)
	for user := range histories {
		for range length {
			histories[user] = append(histories[user], strconv.Itoa(random.IntN(items)))
		}
	}
	return datasets.FromHistories("random", histories)
}

func TestRandomClicksScoreChanceUnlessTestLabelsLeak(t *testing.T) {
	onGo(t)
	task := recnb.Click(randomClicks(1000, 1500, 6)).Split(datasets.LeaveOneOut{}).TrainOnNewest(2)
	for _, m := range []click.Network{models.NewTGIN(), models.NewDGENN()} {
		var losses []float64
		for _, leak := range []click.Leak{click.NoLeak, click.TrainingLabels, click.AllLabels} {
			m.Slots().Graphs.Leak, m.Slots().Window, m.Slots().Epochs = leak, 2, 6
			result := testenv.Must(recnb.Train(task, m.(recnb.Model)).Result())
			losses = append(losses, result.Curve[len(result.Curve)-1].Loss)
			if auc := result.Test["auc"]; (leak == click.AllLabels) != (math.Abs(auc-0.5) > 0.05) {
				t.Errorf("%s with the leak %q has AUC %.3f", result.Model, leak, auc)
			}
		}
		testenv.Want(t, losses[1] < losses[0], fmt.Sprint("training labels in the graph speed up the fit: ", losses))
	}
}

func TestADualGraphTrainsUnreadRowsAndPredictsFromItsLastPropagation(t *testing.T) {
	onGo(t)
	data := testenv.Must(clicks.Prepare(testenv.Must(randomClicks(60, 30, 9).Load()), datasets.LeaveOneOut{}, clicks.Options{}))
	m := models.NewDGENN()
	m.UserID, m.Epochs = false, 1 // no batch reads a user's row
	m.Dual(func(d *models.DualGraph) { d.Attributes, d.Within = false, false })
	testenv.Must(0, clicks.Settle(m, data.Stats))
	fit := func() engine.Outcome {
		runner := clicks.NewModel(m, func() (*clicks.Data, error) { return data, nil }, data.Build, testenv.Must(backend.Name()))
		return testenv.Must(runner.Fit(data, 1, false, engine.Session{}))
	}
	trained := fit()
	m.Rate = 1e-20
	users, items := trained.Weights.Find("/learned fields/user user").Floats, trained.Weights.Find("/learned fields/item item").Floats
	testenv.Want(t, !graphtest.Alike(users, fit().Weights.Find("/learned fields/user user").Floats), "users get gradients through their items")

	userItem := testenv.Must(data.Build(clicks.Recipe{Grapher: models.NewDualGraph().DualEdges, Rules: m.Graphs})).Graphs[2]
	want := graphtest.Run(func(scope *model.Scope, g *Graph) []*Node {
		learned := Reshape(Const(g, slices.Concat(users, items)), -1, m.FieldWidth)
		return blocks.Propagate(scope, blocks.LightGCN{}, 2, blocks.NewAdjacency(userItem, blocks.Constants(g)), learned)
	})
	graphtest.Near(t, "the table that prediction reads", trained.Weights.Find("/fields/item item").Floats, want[1]...)
	testenv.Want(t, trained.Derived == len(items), "that table counts as no parameter")
}

func TestEveryReadingAndRivalOfTheDualGraphTrains(t *testing.T) {
	onGo(t)
	t.Setenv("RECNB_EFFORT", "smoke")
	shop := datasets.Shop(func(s *datasets.ShopSettings) { s.Shoppers = 30 })
	study := recnb.Ablate(recnb.Click(shop).Fields("item", "category", "tags", "user", "age").TrainOnNewest(5), models.NewDGENN())
	for i, change := range []func(*models.DualGraph){
		func(d *models.DualGraph) { d.Swapped = true }, func(d *models.DualGraph) { d.Smoothed = true },
		func(d *models.DualGraph) { d.JoinFields = true }, func(d *models.DualGraph) { d.Shuffled = true },
		func(d *models.DualGraph) { d.ItemCF = 3 }, func(d *models.DualGraph) { d.Aggregator = blocks.NGCF{} },
	} {
		study = study.Vary(fmt.Sprint("reading ", i), func(m *models.DGENN) { m.Dual(change) })
	}
	for _, aggregator := range []blocks.Aggregator{blocks.GCN{}, blocks.KGAT{}, blocks.HGAT{}} {
		study = study.Vary(fmt.Sprintf("%T", aggregator), func(m *models.DGENN) { m.Embeddings = models.NewOneGraph(aggregator) })
	}
	study = study.Vary("refreshed", func(m *models.DGENN) { m.Graphs.Refresh = true }).Vary("appended", func(m *models.DGENN) {
		m.Graphs.Refresh = true
		m.Dual(func(d *models.DualGraph) { d.StaleUsers = true })
	})
	wantDistinctArms(t, []recnb.Study[*models.DGENN]{study})
}

func TestFieldModelsLabelTheirFields(t *testing.T) {
	onGo(t)
	t.Setenv("RECNB_EFFORT", "smoke")
	task := recnb.Click(datasets.Shop(func(s *datasets.ShopSettings) { s.Shoppers = 10 })).Fields("age", "item", "brand")
	for name, m := range map[string]recnb.Model{"field attention": models.NewAutoInt(), "field graph": models.NewFiGNN()} {
		labels := testenv.Must(recnb.Train(task, m).Inspect(name).Tensors())[0].Labels
		if got := strings.Join(labels[len(labels)-1], ", "); got != "item, brand, age, past item, past brand" {
			t.Errorf("%s is labelled %s", name, got)
		}
	}
}
