package main

import (
	"fmt"
	"slices"
)

// comparison is one model on one data set, with the best settings known for the peer.
type comparison struct {
	model, data string // as recnb train spells them
	peerModel   string // a class in rectools.models
	settings    string // its keyword arguments, as JSON
}

var comparisons = []comparison{
	{"sasrec", "ml-100k", "SASRecModel", `{"n_factors": 64, "n_heads": 1, "n_blocks": 2, "session_max_len": 100,
		"dropout_rate": 0.2, "lr": 0.003, "batch_size": 32}`},
	{"sasrec", "beauty", "SASRecModel", `{"n_factors": 64, "n_heads": 1, "n_blocks": 1, "session_max_len": 20,
		"dropout_rate": 0.2, "lr": 0.002, "loss": "sampled_softmax", "n_negatives": 64}`},
	{"sasrec", "ml-1m", "SASRecModel", `{"n_factors": 64, "n_heads": 1, "n_blocks": 2, "session_max_len": 100,
		"dropout_rate": 0.1, "lr": 0.003, "batch_size": 32}`},
}

// choose returns the comparisons on those data sets: of one model, or of all if model is empty.
func choose(model string, data []string) ([]comparison, error) {
	var chosen []comparison
	for _, name := range data {
		rows := slices.DeleteFunc(slices.Clone(comparisons), func(c comparison) bool {
			return c.data != name || model != "" && c.model != model
		})
		if len(rows) == 0 {
			return nil, fmt.Errorf("bench/comparisons.go has no row for -data=%s -model=%s", name, model)
		}
		chosen = append(chosen, rows...)
	}
	return chosen, nil
}
