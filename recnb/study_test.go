package recnb_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/testenv"
	"github.com/recnb/recnb/plots"
	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/metrics"
	"github.com/recnb/recnb/recnb/models"
	"github.com/recnb/recnb/recnb/ranking"
)

func trainedRuns(r *recnb.StudyResult) (byArm []int) {
	for _, arm := range r.Arms {
		byArm = append(byArm, len(slices.DeleteFunc(slices.Clone(arm.Runs), func(run *recnb.Result) bool { return run.Cached })))
	}
	return byArm
}

func TestAnAblationJudgesEachArmAndTrainsOnlyWhatIsNew(t *testing.T) {
	onGo(t)
	freshStore(t)
	study := recnb.Ablate(walkTask(), tiny()).Seeds(3).
		Vary("frozen", func(m *models.SASRec) { m.Rate = 1e-9 }).
		Vary("less dropout", func(m *models.SASRec) { m.Dropout = 0.09 }).
		Vary("idle", func(m *models.SASRec) { m.Patience = 99 }).
		Vary("broken", func(m *models.SASRec) { m.Heads = 3 }).
		VaryTask("short", func(task recnb.Task) recnb.Task { return task.Newest(2) })
	result := testenv.Must(study.Result())
	frozen, less, idle, broken := result.Arms[1], result.Arms[2], result.Arms[3], result.Arms[4]
	if frozen.Verdict != metrics.Worse || less.Verdict != metrics.Unclear || !(less.Detectable > 0) || idle.SameAs != "SASRec" {
		t.Errorf("frozen is %q, less dropout %q (could see %v), idle like %q", frozen.Verdict, less.Verdict, less.Detectable, idle.SameAs)
	}
	testenv.WantError(t, broken.Err, "3 heads")
	wantShown(t, result, "worse", "could see", "changes nothing", "failed: seed 1", "3 seeds", "all items")

	more := testenv.Must(study.Paper("no positions").Result())
	if got := trainedRuns(more); !slices.Equal(got, []int{0, 0, 0, 0, 0, 0, 3}) {
		t.Errorf("adding an arm trained %v", got)
	}
	if got := trainedRuns(testenv.Must(study.Seeds(4).Result())); !slices.Equal(got, []int{1, 1, 1, 1, 0, 1}) {
		t.Errorf("adding a seed trained %v", got)
	}
	wantShown(t, study.Seeds(1), "no verdict from one seed")
	wantShown(t, study.Curves(), "frozen", "seconds")

	ranked := testenv.Must(study.Ranked().Result())
	if first, last := ranked.Arms[0], ranked.Arms[4:]; first.Name != result.BestOnValidation().Name || first.Verdict != "" ||
		last[0].Name != "frozen" || last[0].Verdict != metrics.Worse || last[1].Name != "broken" {
		t.Errorf("ranked from %q (%q) to %q (%q) and %q", first.Name, first.Verdict, last[0].Name, last[0].Verdict, last[1].Name)
	}
	wantShown(t, study.Costs(), "frozen", "seconds of a run")

	dir := filepath.Join(t.TempDir(), "new")
	if err := result.Export(dir); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"study.md", "study.csv", "study.tex", "study.svg"} {
		if !strings.Contains(string(testenv.Must(os.ReadFile(filepath.Join(dir, name)))), "less dropout") {
			t.Errorf("%s lacks an arm", name)
		}
	}
}

func TestCostsMarkTheArmsThatNoFasterOneBeatsOnValidationData(t *testing.T) {
	run := []*recnb.Result{{}}
	result := recnb.StudyResult{Metric: metrics.LogLoss(), Arms: []recnb.Arm{
		{Name: "counted", Valid: 0.7, Mean: 0.7, Runs: run}, {Name: "slow", Valid: 0.4, Mean: 0.5, Seconds: 9, Runs: run},
		{Name: "lucky", Valid: 0.6, Mean: 0.1, Seconds: 5, Runs: run}, {Name: "quick", Valid: 0.5, Mean: 0.5, Seconds: 2, Runs: run},
	}}
	points := result.Costs().Points
	testenv.Want(t, len(points) == 4, "every arm is drawn")
	for _, p := range points {
		if best := p.Group == "the best in its time"; best == (p.Label == "lucky") || !(p.X > 0) {
			t.Errorf("%+v", p)
		}
	}
}

// traces counts how often countedLoss is put in a graph.
var traces atomic.Int32

type countedLoss struct{}

func (countedLoss) PerQuery(s blocks.Scores) *graph.Node {
	traces.Add(1)
	return blocks.CrossEntropy{}.PerQuery(s)
}

func TestSeedsShareOneCompiledProgramAndEqualSingleRuns(t *testing.T) {
	model := tiny()
	model.Loss, model.Blocks = countedLoss{}, 0
	traces.Store(0)
	runs := testenv.Must(recnb.Ablate(walkTask(), model).Seeds(3).Result()).Arms[0].Runs
	if traces.Load() != 1 || slices.Equal(runs[0].TestRanks, runs[1].TestRanks) {
		t.Errorf("3 seeds took %d traces; two of them rank alike: %v", traces.Load(), slices.Equal(runs[0].TestRanks, runs[1].TestRanks))
	}
	freshStore(t)
	alone := testenv.Must(recnb.Train(walkTask(), model).Seed(3).Result())
	if last := len(alone.Curve) - 1; alone.Curve[last].Loss != runs[2].Curve[last].Loss {
		t.Error("seed 3 differs in a study and alone")
	}
}

