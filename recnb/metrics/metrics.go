// Package metrics computes ranking and click metrics and paired statistics, in plain Go.
package metrics

// Values are metrics by name, such as "ndcg@10", "hr@10" or "auc".
type Values map[string]float64

// Check is one look at the validation data during training.
type Check struct {
	Epoch   int     `json:"epoch"`
	Seconds float64 `json:"seconds"` // since the run was asked for: reading, compiling and checks included
	Loss    float64 `json:"loss"`    // the mean training loss of the epoch
	Valid   Values  `json:"valid"`
}
