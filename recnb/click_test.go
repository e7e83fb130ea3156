package recnb_test

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/graphtest"
	"github.com/recnb/recnb/internal/testenv"
	"github.com/recnb/recnb/plots"
	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/click"
	"github.com/recnb/recnb/recnb/metrics"
	"github.com/recnb/recnb/recnb/models"
)

func smallShop() datasets.Source {
	return datasets.Shop(func(s *datasets.ShopSettings) { s.Shoppers, s.Items = 150, 96 })
}

func shopClicks() recnb.Task { return recnb.Click(smallShop()).Fields("item", "category") }

func brief[M click.Network](m M) M {
	m.Slots().Window, m.Slots().Epochs = 5, 2
	return m
}

func TestAClickRunShowsItsMetricsBesidePopularity(t *testing.T) {
	onGo(t)
	run := recnb.Train(shopClicks(), brief(models.NewDIN()))
	result := testenv.Must(run.Result())
	popular := testenv.Must(recnb.Train(shopClicks(), models.NewPopularity()).Result())
	testenv.Want(t, result.Test["auc"] > popular.Test["auc"]+0.05 && result.Popularity["auc"] == popular.Test["auc"], "DIN beats the popularity in its table")
	wantShown(t, run, "GAUC", "log loss", "RelaImpr", "popularity only", "logged impressions")
	wantShown(t, recnb.Table(run), "Popularity only")
	wantShown(t, recnb.Calibration(run), "predicted chance", "perfect")
	wantShown(t, shopClicks(), "training examples", "category")
	wantShown(t, shopClicks().Negatives(2).Example("3"), "history", "candidate, clicked", "candidate, sampled negative")
	for _, grouping := range []recnb.Grouping{recnb.HistoryLength(), recnb.ItemPopularity(), recnb.UnseenPairs(), recnb.Field("budget")} {
		cases := 0
		for _, group := range testenv.Must(run.By(grouping)()).Groups {
			cases += group.Cases
		}
		testenv.Want(t, cases == result.Protocol.TestCases, "a breakdown has every case")
	}
}

func TestAClickStudyJudgesEachMetricInItsOwnDirection(t *testing.T) {
	onGo(t)
	study := recnb.Compare(shopClicks(), models.NewPopularity(), brief(models.NewDIN())).Seeds(3)
	for _, metric := range []metrics.Metric{metrics.PooledAUC(), metrics.LogLoss()} {
		if arm := testenv.Must(study.Metric(metric).Result()).Arms[1]; arm.Verdict != metrics.Better {
			t.Errorf("by %v DIN is %q: %+v", metric, arm.Verdict, arm.Difference)
		}
	}
	for _, group := range testenv.Must(study.By(recnb.HistoryLength())()).Groups {
		testenv.Want(t, math.Abs(group.Scores[1].Mean-group.Scores[0].Mean-group.Differences[1].Mean) < 1e-9, "a group's difference is that of its scores")
	}
	wantShown(t, study.By(recnb.HistoryLength()).Table(), "Difference", "[0.")
	ablation := recnb.Ablate(shopClicks(), brief(models.NewDIN())).VaryTask("no category", func(t recnb.Task) recnb.Task { return t.WithoutFields("category") })
	wantShown(t, ablation.Seeds(2), "no category", "Popularity only", "RelaImpr")
}

func blind(_ *model.Scope, h click.History) *Node {
	return Reshape(ReduceSum(ConvertDType(h.Gaps, h.Items.DType()), 1), -1, 1, 1)
}

func TestContextAndLengthsSayNothingAboutSampledPairs(t *testing.T) {
	onGo(t)
	m := brief(models.NewClick("blind", click.InterestFunc(blind)))
	m.Context = true
	result := testenv.Must(recnb.Train(recnb.Click(smallShop()).Negatives(1).Fields("hour", "gap", "device", "behaviour", "age"), m).Result())
	testenv.Want(t, math.Abs(result.Test["auc"]-0.5) < 1e-3, fmt.Sprint("AUC is 0.5: ", result.Test["auc"]))
}

func TestShuffledLabelsLeaveNothingToLearn(t *testing.T) {
	onGo(t)
	result := testenv.Must(recnb.Train(recnb.Click(smallShop().ShuffleLabels(1)), brief(models.NewFwSeqBlock())).Result())
	testenv.Want(t, math.Abs(result.Test["auc"]-0.5) < 0.05, fmt.Sprint("AUC is 0.5 within noise: ", result.Test["auc"]))
}

func TestTestClicksChangeNeitherTheWeightsNorTheirChoice(t *testing.T) {
	onGo(t)
	histories := walks(150)
	validation := func() metrics.Values {
		task := recnb.Click(datasets.FromHistories("walks", histories)).Split(datasets.LeaveOneOut{})
		return testenv.Must(recnb.Train(task, brief(models.NewDIEN())).Result()).Valid
	}
	before := validation()
	for _, history := range histories {
		history[len(history)-1] = history[0]
	}
	testenv.Want(t, validation()["logloss"] == before["logloss"], "validation is the same to the last bit")
}

