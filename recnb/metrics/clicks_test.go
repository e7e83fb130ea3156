package metrics_test

import (
	"math"
	"slices"
	"testing"

	"github.com/recnb/recnb/internal/testenv"
	"github.com/recnb/recnb/recnb/metrics"
)

func TestGAUCWeighsUsersAndIgnoresTheirOffsets(t *testing.T) {
	a := metrics.Answers{Users: []int32{1, 1, 2, 2, 2, 2, 3}, Logits: []float32{1, 0, 0, 1, 2, 3, 5},
		Clicked: []bool{true, false, true, false, false, true, false}}
	values := testenv.Must(metrics.OfClicks(a))
	testenv.Want(t, math.Abs(values["gauc"]-2.0/3) < 1e-12 && values[metrics.SkippedUsers] == 1, "GAUC is 2/3, without the user of one class")
	a.Logits[0], a.Logits[1] = 11, 10
	shifted := testenv.Must(metrics.OfClicks(a))
	testenv.Want(t, shifted["gauc"] == values["gauc"] && shifted["auc"] != values["auc"], "a user's offset changes AUC alone")

	pairs := metrics.Answers{Users: []int32{1, 1, 2, 2, 3, 3, 4, 4}, Logits: []float32{1, 0, 9, 8, 2, 3, -1, -2}, Clicked: slices.Repeat([]bool{true, false}, 4)}
	testenv.Want(t, testenv.Must(metrics.GAUC().Of(pairs)) == 0.75, "GAUC of pairs is the share in the right order")
	_, err := metrics.GAUC().Of(pairs.Pick([]int{0, 3}))
	testenv.WantError(t, err, "both a click and a non-click")
}

func TestConstantScoresAreChanceInAnyOrder(t *testing.T) {
	for _, clicked := range [][]bool{{true, true, false}, {false, true, true}, {true, false, true}} {
		values := testenv.Must(metrics.OfClicks(metrics.Answers{Users: make([]int32, 3), Logits: make([]float32, 3), Clicked: clicked}))
		testenv.Want(t, values["auc"] == 0.5 && values["gauc"] == 0.5 && math.Abs(values["logloss"]-math.Ln2) < 1e-12, "AUC is 0.5 and log loss ln 2")
	}
}

func TestRelaImprMatchesDINsTable(t *testing.T) {
	testenv.Want(t, math.Abs(testenv.Must(metrics.RelaImpr(0.8818, 0.8624))-5.35) < 0.005, "RelaImpr is 5.35%")
	_, err := metrics.RelaImpr(0.8, 0.5)
	testenv.WantError(t, err, "above 0.5")
}

func TestCalibrationKeepsEqualPredictionsTogether(t *testing.T) {
	predicted, observed := metrics.Calibration(metrics.Answers{Logits: []float32{0, 99, 0, 0, 0}, Clicked: []bool{true, true, false, false, false}}, 3)
	testenv.Want(t, slices.Equal(predicted, []float64{0.5, 1}) && slices.Equal(observed, []float64{0.25, 1}), "two bins remain")
}
