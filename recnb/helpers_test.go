package recnb_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/testenv"
	"github.com/recnb/recnb/plots"
	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/models"
)

// childVariable makes the test binary a program that trains childRun, or with "several" severalRuns,
// for tests of several processes.
const childVariable = "RECNB_TEST_CHILD"

func TestMain(m *testing.M) {
	switch os.Getenv(childVariable) {
	case "":
		testenv.Main(m)
	case "several":
		for _, run := range severalRuns() {
			testenv.Must(run.Result())
		}
	default:
		result := testenv.Must(childRun().Result())
		fmt.Println(result.Cached, result.Key)
	}
}

// walks returns histories that mostly step from an item to the next, round a cycle of 60.
func walks(users int) [][]string {
	random, histories := rand.New(rand.NewPCG(1, 2)), make([][]string, users)
	for user := range histories {
		item := random.IntN(60)
		for range 5 + user%8 {
			histories[user] = append(histories[user], strconv.Itoa(item+1))
			item = (item + 1 + random.IntN(5)/4) % 60
		}
	}
	return histories
}

func walkTask() recnb.Task { return recnb.NextItem(datasets.FromHistories("walks", walks(150))) }

// tiny is a SASRec that compiles and trains in about a second.
func tiny() *models.SASRec {
	m := models.NewSASRec()
	m.Width, m.Blocks, m.Window, m.Batch, m.Dropout = 16, 1, 8, 256, 0.1
	m.Epochs, m.CheckEvery, m.Rate, m.Negatives.Count = 12, 4, 0.02, 20
	return m
}

// onGo runs a test on the go back end, which compiles at once. It is for tests of what surrounds the training.
func onGo(t *testing.T) { t.Setenv("GOMLX_BACKEND", "go") }

func freshStore(t *testing.T) { t.Setenv("RECNB_STORE", t.TempDir()) }

func writeFile(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// savedBytes is the run's model file: its settings, ids and weights.
func savedBytes(t *testing.T, run recnb.Run) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), "model.safetensors")
	if err := run.Save(path); err != nil {
		t.Fatal(err)
	}
	return testenv.Must(os.ReadFile(path))
}

// shown renders a view, tables as text and charts as SVG.
func shown(view plots.View) string {
	var all strings.Builder
	for _, figure := range testenv.Must(view.Figures()) {
		format := plots.SVG
		switch figure.(type) {
		case plots.Table, plots.Note, plots.Code:
			format = plots.Plain
		}
		all.Write(testenv.Must(plots.Render(figure, format)))
	}
	return all.String()
}

func wantShown(t *testing.T, view plots.View, words ...string) {
	t.Helper()
	text := strings.Join(strings.Fields(shown(view)), " ")
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q is not shown in:\n%.1500s", word, text)
		}
	}
}

func errorOf(view plots.View) error {
	_, err := view.Figures()
	return err
}
