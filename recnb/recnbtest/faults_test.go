package recnbtest_test

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/gomlx/compute/dtypes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/internal/testenv"
	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/click"
	"github.com/recnb/recnb/recnb/models"
	"github.com/recnb/recnb/recnb/ranking"
	"github.com/recnb/recnb/recnb/recnbtest"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func ExampleCheck() {
	report, err := recnbtest.Check(models.NewMarkov())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(report.Outcomes), "checks; failures:", report.Err())
	// Output: 9 checks; failures: <nil>
}

// faultyNetwork is a small attention model with the fault that the named check should find.
type faultyNetwork struct {
	models.SASRec
	Fault string
}

func (m *faultyNetwork) Encode(scope *model.Scope, in ranking.Input) *Node {
	x := blocks.Table{Width: m.Width, Deviation: 0.1}.Embed(scope.In("inputs"), in.Items)
	visible := blocks.Causal(blocks.SameHistory(in.Segments))
	switch m.Fault {
	case "padding":
		visible = Or(visible, BroadcastToDims(InsertAxes(Not(in.Present()), 1), visible.Shape().Dimensions...))
	case "causality":
		visible = blocks.SameHistory(in.Segments)
	case "batch independence":
		x = Sub(x, ReduceAndKeep(x, ReduceMax, 0, 1))
	case "finite gradients": // the root of 0 has no gradient, and padding is 0
		x = Add(x, Sqrt(ReduceAndKeep(Square(blocks.Linear(scope.In("length"), x, 2)), ReduceSum, 2)))
	}
	return in.Pick(Add(x, blocks.SelfAttention{Heads: 1}.Apply(scope.In("attention"), x, visible)))
}

// faultyCounter is a Markov chain with the fault that the named check should find.
type faultyCounter struct {
	models.Markov
	Fault string
	Drift float32
}

func (m *faultyCounter) Adapt(ranking.Stats) {
	if m.Fault == "save and load" {
		m.Drift++ // it changes a setting that is not Auto, so loading changes it again
	}
}

func (m *faultyCounter) Count(train ranking.Histories) ranking.Counts {
	counts := m.Markov.Count(train)
	if m.Fault == "repeatability" {
		counts.Prior[1] = rand.Float32()
	}
	return counts
}

func (m *faultyCounter) Score(counts ranking.Counts, history []int32, scores []float32) {
	if m.Fault != "floor on planted data" {
		m.Markov.Score(counts, history, scores)
	}
	scores[1] += m.Drift
	switch {
	case m.Fault == "short histories" && len(history) == 0:
		scores[1] = float32(math.NaN())
	case m.Fault == "ceiling on noise" && len(history) == 11: // a test case: the answer lies just past the view
		if answer := unsafe.Slice(&history[0], 12)[11]; answer > 0 && int(answer) < len(scores) {
			scores[answer] = 1000
		}
	}
}

func failedChecks(model recnb.Model) (failed []string) {
	for _, outcome := range testenv.Must(recnbtest.Check(model)).Outcomes {
		if outcome.Err != nil {
			failed = append(failed, outcome.Check)
		}
	}
	return failed
}

func TestEachCheckFindsItsSeededFault(t *testing.T) {
	t.Setenv("GOMLX_BACKEND", "go")
	network := func(fault string) recnb.Model {
		m := &faultyNetwork{*models.NewSASRec(), fault}
		m.Width, m.Window, m.Epochs, m.Rate = 16, 16, 6, 0.03
		return m
	}
	counter := func(fault string) recnb.Model { return &faultyCounter{Fault: fault} }
	for _, sound := range []recnb.Model{network(""), counter("")} {
		if failed := failedChecks(sound); failed != nil {
			t.Errorf("without a fault, %s fails %q", sound.Name(), failed)
		}
	}
	for check, build := range map[string]func(string) recnb.Model{
		"padding": network, "batch independence": network, "causality": network, "finite gradients": network,
		"short histories": counter, "repeatability": counter, "save and load": counter,
		"floor on planted data": counter, "ceiling on noise": counter,
	} {
		if failed := failedChecks(build(check)); !slices.Contains(failed, check) {
			t.Errorf("the fault for %q fails only %q", check, failed)
		}
	}
}

// faultyClicks is a small pooling model with the fault that the named check should find.
type faultyClicks struct {
	models.ClickFrame
	Fault string
}

func (*faultyClicks) Name() string { return "faulty" }

func (m *faultyClicks) Cross(_ *model.Scope, in click.Input) *Node {
	feature := ConvertDType(InsertAxes(in.Real, 2), dtypes.Float32)
	switch m.Fault {
	case "padding":
		return click.ForEach(Reshape(ReduceMean(ConvertDType(in.Gaps, dtypes.Float32), 1), -1, 1, 1), feature.Shape().Dim(1))
	case "ceiling on noise": // a click comes first in its row
		return Iota(feature.Graph(), feature.Shape(), 1)
	}
	return feature
}

func (m *faultyClicks) Summarise(scope *model.Scope, h click.History) *Node {
	mean := models.PoolingInterest{}.Summarise(scope, h)
	switch m.Fault {
	case "batch independence":
		return Sub(mean, ReduceAndKeep(mean, ReduceMax, 0))
	case "short histories":
		if !scope.IsTraining(mean.Graph()) {
			return Div(mean, ConvertDType(Reshape(SliceAxis(h.Present, 1, AxisElem(-1)), -1, 1, 1), mean.DType()))
		}
	case "floor on planted data":
		return ZerosLike(mean)
	}
	return mean
}

func TestChecksOfClickModelsFindTheirSeededFaults(t *testing.T) {
	t.Setenv("GOMLX_BACKEND", "go")
	for _, check := range []string{"", "padding", "batch independence", "short histories", "floor on planted data", "ceiling on noise"} {
		failed := failedChecks(&faultyClicks{models.NewPooling().ClickFrame, check})
		if check == "" && failed != nil || check != "" && !slices.Contains(failed, check) {
			t.Errorf("the fault for %q fails %q", check, failed)
		}
	}
}
