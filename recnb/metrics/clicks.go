package metrics

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// PooledAUC is the chance that a click outscores a non-click, of any user. A tie counts as half.
func PooledAUC() Metric { return Metric{family: "auc"} }

// GAUC is the mean of each user's own AUC, weighted by the user's cases. Users with one class only are left out.
func GAUC() Metric { return Metric{family: "gauc"} }

// LogLoss is the mean of -ln(the predicted chance of what happened). Less is better.
func LogLoss() Metric { return Metric{family: "logloss"} }

var errOneClass = errors.New("AUC needs labels of both classes; sample negatives for a log of positives only")

// AUC is PooledAUC of any scores.
func AUC(scores []float64, positive []bool) (float64, error) {
	values, err := aucPerCase(scores, positive)
	if err != nil {
		return 0, err
	}
	return stat.Mean(values, nil), nil
}

// aucPerCase is the AUC plus each case's influence on it, which follows from the share of the other class that the
// case is on the right side of (DeLong's placement value).
func aucPerCase[Score float32 | float64](scores []Score, positive []bool) ([]float64, error) {
	if len(scores) != len(positive) {
		return nil, fmt.Errorf("%d scores for %d labels", len(scores), len(positive))
	}
	order := make([]int32, len(scores))
	var all, below [2]float64 // negatives, then positives
	for i, score := range scores {
		if math.IsNaN(float64(score)) {
			return nil, errors.New("a score is NaN")
		}
		order[i] = int32(i)
		all[class(positive[i])]++
	}
	if all[0] == 0 || all[1] == 0 {
		return nil, errOneClass
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Compare(scores[a], scores[b]) })
	values, auc := make([]float64, len(scores)), 0.0
	for from, to := 0, 0; from < len(order); from = to {
		var tied [2]float64
		for ; to < len(order) && scores[order[to]] == scores[order[from]]; to++ {
			tied[class(positive[order[to]])]++
		}
		placement := [2]float64{1 - (below[1]+tied[1]/2)/all[1], (below[0] + tied[0]/2) / all[0]}
		for _, i := range order[from:to] {
			values[i] = placement[class(positive[i])]
		}
		auc += tied[1] * placement[1] / all[1]
		below[0], below[1] = below[0]+tied[0], below[1]+tied[1]
	}
	for i, placement := range values {
		values[i] = auc + (placement-auc)*float64(len(values))/all[class(positive[i])]
	}
	return values, nil
}

func class(positive bool) int {
	if positive {
		return 1
	}
	return 0
}

// gaucPerCase is the GAUC plus each case's influence on it. It also counts the users that it left out.
func gaucPerCase(a Answers) (values []float64, skipped int, err error) {
	values, counted := make([]float64, len(a.Users)), make([]float64, len(a.Users))
	cases := 0
	for from, to := 0, 0; from < len(a.Users); from = to {
		for to < len(a.Users) && a.Users[to] == a.Users[from] {
			to++
		}
		own, err := aucPerCase(a.Logits[from:to], a.Clicked[from:to])
		if errors.Is(err, errOneClass) {
			skipped++
			continue
		} else if err != nil {
			return nil, 0, err
		}
		auc := stat.Mean(own, nil)
		for i := from; i < to; i++ {
			values[i], counted[i], cases = auc, 1, cases+1
		}
	}
	if cases == 0 {
		return nil, skipped, errors.New("GAUC needs a user with both a click and a non-click")
	}
	gauc := stat.Mean(values, counted)
	for i, auc := range values {
		values[i] = gauc + counted[i]*(auc-gauc)*float64(len(values))/float64(cases)
	}
	return values, skipped, nil
}

func logLossPerCase(a Answers) []float64 {
	losses := make([]float64, len(a.Logits))
	for i, logit := range a.Logits {
		wrong := float64(logit) * float64(1-2*class(a.Clicked[i]))
		losses[i] = max(wrong, 0) + math.Log1p(math.Exp(-math.Abs(wrong)))
	}
	return losses
}

// SkippedUsers is the key in Values of the number of users that GAUC left out.
const SkippedUsers = "gauc_skipped_users"

// OfClicks returns "auc", "logloss", SkippedUsers and, if any user has both classes, "gauc".
func OfClicks(a Answers) (Values, error) {
	auc, err := PooledAUC().Of(a)
	if err != nil {
		return nil, err
	}
	gauc, skipped, err := gaucPerCase(a)
	values := Values{PooledAUC().String(): auc, LogLoss().String(): stat.Mean(logLossPerCase(a), nil), SkippedUsers: float64(skipped)}
	if err == nil {
		values[GAUC().String()] = stat.Mean(gauc, nil)
	}
	return values, nil
}

// RelaImpr is by how many percent an AUC is further from chance than the base's.
func RelaImpr(auc, base float64) (float64, error) {
	if !(base > 0.5) {
		return 0, fmt.Errorf("RelaImpr needs a base above 0.5, not %.4f", base)
	}
	return ((auc-0.5)/(base-0.5) - 1) * 100, nil
}

// Calibration sorts the cases by their predicted chance into bins of equal size, and returns each bin's mean prediction
// and its share of clicks.
func Calibration(a Answers, bins int) (predicted, observed []float64) {
	chances, clicks := make([]float64, len(a.Logits)), slices.Clone(a.Clicked)
	for i, logit := range a.Logits {
		chances[i] = 1 / (1 + math.Exp(-float64(logit)))
	}
	stat.SortWeightedLabeled(chances, clicks, nil)
	for bin, from := 1, 0; from < len(chances); bin++ {
		to, clicked := from, 0
		// Equal predictions stay together: their order says nothing.
		for ; to < len(chances) && (to < bin*len(chances)/bins || chances[to] == chances[max(from, to-1)]); to++ {
			clicked += class(clicks[to])
		}
		predicted, observed = append(predicted, stat.Mean(chances[from:to], nil)), append(observed, float64(clicked)/float64(to-from))
		from = to
	}
	return predicted, observed
}
