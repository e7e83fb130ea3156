package models

import (
	"errors"
	"math"

	"github.com/recnb/recnb/recnb/optimize"
	"github.com/recnb/recnb/recnb/ranking"
)

// ItemKNN recommends items that often stand near the history's items in other histories.
type ItemKNN struct {
	Neighbours int     // kept for each item
	Span       int     // two events of a user are near if at most so many steps apart
	Shrink     float64 // added to the cosine's denominator, so that rare pairs count less
	// Recency is the weight of a history's item, relative to the next newer one. With 0 only the last item counts.
	Recency float64
}

// NewItemKNN returns item-kNN with the settings that work best.
func NewItemKNN() *ItemKNN { return &ItemKNN{Neighbours: 200, Span: 10, Shrink: 20, Recency: 0.7} }

// Name implements recnb.Model.
func (*ItemKNN) Name() string { return "Item-kNN" }

// Check names a setting that is out of range.
func (m *ItemKNN) Check() error {
	return errors.Join(optimize.AtLeast("Neighbours", m.Neighbours, 1), optimize.AtLeast("Span", m.Span, 1),
		optimize.AtLeast("Shrink", m.Shrink, 0), optimize.Share("Recency", m.Recency))
}

// Count finds each item's neighbours by the cosine of their events.
func (m *ItemKNN) Count(train ranking.Histories) ranking.Counts {
	events := train.Counts()
	counts := countPairs(train, m.Span, m.Span, m.Neighbours, func(from, to int32, together float64) float64 {
		return together / (math.Sqrt(float64(events[from])*float64(events[to])) + m.Shrink)
	})
	counts.Prior = popularity(train, 1e-3/float32(len(train.Events))) // so small that it only breaks ties
	return counts
}

// Score sums the similarities to the history's items, the newest counting most.
func (m *ItemKNN) Score(counts ranking.Counts, history []int32, scores []float32) {
	copy(scores, counts.Prior)
	weight := float32(1)
	for i := len(history) - 1; i >= 0 && weight > 1e-3; i-- {
		counts.AddRow(scores, history[i], weight)
		weight *= float32(m.Recency)
	}
}
