// Package metrics computes ranking and click metrics and paired statistics, in plain Go.
package metrics

import (
	"fmt"
	"strings"

	"gonum.org/v1/gonum/stat"
)

// Metric is a measure of a model's answers: of ranks, or of click predictions.
type Metric struct {
	family string
	K      int // ranks past K gain nothing; 0 for a click metric
}

// String is the metric's key in Values, such as "ndcg@10" or "auc".
func (m Metric) String() string {
	if m.OfClicks() {
		return m.family
	}
	return fmt.Sprintf("%s@%d", m.family, m.K)
}

// Label names the metric in tables and figures.
func (m Metric) Label() string {
	if m == LogLoss() {
		return "log loss"
	}
	return strings.ToUpper(m.String())
}

// OfClicks reports whether the metric judges click predictions, not ranks.
func (m Metric) OfClicks() bool { return m == PooledAUC() || m == GAUC() || m == LogLoss() }

// Sign is 1 if more is better and -1 if less is.
func (m Metric) Sign() float64 {
	if m == LogLoss() {
		return -1
	}
	return 1
}

// Answers is what a model made of held-out cases: Ranks, or else Logits with Clicked. A user's cases are adjacent.
type Answers struct {
	Users   []int32
	Ranks   []int32   // of each case's target
	Logits  []float32 // the predicted log-odds of a click
	Clicked []bool
}

// Pick returns the answers to some cases.
func (a Answers) Pick(cases []int) Answers {
	return Answers{pick(a.Users, cases), pick(a.Ranks, cases), pick(a.Logits, cases), pick(a.Clicked, cases)}
}

func pick[T any](values []T, indices []int) (picked []T) {
	for i := 0; values != nil && i < len(indices); i++ {
		picked = append(picked, values[indices[i]])
	}
	return picked
}

// PerCase returns a value for each case, such that their mean is the metric and their scatter gives its variance.
func (m Metric) PerCase(a Answers) ([]float64, error) {
	switch {
	case m.OfClicks() != (a.Ranks == nil):
		return nil, fmt.Errorf("%s does not measure this task", m.Label())
	case m == PooledAUC():
		return aucPerCase(a.Logits, a.Clicked)
	case m == GAUC():
		values, _, err := gaucPerCase(a)
		return values, err
	case m == LogLoss():
		return logLossPerCase(a), nil
	}
	gains := make([]float64, len(a.Ranks))
	for i, rank := range a.Ranks {
		gains[i] = m.Gain(rank)
	}
	return gains, nil
}

// Of is the metric over all cases.
func (m Metric) Of(a Answers) (float64, error) {
	values, err := m.PerCase(a)
	return stat.Mean(values, nil), err
}

// Values are metrics by name, such as "ndcg@10", "hr@10" or "auc".
type Values map[string]float64

// Check is one look at the validation data during training.
type Check struct {
	Epoch   int     `json:"epoch"`
	Seconds float64 `json:"seconds"` // since the run was asked for: reading, compiling and checks included
	Loss    float64 `json:"loss"`    // the mean training loss of the epoch
	Valid   Values  `json:"valid"`
}