func TestCompareFindsAPlantedDifference(t *testing.T) {
	result := testenv.Must(recnb.Compare(walkTask(), models.NewPopularity(), models.NewMarkov()).Metric(metrics.HR(2)).Result())
	if markov := result.Arms[1]; markov.Verdict != metrics.Better || markov.Spread > 1e-12 || result.BestOnValidation().Name != markov.Name {
		t.Errorf("the Markov chain is %q, with spread %v", markov.Verdict, markov.Spread)
	}
	wantShown(t, result, "HR@2")
}

func TestAStudyRefusesWhatItCannotCompare(t *testing.T) {
	study := recnb.Ablate(walkTask(), tiny())
	testenv.WantError(t, errorOf(study.VaryTask("sampled", func(t recnb.Task) recnb.Task { return t.Negatives(5) })), `"sampled"`, "cannot be compared")
	testenv.WantError(t, errorOf(study.Paper("no such arm")), "no positions")
	testenv.WantError(t, errorOf(study.Seeds(0)), "at least 1 seed")
	testenv.WantError(t, errorOf(recnb.Ablate(walkTask(), models.NewPopularity()).Paper()), "no ablation")
	testenv.WantError(t, errorOf(recnb.Sweep(walkTask(), tiny())), "one or two ranges")
}

func TestTunedPicksByValidation(t *testing.T) {
	onGo(t)
	slow := tiny()
	slow.Rate, slow.Epochs = 0.002, 4
	result := testenv.Must(recnb.Ablate(walkTask(), slow).Paper("no dropout").Tuned().Seeds(2).Result())
	for _, arm := range result.Arms {
		if arm.Tuning != "Rate 0.004" || !slices.Contains(arm.Runs[1].Settings, recnb.Setting{Name: "Rate", Value: "0.004"}) {
			t.Errorf("%s was tuned to %q", arm.Name, arm.Tuning)
		}
	}
}

func TestSweepsDrawEveryPoint(t *testing.T) {
	span := recnb.Over("span", func(m *models.ItemKNN, span int) { m.Span = span }, 1, 3, 9)
	recency := recnb.Over("recency", func(m *models.ItemKNN, recency float64) { m.Recency = recency }, 0, 0.9)
	line := testenv.Must(recnb.Sweep(walkTask(), models.NewItemKNN(), span).Figures())[0].(plots.Lines).Series[0]
	heat := testenv.Must(recnb.Sweep(walkTask(), models.NewItemKNN(), span, recency).Figures())[0].(plots.HeatMap)
	single := models.NewItemKNN()
	single.Span, single.Recency = 9, 0
	want := testenv.Must(recnb.Train(walkTask(), single).Result()).Test["ndcg@10"]
	if !slices.Equal(line.X, []float64{1, 3, 9}) || len(heat.Values) != 3 || math.Abs(heat.Values[2][0]-want) > 1e-12 {
		t.Errorf("the line is over %v; the heat map is %v, and its lower left should be %v", line.X, heat.Values, want)
	}
}

func TestBreakdownsAddUpToTheWhole(t *testing.T) {
	task := recnb.NextItem(datasets.Shop(func(s *datasets.ShopSettings) { s.Shoppers = 300 }))
	study := recnb.Compare(task, models.NewPopularity(), models.NewMarkov()).VaryTask("no views", func(t recnb.Task) recnb.Task { return t.Without("view") })
	arms := testenv.Must(study.Result()).Arms
	if arms[2].SameAs != "" {
		t.Error("hiding views changed nothing")
	}
	for _, grouping := range []recnb.Grouping{recnb.HistoryLength(), recnb.ItemPopularity(), recnb.Field("category"), recnb.Field("age"), recnb.Field("daypart"), recnb.Field("behaviour")} {
		breakdown := testenv.Must(study.By(grouping)())
		cases, sum := 0, 0.0
		for _, group := range breakdown.Groups {
			cases, sum = cases+group.Cases, sum+float64(group.Cases)*group.Scores[1].Mean
		}
		if len(breakdown.Groups) < 2 || cases != 300 || math.Abs(sum/300-arms[1].Mean) > 1e-9 {
			t.Errorf("by %s: %d groups of %d cases, with mean %v, not %v", breakdown.Grouping, len(breakdown.Groups), cases, sum/300, arms[1].Mean)
		}
	}
	run := recnb.Train(task, models.NewMarkov())
	wantShown(t, run.By(recnb.HistoryLength()), "cases)")
	testenv.WantError(t, errorOf(run.By(recnb.Field("shoe size"))), `"shoe size"`, `"category"`)
}

func TestAPanelRunsTheArmsOnEachTask(t *testing.T) {
	study := recnb.Compare(walkTask(), models.NewPopularity(), models.NewMarkov())
	bars := testenv.Must(study.Across("all", walkTask()).And("sampled", walkTask().Negatives(5)).Figures())[0].(plots.Bars)
	if len(bars.Bars) != 4 || bars.Bars[2].Label != "sampled" || bars.Bars[2].Value <= bars.Bars[0].Value || !strings.Contains(bars.Note, "5 uniform") {
		t.Errorf("got %+v", bars)
	}
}

// clumsy is a model with a bug in its plain Go code.
type clumsy struct{ models.Markov }

func (*clumsy) Score(_ ranking.Counts, history []int32, scores []float32) {
	scores[len(history)*1000] = 1
}

func TestAPanicInOneArmLeavesTheOthers(t *testing.T) {
	arms := testenv.Must(recnb.Compare(walkTask().Newest(4), models.NewPopularity(), &clumsy{}, models.NewMarkov()).Result()).Arms
	testenv.WantError(t, arms[1].Err, "index out of range")
	if arms[2].Verdict != metrics.Better || arms[2].Runs[0].Reads != "the newest 4 events" {
		t.Errorf("the last arm is %q and reads %q", arms[2].Verdict, arms[2].Runs[0].Reads)
	}
}
