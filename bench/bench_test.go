package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/recnb/recnb/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// rising is a trial that is validated every 10 seconds.
func rising(scores ...float64) (t trial) {
	for i, score := range scores {
		t.Curve = append(t.Curve, point{float64(10 * (i + 1)), score})
	}
	return t
}

func TestARowComparesTheMedianSeedWithTheMedianPeersFirstBest(t *testing.T) {
	peers := []trial{rising(0.9), rising(0.1, 0.2, 0.1, 0.2, 0.2, 0.3, 0.3, 0.2), rising(0.1)}
	quick, slow, never := rising(0.3), rising(0.2, 0.4), rising(0.2)
	for want, own := range map[string][]trial{
		"| 0.3000 | 60.0 s | 20.0 s | 3.0 | 0.3000 |": {never, quick, slow},
		"| 0.3000 | 60.0 s | never | - | 0.2000 |":    {never, quick, never},
	} {
		if row := raceRow(comparison{}, peers, own, own); !strings.Contains(row, want) {
			t.Errorf("%s lacks %s", row, want)
		}
	}
}

func TestMeasureReadsTheCurveAndTheMemory(t *testing.T) {
	got, err := measure(exec.Command("echo", `{"curve": [{"seconds": 2, "quality": 0.5}]}`))
	if err != nil || got.best() != 0.5 || got.reaches(0.5) != 2 || got.PeakMB <= 0 {
		t.Errorf("got %+v, %v", got, err)
	}
	_, err = measure(exec.Command("echo", "{}"))
	testenv.WantError(t, err, "neither a curve nor a pace")
}

func exported[T any](t *testing.T, export func(workload) (json.RawMessage, error), histories string) (data T) {
	path := filepath.Join(t.TempDir(), "histories.txt")
	testenv.Must(0, os.WriteFile(path, []byte(histories), 0o644))
	testenv.Must(0, json.Unmarshal(testenv.Must(export(workload{Data: path})), &data))
	return data
}

func TestThePeersSeeNoTestEvent(t *testing.T) {
	if got, want := exported[[]history](t, exportHistories, "1 4 3 2 1\n2 1 2\n"), []history{{[]int32{4, 3}, 2}, {[]int32{1, 2}, 0}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
	got := exported[clickData](t, exportExamples, "1 1 2 5 6\n2 5 6 3 4\n3 3 4 1 2\n")
	testenv.Want(t, slices.Equal(got.Clicks, []int32{1, 2, 5, 6, 3, 4}), "the histories end before the validation clicks")
	testenv.Want(t, slices.Equal(got.Train.Item[:4], []int32{1, 0, 2, 0}) && slices.Equal(got.Train.End[:4], []int32{0, 0, 1, 1}),
		"a training click has the clicks before it, and a negative to draw")
	testenv.Want(t, got.Valid.Item[2] == 3 && got.Valid.Label[2] == 1 && got.Valid.Start[2] == 2 && got.Valid.End[2] == 4, "the second user's case")
}

func TestEveryComparisonNamesRealSettings(t *testing.T) {
	for _, c := range slices.Concat(rankingComparisons(), clickComparisons(), stepComparisons(), passComparisons()) {
		c.Data = "shop-30"
		if _, err := c.run(); err != nil || !json.Valid([]byte(c.peerSettings)) {
			t.Errorf("%s beside %s: %v, %s", c.Model, c.peer.name, err, c.peerSettings)
		}
	}
	testenv.WantError(t, options{runs: 1, peerRuns: 1, share: 1, data: []string{"ml-100k", "typo"}}.check(), "typo", "beauty")
}
