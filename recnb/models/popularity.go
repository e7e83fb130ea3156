package models

import (
	"github.com/recnb/recnb/recnb/click"
	"github.com/recnb/recnb/recnb/ranking"
)

// Popularity recommends the items with the most training events, to everybody. On the click task it predicts each item's
// click rate. Any model has to beat it.
type Popularity struct{ click.Popularity }

// NewPopularity returns the popularity baseline.
func NewPopularity() *Popularity { return &Popularity{} }

// Name implements recnb.Model.
func (*Popularity) Name() string { return "Popularity" }

// Count implements ranking.Counter.
func (*Popularity) Count(train ranking.Histories) ranking.Counts {
	return ranking.Counts{Prior: popularity(train, 1)}
}

// Score implements ranking.Counter.
func (*Popularity) Score(counts ranking.Counts, _ []int32, scores []float32) {
	copy(scores, counts.Prior)
}

// popularity is each item's number of events, times scale.
func popularity(train ranking.Histories, scale float32) []float32 {
	prior := make([]float32, train.Items+1)
	for item, count := range train.Counts() {
		prior[item] = scale * float32(count)
	}
	return prior
}
