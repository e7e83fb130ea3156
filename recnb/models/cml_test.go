package models_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
	"gonum.org/v1/gonum/stat"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/graphtest"
	"github.com/recnb/recnb/internal/settings"
	"github.com/recnb/recnb/internal/testenv"
	"github.com/recnb/recnb/plots"
	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/models"
)

func purchases(shoppers int, strayViews float64) recnb.Task {
	return recnb.MultiBehaviour(datasets.Shop(func(s *datasets.ShopSettings) { s.Shoppers, s.Items, s.StrayViews = shoppers, 144, strayViews }), "buy")
}

func narrowCML() *models.CML {
	m := models.NewCML()
	m.Width, m.Contrast.Sample = 16, 64
	return m
}

func TestT2OnRandomDataCMLStaysAtChance(t *testing.T) {
	t.Setenv("GOMLX_BACKEND", "go")
	random, text := rand.New(rand.NewPCG(1, 2)), &strings.Builder{}
	text.WriteString("user,item,behaviour\n")
	for event := range 500 * 6 { // each item is viewed, carted and bought, so a pair left in any graph would give it away
		fmt.Fprintf(text, "%[1]d,%[2]d,view\n%[1]d,%[2]d,cart\n%[1]d,%[2]d,buy\n", event/6, random.IntN(200))
	}
	path := filepath.Join(t.TempDir(), "random.csv")
	testenv.Must(0, os.WriteFile(path, []byte(text.String()), 0o600))
	task, m := recnb.MultiBehaviour(datasets.File(path), "buy").Negatives(99), narrowCML()
	m.Mask, m.Weigher = false, nil
	hidden, kept := testenv.Must(recnb.Train(task, m).Result()), testenv.Must(recnb.Train(task.KeepFunnel(), m).Result())
	if math.Abs(hidden.Test["hr@10"]-0.1) > 0.05 || kept.Test["hr@10"] < 0.3 || !strings.Contains(kept.Protocol.String(), "FUNNEL KEPT") {
		t.Errorf("HR@10 is %.3f, and %.3f for %v", hidden.Test["hr@10"], kept.Test["hr@10"], kept.Protocol)
	}
}

func TestT4BilevelTrainingWeighsNoiseBelowAnInformativeBehaviour(t *testing.T) {
	t.Setenv("GOMLX_BACKEND", "go")
	m := narrowCML()
	m.Meta.Mode = "bilevel"
	means := testenv.Must(recnb.Train(purchases(500, 1), m).Inspect("ranking weights").Tensors())[0]
	of := func(name string) float64 { return means.Values[slices.Index(means.Labels[0], name)] }
	t.Logf("mean weights of %q: %.2f", means.Labels[0], means.Values)
	testenv.Want(t, of("view") < of("cart"), "stray views weigh less than carts")
}

func TestT5TrainedWeightsDoNotCollapse(t *testing.T) {
	t.Setenv("GOMLX_BACKEND", "go")
	run := recnb.Train(purchases(200, 0), narrowCML())
	for _, name := range []string{"ranking weights", "contrast weights"} {
		var carts []float64
		for _, user := range testenv.Must(run.Inspect(name).PerUser()) {
			if weight := user.Values[slices.Index(user.Labels[0], "cart")]; !math.IsNaN(weight) {
				carts = append(carts, weight)
			}
		}
		if mean, spread := stat.MeanStdDev(carts, nil); len(carts) < 100 || len(carts) == 200 || !(mean > 0.1 && mean < 2 && spread > 0.01) {
			t.Errorf("the %s of carts, which %d users have, are %.3f ± %.3f", name, len(carts), mean, spread)
		}
	}

	heat := testenv.Must(run.Inspect("contrast weights", "7", "3").ByUser().Figures())[0].(plots.HeatMap)
	testenv.Want(t, slices.Equal(heat.Rows, []string{"7", "3"}) && slices.Equal(heat.Columns, []string{"cart", "view", "favourite"}), "the heat map is labelled")
	dots := testenv.Must(run.Inspect("views").Projected().Figures())[0].(plots.Scatter)
	testenv.Want(t, len(dots.Points) > 400 && len(dots.Points) < 800, "there is a dot for each behaviour that a user has")
	_, err := run.Inspect("views").ByUser().Figures()
	testenv.WantError(t, err, "rank 1")
	_, err = run.Inspect("views", "nobody").Tensors()
	testenv.WantError(t, err, `"nobody"`)
	testenv.Want(t, len(testenv.Must(run.Recommend().For("7").Items())) == 10, "a known user gets a list")
	_, err = run.Recommend("3").Items()
	testenv.WantError(t, err, "name the user")
}

func TestT7MissingTermsStayOutOfTheWeightNetworksStatistics(t *testing.T) {
	t.Setenv("GOMLX_BACKEND", "go")
	weigh := func(garbage float32) []float32 {
		return graphtest.Scrambled(func(scope *model.Scope, g *Graph) []*Node {
			return []*Node{models.MetaNetwork{}.Weigh(scope, models.Terms{Losses: Const(g, [][]float32{{1, 2, 3, garbage}}),
				Present: Const(g, [][]bool{{true, true, true, false}}), Views: graphtest.Waves(g, 1, 4, 2), Users: graphtest.Waves(g, 4, 2)})}
		})[0][:3]
	}
	graphtest.Near(t, "the weights beside a missing term", weigh(100), weigh(0)...)
}

func TestEveryGraphModelAndCMLsAblationTrain(t *testing.T) {
	t.Setenv("GOMLX_BACKEND", "go")
	t.Setenv("RECNB_EFFORT", "smoke")
	task, bilevel := purchases(100, 0), narrowCML()
	bilevel.Meta.Mode, bilevel.Weigher = "bilevel", models.Gates{}
	all := recnb.Compare(task, narrowCML(), models.PaperCML(), models.NewPopularity(), models.NewFPMC(), models.NewBPR(), models.NewLightGCN(),
		models.NewSGL(), models.NewMergedLightGCN(), models.NewWeightedLightGCN()).Paper().With("bilevel gates", bilevel).
		VaryTask("purchases only", func(t recnb.Task) recnb.Task { return t.Without("view", "cart", "favourite") })
	wantDistinctArms(t, []recnb.Study[recnb.Model]{all})
	testenv.Want(t, len(testenv.Must(all.Seeds(1).By(recnb.Sparsity())()).Groups) == 4, "there are four sparsity groups")
}

func TestCMLNamesASettingThatIsOutOfRange(t *testing.T) {
	for setting, value := range map[string]string{"Layers": "0", "Contrast.Sample": "1", "Contrast.Temperature": "0", "Meta.Mode": "nested", "Meta.Users": "1", "Batch": "0"} {
		m := models.NewCML()
		testenv.Must(0, settings.Set(m, setting, value))
		_, err := recnb.Train(purchases(100, 0), m).Result()
		testenv.WantError(t, err, setting)
	}
}
