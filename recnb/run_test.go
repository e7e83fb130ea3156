package recnb_test

import (
	"bytes"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/floats"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/store"
	"github.com/recnb/recnb/internal/testenv"
	"github.com/recnb/recnb/plots"
	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/metrics"
	"github.com/recnb/recnb/recnb/models"
)

func TestSASRecLearnsOnXLAAndIsThenFoundInTheStore(t *testing.T) {
	freshStore(t)
	first := testenv.Must(recnb.Train(walkTask(), tiny()).Result())
	if first.Cached || !strings.HasPrefix(first.Backend, "xla") || first.Test["hr@5"] < 0.9 {
		t.Errorf("cached %v, on %s, HR@5 %v", first.Cached, first.Backend, first.Test["hr@5"])
	}
	again := testenv.Must(recnb.Train(walkTask(), tiny()).Result())
	if first.Cached = true; !reflect.DeepEqual(first, again) {
		t.Errorf("the stored result differs:\n%+v\n%+v", first, again)
	}
	sampled := testenv.Must(recnb.Train(walkTask().Negatives(5).RemoveSeen(false), tiny()).Result())
	if !sampled.Cached || slices.Max(sampled.TestRanks) > 6 {
		t.Errorf("under another protocol: cached %v, worst rank %d", sampled.Cached, slices.Max(sampled.TestRanks))
	}
	wantShown(t, first, "xla", "CrossEntropy, 20 sampled", "leave-one-out", "validation NDCG@10")
}

func TestWhatChangesARunTrainsItAgain(t *testing.T) {
	onGo(t)
	freshStore(t)
	model := tiny()
	model.Epochs = 1
	base := recnb.Train(walkTask(), model)
	keys := []string{testenv.Must(base.Result()).Key}
	model.Dropout = 0.3
	for _, run := range []recnb.Run{recnb.Train(walkTask(), model), base.Seed(2), recnb.Train(walkTask().Newest(3), model)} {
		result := testenv.Must(run.Result())
		if result.Cached || slices.Contains(keys, result.Key) {
			t.Errorf("run %d was taken from the store", len(keys))
		}
		keys = append(keys, result.Key)
	}
	if !testenv.Must(base.Result()).Cached {
		t.Error("changing the model after Train changed the run")
	}
	if older := testenv.Must(recnb.Stored(keys[0], models.NewSASRec())); len(older.Items()) != 60 {
		t.Errorf("the older run knows %d items", len(older.Items()))
	}
	t.Setenv("RECNB_EFFORT", "smoke")
	if smoke := testenv.Must(base.Result()); smoke.Cached || !strings.Contains(smoke.Protocol.String(), "SMOKE") {
		t.Errorf("at smoke effort: cached %v, protocol %v", smoke.Cached, smoke.Protocol)
	}
}

func TestARewrittenFileIsReadAgain(t *testing.T) {
	path := writeFile(t, "log.txt", "1 a b c d\n2 a c b d\n")
	before := testenv.Must(os.Stat(path)).ModTime()
	run := recnb.Train(recnb.NextItem(datasets.File(path)), models.NewPopularity())
	best := func() string { return testenv.Must(run.Recommend().Items())[0].ID }
	first := best()
	if os.WriteFile(path, []byte("1 z b c d\n2 z c b d\n"), 0o600) != nil || os.Chtimes(path, before, before) != nil {
		t.Fatal("cannot rewrite the file")
	}
	if second := best(); first != "a" || second != "z" {
		t.Errorf("the best item was %s and is %s", first, second)
	}
}

func TestEarlyStoppingKeepsTheBestWeights(t *testing.T) {
	onGo(t)
	for _, anneal := range []bool{false, true} {
		model := tiny()
		model.Epochs, model.CheckEvery, model.Patience, model.Anneal = 500, 1, 3, anneal
		result := testenv.Must(recnb.Train(walkTask(), model).Result())
		best := slices.MaxFunc(result.Curve, func(a, b metrics.Check) int { return int(1e9 * (a.Valid["ndcg@10"] - b.Valid["ndcg@10"])) })
		if len(result.Curve) > 100 || result.BestEpoch != best.Epoch || math.Abs(result.Valid["ndcg@10"]-best.Valid["ndcg@10"]) > 1e-12 {
			t.Errorf("%d epochs; kept epoch %d with %v, but the best was %+v", len(result.Curve), result.BestEpoch, result.Valid["ndcg@10"], best)
		}
		if !anneal && len(result.Curve) != best.Epoch+3 {
			t.Errorf("stopped after epoch %d, with the best at %d", len(result.Curve), best.Epoch)
		}
	}
}