func TestAClickModelKeepsItsRunningStatisticsWhenSaved(t *testing.T) {
	onGo(t)
	m := brief(models.NewDIN())
	m.Activation, m.Encoder, m.RareL2 = blocks.Dice{}, models.FieldWise{Reading: blocks.Gate}, 0.01
	run, path := recnb.Train(recnb.Click(smallShop()), m), filepath.Join(t.TempDir(), "din.safetensors")
	testenv.Must(0, run.Save(path))
	want := testenv.Must(testenv.Must(run.Trained()).Scores("7", "3", "4"))
	testenv.Want(t, slices.Equal(testenv.Must(testenv.Must(recnb.Load(path, models.NewDIN())).Scores("7", "3", "4")), want), "a loaded model scores alike")
	wantShown(t, run.Recommend("3", "4"), "Rank")
}

func TestInspectionOfAClickModelLabelsCandidatesAndDrawsPaths(t *testing.T) {
	onGo(t)
	run, truth := recnb.Train(shopClicks(), brief(models.NewDIEN())), testenv.Must(smallShop().Truth())
	item, _ := truth.Log.Items.Index("40")
	attention := testenv.Must(run.Inspect("attention", "3").Candidates("1", "40").Tensors())[0]
	testenv.Want(t, len(attention.Values) == 10 && attention.Labels[0][1] == truth.Log.Title(item), "a row for each candidate, with its title")
	testenv.Want(t, !slices.Equal(attention.Values[:5], attention.Values[5:]), "the rows differ")
	wantShown(t, run.Inspect("evolution", "3").Candidates("1", "40").Path(), truth.Log.Title(item), "principal component")

	user, _ := truth.Log.Users.Index("3")
	_, last := truth.Log.Span(user)
	last -= 2
	for !truth.Log.Label[last] {
		last--
	}
	wantShown(t, run.Inspect("interest", "3").PathBy(truth.Interest), truth.Interest.Values.ID(truth.Interest.Codes[last]))
	testenv.WantError(t, errorOf(run.Inspect("evolution", "3").Candidates("1", "40").Newest(1).Path()), "make no path")
	testenv.WantError(t, errorOf(run.Inspect("attention", "3").Path()), "a vector for each slot")
	testenv.WantError(t, errorOf(run.Inspect("attention", "3").Candidates("nonesuch")), "not in the data")
}

func TestAModelOnTheWrongTaskGetsOneSentence(t *testing.T) {
	testenv.WantError(t, errorOf(recnb.Train(shopClicks(), models.NewSASRec())), "no click model")
	testenv.WantError(t, errorOf(recnb.Train(walkTask(), models.NewDIN())), "recnb.Click")
	testenv.WantError(t, errorOf(walkTask().Threshold(4)), "recnb.Click")
}

func TestTheViewsOfTrianglesAndTopLists(t *testing.T) {
	onGo(t)
	task := shopClicks().TrainOnNewest(5)
	triangles := task.Triangles()
	wantShown(t, triangles.Around("1", 2), "Alder tent", "order 1")
	wantShown(t, triangles.Sharing(), "random triples", "category")
	wantShown(t, triangles.Bloom(0.01), "False triangles")
	rows := testenv.Must(triangles.Selections(3, 0.5).Figures())[0].(plots.Table).Rows
	categories := func(row int) float64 { return testenv.Must(strconv.ParseFloat(rows[row][3].String(), 64)) }
	testenv.Want(t, categories(0) > categories(1), "DPP reaches more categories than the most relevant triangles do")
	testenv.WantError(t, errorOf(shopClicks().Triangles().Sharing()), "TrainOnNewest")
	wantShown(t, recnb.TopLists(recnb.Train(task, brief(models.NewTGIN())), recnb.Train(task, models.NewPopularity())), "TGIN", "Novelty")
}

func TestAUserWithoutTrainingEventsGetsFiniteScoresFromGraphModels(t *testing.T) {
	onGo(t)
	task := recnb.Click(smallShop()).Fields("item", "user").Split(datasets.ByTime{Test: 0.3})
	wantShown(t, task, "user without training events")
	for _, m := range []recnb.Model{brief(models.NewTGIN()), brief(models.NewDGENN())} {
		run := recnb.Train(task, m)
		testenv.Want(t, len(testenv.Must(run.By(recnb.Lateness())()).Groups) == 4, "the test cases fall into four stretches of time")
		graphtest.Finite(t, m.Name(), testenv.Must(testenv.Must(run.Trained()).Scores("", "3")))
	}
}

func TestEachInspectedTensorKeepsItsUserWhenOneHasNoHistory(t *testing.T) {
	onGo(t)
	var rows strings.Builder
	rows.WriteString("user,item,time\nnewcomer,1,1700000000\n")
	for i := range 600 {
		fmt.Fprintf(&rows, "u%d,%d,%d\n", i/20, (i/20*7+i%20)%50, 1700000000+i*3600)
	}
	run := recnb.Train(recnb.Click(datasets.File(writeFile(t, "clicks.csv", rows.String()))), brief(models.NewDIN()))
	all := testenv.Must(run.Inspect("attention", "newcomer", "u3").PerUser())
	if len(all) != 1 || all[0].User != "u3" {
		t.Errorf("got %+v, want the tensor of u3 alone", all)
	}
}
