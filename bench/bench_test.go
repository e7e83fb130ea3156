package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/recnb/recnb/datasets"
)

// rising is a trial that is validated every 10 seconds.
func rising(ndcgs ...float64) (t trial) {
	for i, ndcg := range ndcgs {
		p := point{Seconds: float64(10 * (i + 1))}
		p.Valid.NDCG = ndcg
		t.Curve = append(t.Curve, p)
	}
	return t
}

func TestARowComparesTheMedianSeedWithThePeersFirstBest(t *testing.T) {
	peer := rising(0.1, 0.2, 0.1, 0.2, 0.2, 0.3, 0.3, 0.2)
	quick, slow, never := rising(0.3), rising(0.2, 0.4), rising(0.2)
	for want, own := range map[string][]trial{
		"| 0.3000 | 60.0 s | 20.0 s | 3.0 times | 0.3000 |": {never, quick, slow},
		"| 0.3000 | 60.0 s | never | - | 0.2000 |":          {never, quick, never},
	} {
		if row := trainingRow(comparison{}, peer, own); !strings.Contains(row, want) {
			t.Errorf("%s lacks %s", row, want)
		}
	}
}

func TestMeasureReadsTheCurveAndTheMemory(t *testing.T) {
	got, err := measure(exec.Command("echo", `{"curve": [{"seconds": 2, "valid": {"ndcg@10": 0.5, "hr@10": 0.9}}]}`))
	if err != nil || got.best() != 0.5 || got.reaches(0.5) != 2 || got.PeakMB <= 0 {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := measure(exec.Command("echo", "{}")); err == nil {
		t.Error("a result without a curve was accepted")
	}
}

func TestThePeerSeesNoTestEvent(t *testing.T) {
	t.Setenv("RECNB_STORE", t.TempDir())
	path := filepath.Join(t.TempDir(), "histories.txt")
	if err := os.WriteFile(path, []byte("1 4 3 2 1\n2 1 2\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	events, err := datasets.Open(path).Load()
	if err != nil {
		t.Fatal(err)
	}
	want := []history{{[]int32{4, 3}, 2}, {[]int32{1, 2}, 0}}
	if got, err := histories(events); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestEveryComparisonCanBeChosen(t *testing.T) {
	for _, c := range comparisons {
		if got, err := choose(c.model, []string{c.data}); err != nil || len(got) != 1 || !json.Valid([]byte(c.settings)) {
			t.Errorf("%v: got %v, %v", c, got, err)
		}
	}
	if _, err := choose("", []string{"ml-100k", "typo"}); err == nil {
		t.Error("an unknown data set was accepted")
	}
}