// logOfScore is NaN once a target's score is below 0.
type logOfScore struct{}

func (logOfScore) PerQuery(s blocks.Scores) *graph.Node { return graph.Log(s.Positive) }

func TestANaNLossNamesTheStepAndStoresNothing(t *testing.T) {
	freshStore(t)
	model := tiny()
	model.Loss, model.Blocks = logOfScore{}, 0
	testenv.WantError(t, errorOf(recnb.Train(walkTask(), model)), "NaN", "step 1")
	results := testenv.Must(store.Default())
	for _, entry := range testenv.Must(results.List()) {
		if entry.Step.Kind == "run" || entry.Step.Kind == "scores" {
			t.Errorf("%s was stored", entry.Step.Name)
		}
	}
	if len(checkpoints()) > 0 {
		t.Error("a checkpoint is left")
	}
}

func checkpoints() []string {
	return testenv.Must(filepath.Glob(filepath.Join(os.Getenv("RECNB_STORE"), "recnb-work", "*", "checkpoint")))
}

func childRun() recnb.Run {
	model := tiny()
	model.Epochs = 150
	return recnb.Train(walkTask(), model)
}

func startChild(t *testing.T, output *bytes.Buffer, environment ...string) *exec.Cmd {
	child := exec.CommandContext(t.Context(), os.Args[0])
	child.Env, child.Stdout = slices.Concat(os.Environ(), environment, []string{childVariable + "=1"}), output
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	return child
}

func TestProcessesAgreeShareOneRunAndResumeAfterAKill(t *testing.T) {
	freshStore(t)
	var outputs [2]bytes.Buffer
	for _, child := range []*exec.Cmd{startChild(t, &outputs[0]), startChild(t, &outputs[1])} {
		if err := child.Wait(); err != nil {
			t.Fatal(err)
		}
	}
	if both := outputs[0].String() + outputs[1].String(); strings.Count(both, "false") != 1 || strings.Count(both, "true") != 1 {
		t.Errorf("exactly one of two processes should train; they said %q", both)
	}
	whole, wholeResult := savedBytes(t, childRun()), testenv.Must(childRun().Result())

	freshStore(t)
	child := startChild(t, &outputs[0], "GOMAXPROCS=1")
	for waited := 0; len(checkpoints()) == 0; waited++ {
		if time.Sleep(time.Millisecond); waited > 120_000 {
			t.Fatal("no checkpoint appeared")
		}
	}
	if child.Process.Kill() != nil || child.Wait() == nil {
		t.Fatal("the run ended before the kill")
	}
	saved := testenv.Must(os.ReadFile(checkpoints()[0]))
	resumed := testenv.Must(childRun().Result())
	if resumed.Cached || !bytes.Equal(whole, savedBytes(t, childRun())) || !reflect.DeepEqual(resumed.Test, wholeResult.Test) {
		t.Error("the resumed run differs from the uninterrupted one")
	}
	if seconds := strconv.FormatFloat(resumed.Curve[0].Seconds, 'f', -1, 64); !bytes.Contains(saved, []byte(seconds)) {
		t.Error("the first epoch was trained again")
	}
}

func TestASavedModelLoadsWithoutDataOrStore(t *testing.T) {
	onGo(t)
	model := tiny()
	model.Loss, model.Tied = blocks.BPRMax{Penalty: 0.25}, false
	run, path := recnb.Train(walkTask(), model), filepath.Join(t.TempDir(), "walks.safetensors")
	if err := run.Save(path); err != nil {
		t.Fatal(err)
	}
	want := testenv.Must(run.Recommend("10", "11").Items())
	freshStore(t)
	loaded := testenv.Must(recnb.Load(path, models.NewSASRec()))
	if got := testenv.Must(loaded.Recommend("10", "11").Items()); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	testenv.WantError(t, errorOf(loaded.Recommend("10", "eleven")), `"eleven"`)
	_, err := recnb.Load(path, models.NewPopularity())
	testenv.WantError(t, err, "holds a SASRec")
	file := string(testenv.Must(os.ReadFile(path)))
	for _, damaged := range []string{"", "user,item\n1,2\n", file[:100], file[:len(file)-1]} {
		_, err := recnb.Load(writeFile(t, "damaged", damaged), models.NewSASRec())
		testenv.WantError(t, err, "damaged")
	}
	_, err = recnb.Load(writeFile(t, "newer", strings.Replace(file, `\"format\":1`, `\"format\":9`, 1)), models.NewSASRec())
	testenv.WantError(t, err, "format 9")
}

