package models

import (
	"math"

	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/optimize"
	"github.com/recnb/recnb/recnb/ranking"
)

const auto = ranking.Auto

// fill gives a setting its value if it is still Auto.
func fill[Number int | float64](setting *Number, value Number) {
	if *setting == auto {
		*setting = value
	}
}

const (
	sparseEvents = 15 // for each item
	shortLength  = 15 // of the mean history
)

// byDensity moves from a value for sparse logs, with 15 events an item or fewer, to one for dense logs, with 250 or
// more. Sparse logs overfit sooner and update each item less often. The result has two significant digits.
func byDensity(stats ranking.Stats, sparse, dense float64) float64 {
	density := math.Log(float64(stats.Events)/float64(stats.Items)/sparseEvents) / math.Log(250.0/sparseEvents)
	value := sparse + (dense-sparse)*min(max(density, 0), 1)
	if value == 0 {
		return 0
	}
	scale := math.Pow(10, 1-math.Floor(math.Log10(value)))
	return math.Round(value*scale) / scale
}

func rareItems(stats ranking.Stats) bool { return stats.Events < sparseEvents*stats.Items }

// byLength picks a value for short histories or for long ones.
func byLength[Number int | float64](stats ranking.Stats, short, long Number) Number {
	if stats.MeanLength() < shortLength {
		return short
	}
	return long
}

// batchFor keeps about 60 steps in an epoch, within what a core handles well. Below 512 a step is mostly overhead,
// which only a very small log is worth.
func batchFor(stats ranking.Stats) int {
	return 256 * max(1, min(2, stats.Events/10_000), min(8, stats.Events/60/256))
}

// sampledSoftmax is the recipe that suits every model here: a softmax over negatives that the batch shares, and Adam
// at a high rate that is annealed.
func sampledSoftmax() ranking.Training {
	return ranking.Training{
		Loss:      blocks.CrossEntropy{},
		Negatives: ranking.Negatives{Count: auto, Power: 0.5, Corrected: true},
		Settings: optimize.Settings{Optimizer: optimize.Adam{Beta1: 0.9, Beta2: 0.98}, Anneal: true, Patience: 3,
			Rate: auto, Epochs: auto, CheckEvery: auto},
	}
}

// adaptTraining fills in a recipe. A log of over a million events gets fewer epochs.
func adaptTraining(t *ranking.Training, stats ranking.Stats, rate, epochs float64) {
	fill(&t.Negatives.Count, min(max(stats.Items/12/128, 2), 4)*128)
	fill(&t.Rate, rate)
	fill(&t.Epochs, max(3, int(epochs*min(1, 1e6/float64(stats.Events)))))
	fill(&t.CheckEvery, max(1, t.Epochs/8))
}

// plainAdam is the papers' usual recipe: a constant rate, until the validation score stops rising.
func plainAdam(rate float64, epochs, checkEvery int) optimize.Settings {
	return optimize.Settings{Optimizer: optimize.Adam{Beta1: 0.9, Beta2: 0.999}, Rate: rate, Epochs: epochs, CheckEvery: checkEvery, Patience: 4}
}

// ownNegatives draws uniform negatives for each target, from outside the user's items.
func ownNegatives(count int) ranking.Negatives {
	return ranking.Negatives{Count: count, PerQuery: true, Skip: ranking.SkipOwn}
}
