package metrics

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"
)

// AUC is the chance that a positive outscores a negative. A tie counts as half.
func AUC(scores []float64, positive []bool) (float64, error) {
	switch {
	case len(scores) != len(positive):
		return 0, fmt.Errorf("%d scores for %d labels", len(scores), len(positive))
	case slices.ContainsFunc(scores, math.IsNaN):
		return 0, errors.New("a score is NaN")
	case !slices.Contains(positive, true) || !slices.Contains(positive, false):
		return 0, errors.New("AUC needs labels of both classes; sample negatives for a log of positives only")
	}
	scores, positive = slices.Clone(scores), slices.Clone(positive)
	stat.SortWeightedLabeled(scores, positive, nil)
	truePositives, falsePositives, _ := stat.ROC(nil, scores, positive, nil)
	return integrate.Trapezoidal(falsePositives, truePositives), nil
}
