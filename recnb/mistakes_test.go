package recnb_test

import (
	"regexp"
	"strings"
	"testing"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/testenv"
	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/click"
	"github.com/recnb/recnb/recnb/models"
	"github.com/recnb/recnb/recnb/ranking"
	"github.com/recnb/recnb/recnb/recnbtest"
)

// mistaken is an interest that fails in the named call.
type mistaken struct{ Call string }

func (m mistaken) Summarise(scope *model.Scope, h click.History) *Node {
	wide := blocks.Linear(scope.In("wide"), h.Items, 7)
	switch m.Call {
	case "graph.Add":
		return Add(h.Items, wide)
	case "graph.Mul":
		return Mul(h.Items, ReduceSum(h.Items, 1))
	case "graph.MatMul":
		return MatMul(h.Items, wide)
	case "graph.Einsum":
		return Einsum("bld,bkd->blk", h.Items, wide)
	case "graph.Concatenate":
		return Concatenate([]*Node{h.Items, wide}, 1)
	case "graph.Reshape":
		return Reshape(h.Items, 3, 5, 7)
	case "blocks.Masked":
		return blocks.Masked(h.Items, InsertAxes(h.Present, 0))
	case "blocks.Weighted":
		return blocks.Weighted(h.Items, wide)
	case "blocks.Linear":
		return blocks.Linear(scope.At("wide"), wide, 7)
	}
	return blocks.Mean(h.Items, h.Present)
}

type unpicked struct{ models.SASRec }

func (m *unpicked) Encode(scope *model.Scope, in ranking.Input) *Node {
	return Tanh(blocks.Table{Width: m.Width}.Embed(scope, in.Items))
}

type summedLoss struct{}

func (summedLoss) PerQuery(s blocks.Scores) *Node { return ReduceAllSum(s.Negative) }

func TestAShapeMistakeNamesItsBlockBothShapesAndItsLine(t *testing.T) {
	shape := regexp.MustCompile(`\[\d+[, ][\d, ]*(any width)?\]`)
	wantBrief := func(t *testing.T, err error, shapes int, words ...string) {
		t.Helper()
		testenv.WantError(t, err, append(words, "mistakes_test.go:")...)
		if message := err.Error(); strings.Count(message, "\n") > 4 || len(shape.FindAllString(message, -1)) < shapes {
			t.Errorf("too long, or without %d shapes:\n%s", shapes, message)
		}
	}
	task := recnb.Click(datasets.FromHistories("walks", walks(60)))
	for _, on := range []string{"xla", "go"} {
		t.Setenv("GOMLX_BACKEND", on)
		for _, call := range strings.Fields("graph.Add graph.Mul graph.MatMul graph.Einsum graph.Concatenate graph.Reshape blocks.Masked blocks.Weighted blocks.Linear") {
			err := errorOf(recnb.Train(task, models.NewClick("Mine", mistaken{call})))
			wantBrief(t, err, 2, "Mine: ", "in "+call+", called by recnb_test.mistaken.Summarise", "return "+strings.TrimPrefix(call, "graph.")+"(")
		}
	}

	returned := models.NewClick("Mine", mistaken{})
	wantBrief(t, errorOf(recnb.Train(task, returned)), 2, "Summarise returned", "mistaken.Summarise", "return blocks.Mean(")
	wantBrief(t, errorOf(recnbtest.Table(returned)), 2, "Summarise returned")
	wantBrief(t, errorOf(recnb.Train(walkTask(), &unpicked{*tiny()})), 1, "in.Pick", "unpicked.Encode", "return Tanh(")
	summed := tiny()
	summed.Loss = summedLoss{}
	wantBrief(t, errorOf(recnb.Train(walkTask(), summed)), 0, "summedLoss.PerQuery")
}

func TestOneCallShowsTheChecksAsATable(t *testing.T) {
	wantShown(t, recnbtest.Table(models.NewMarkov()), "Checks of", "ceiling on noise passed")
}

func TestAnUnknownFieldAndAnEmptySplitGetOneSentence(t *testing.T) {
	pairs := datasets.FromHistories("pairs", [][]string{{"a", "b"}})
	for want, task := range map[string]recnb.Task{
		`no field "colour"; it has ["item" "user"]`: recnb.Click(datasets.FromHistories("walks", walks(60))).Fields("colour"),
		"is empty; a user needs at least 3 events":  recnb.Click(pairs),
	} {
		err := errorOf(recnb.Train(task, models.NewDIN()))
		testenv.WantError(t, err, want)
		testenv.Want(t, !strings.Contains(err.Error(), "\n"), "one line")
	}
}