func TestInspectLabelsAttentionWithTitles(t *testing.T) {
	onGo(t)
	model := tiny()
	model.Epochs, model.Blocks, model.Heads = 1, 2, 2
	shop := datasets.Shop(func(s *datasets.ShopSettings) { s.Shoppers = 100 })
	run, log := recnb.Train(recnb.NextItem(shop), model), testenv.Must(shop.Load())
	tensors := testenv.Must(run.Inspect("attention", "42").Tensors())
	if len(tensors) != 2 || tensors[1].Place != "block 2/attention" || len(tensors[0].Labels[0]) != 2 {
		t.Fatalf("got %+v", tensors)
	}
	titles := tensors[0].Labels[1]
	for i, row := range slices.Collect(slices.Chunk(tensors[0].Values, len(titles))) {
		if query := i % len(titles); math.Abs(floats.Sum(row[:query+1])-1) > 1e-5 || !slices.Contains(log.Titles, titles[query]) {
			t.Errorf("%q attends %v", titles[query], row)
		}
	}
	wantShown(t, run.Inspect("attention", "42"), titles[0], "head 2")
	if mean := testenv.Must(run.Inspect("attention").Newest(3).Tensors())[0]; !slices.Equal(mean.Labels[1], []string{"-3", "-2", "-1"}) || mean.Values[1] != 0 {
		t.Errorf("the mean by position is %+v", mean)
	}
	categories, _ := log.ItemFields.Get("category")
	byField := testenv.Must(run.Inspect("attention").By("category", categories.Values.IDs()[1:3]...).Tensors())[0]
	if own := byField.Values[0]; len(byField.Values) != 8 || !(own > 0.5 && own < 2) {
		t.Errorf("by category, a barely trained model should be near 1: %v", byField.Values)
	}
	if second := testenv.Must(run.Inspect("attention", "42").In("block 2").Tensors()); !reflect.DeepEqual(second, tensors[1:]) {
		t.Errorf("block 2 alone is %+v", second)
	}
	testenv.WantError(t, errorOf(run.Inspect("attention").In("block 3")), "block 1/attention")
	testenv.WantError(t, errorOf(run.Inspect("gates", "42")), `"gates"`, `"attention"`)
	testenv.WantError(t, errorOf(run.Inspect("attention", "nobody")), `"nobody"`)
	testenv.WantError(t, errorOf(run.Inspect("attention").By("genre", "Horror")), `"genre"`, `"category"`)
}

func TestSourceShowsTheRealCode(t *testing.T) {
	wantShown(t, recnb.Source((*models.SASRec).Encode), "func (m *SASRec) Encode", "blocks.Causal")
}

func TestBatchesAreDrawnStepByStep(t *testing.T) {
	task := recnb.NextItem(datasets.FromHistories("toy", [][]string{{"a", "b", "c", "x", "x"}, {"d", "e", "x", "x"}, {"f", "g", "x", "x"}}))
	model := models.PaperGRU4Rec()
	model.Lanes = 2
	wantShown(t, recnb.Batches(task, model, 5), "1 ▸ a → b b → c", "2 ▸ d → e ▸ f → g")
	testenv.WantError(t, errorOf(recnb.Batches(task, models.PaperGRU4Rec(), 1)), "too large")
}

func TestTransitionsPeakAtTheNextItem(t *testing.T) {
	heat := testenv.Must(recnb.Train(walkTask(), models.NewMarkov()).Transitions("7", "8", "30").Figures())[0].(plots.HeatMap)
	if floats.MaxIdx(heat.Values[0]) != 1 || heat.Values[0][1] < 3 || heat.Values[1][0] > 0 {
		t.Errorf("got %v", heat.Values)
	}
}
