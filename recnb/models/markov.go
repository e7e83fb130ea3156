package models

import (
	"math"

	"github.com/recnb/recnb/recnb/ranking"
)

// Markov is a counted first-order Markov chain: it recommends what most often followed the last item, and then what
// is popular.
type Markov struct{}

// NewMarkov returns the counted Markov chain.
func NewMarkov() *Markov { return &Markov{} }

// Name implements recnb.Model.
func (*Markov) Name() string { return "Markov chain" }

// Count counts the transitions.
func (*Markov) Count(train ranking.Histories) ranking.Counts {
	counts := countPairs(train, 0, 1, math.MaxInt, func(_, _ int32, together float64) float64 { return together })
	counts.Prior = popularity(train, 1/float32(len(train.Events)+1)) // below one transition
	return counts
}

// Score implements ranking.Counter.
func (*Markov) Score(counts ranking.Counts, history []int32, scores []float32) {
	copy(scores, counts.Prior)
	if len(history) > 0 {
		counts.AddRow(scores, history[len(history)-1], 1)
	}
}
