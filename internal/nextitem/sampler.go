package nextitem

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/recnb/recnb/recnb/ranking"
)

// Example is a training batch with its negatives.
type Example struct {
	*ranking.Batch
	negatives  []int32   // [K], or [Queries, K] when drawn per query
	correction []float32 // like negatives: the log of the expected number of draws, or 0
	allowed    []bool    // [Queries, K]
}

// weighted draws items with chances in proportion to a power of their counts.
type weighted []float64 // the cumulative chance up to each item; [0] is 0

func newWeighted(counts []int32, power float64) weighted {
	w := make(weighted, len(counts))
	for item := 1; item < len(w); item++ {
		w[item] = w[item-1] + math.Pow(float64(counts[item]), power)
	}
	total := w[len(w)-1]
	for item := range w {
		w[item] /= total
	}
	return w
}

// at returns the item whose share of the interval from 0 to 1 holds u.
func (w weighted) at(u float64) int32 {
	return int32(1 + sort.Search(len(w)-2, func(i int) bool { return w[i+1] > u }))
}

func (w weighted) chance(item int32) float64 { return w[item] - w[item-1] }

// Sampler adds negatives to batches. It is not safe for concurrent use.
type Sampler struct {
	ranking.Negatives
	train   ranking.Histories
	counts  []int32
	chances weighted
	// The columns that hold an item form a chain: first[item], then next[column]. Both store 1 + the column.
	first, next []int32
}

// NewSampler draws negatives for the users of train.
func NewSampler(settings ranking.Negatives, train ranking.Histories) *Sampler {
	if settings.Skip == ranking.SkipAuto {
		settings.Skip = ranking.SkipEarlier
		if train.Stats().UsersRepeat() {
			settings.Skip = ranking.SkipNone
		}
	}
	if !settings.PerQuery && settings.Count >= train.Items {
		settings.Count = ranking.AllItems // no dearer than the sample, and exact
	}
	if settings.Count == ranking.AllItems {
		settings.InBatch, settings.Corrected = false, false
	}
	counts := train.Counts()
	return &Sampler{Negatives: settings, train: train, counts: counts, chances: newWeighted(counts, settings.Power),
		first: make([]int32, train.Items+1)}
}

// columns is K for batches of a shape.
func (s *Sampler) columns(shape ranking.Shape) int {
	switch {
	case s.Count == ranking.AllItems:
		return s.train.Items
	case s.InBatch:
		return s.Count + shape.Queries*shape.Targets
	}
	return s.Count
}

// Sample draws a batch's negatives.
func (s *Sampler) Sample(b *ranking.Batch, random *rand.Rand) *Example {
	e := &Example{Batch: b, allowed: make([]bool, b.Queries*s.columns(b.Shape))}
	if s.PerQuery {
		s.drawPerQuery(e, random)
	} else {
		s.drawShared(e, random)
		s.allowShared(e)
	}
	e.correction = make([]float32, len(e.negatives))
	for i, item := range e.negatives {
		if s.Corrected && item > 0 {
			expected := float64(s.Count) * s.chances.chance(item)
			if s.InBatch {
				expected += float64(len(b.Next)) * float64(s.counts[item]) / float64(len(s.train.Events))
			}
			e.correction[i] = float32(math.Log(expected))
		}
	}
	return e
}

// skipped is the user's items that are not negatives for query q, apart from its targets.
func (s *Sampler) skipped(b *ranking.Batch, q int) []int32 {
	switch s.Skip {
	case ranking.SkipEarlier:
		return s.train.Of(b.Users[q])[:b.Places[q]]
	case ranking.SkipOwn:
		return s.train.Of(b.Users[q])
	default:
		return nil
	}
}

// drawShared draws one item from each of Count equal slices of the distribution: the same chances as independent
// draws, with fewer duplicates and less variance.
func (s *Sampler) drawShared(e *Example, random *rand.Rand) {
	e.negatives = make([]int32, 0, s.columns(e.Shape))
	if s.Count == ranking.AllItems {
		e.negatives = appendItems(e.negatives, s.train.Items)
		return
	}
	if s.InBatch {
		e.negatives = append(e.negatives, e.Next...)
	}
	for k := range s.Count {
		e.negatives = append(e.negatives, s.chances.at((float64(k)+random.Float64())/float64(s.Count)))
	}
}

// appendItems appends 1 to count.
func appendItems(list []int32, count int) []int32 {
	for item := range int32(count) {
		list = append(list, item+1)
	}
	return list
}

func (s *Sampler) allowShared(e *Example) {
	width := len(e.negatives)
	s.next = slices.Grow(s.next[:0], width)[:width]
	drawn := make([]bool, width)
	for column, item := range e.negatives {
		s.next[column], s.first[item], drawn[column] = s.first[item], int32(column+1), item > 0
	}
	forbid := func(row []bool, items []int32) {
		for _, item := range items {
			for column := s.first[item]; column > 0; column = s.next[column-1] {
				row[column-1] = false
			}
		}
	}
	// Neighbouring queries mostly continue one history, so only what is newly skipped is looked up.
	open, user, done := make([]bool, width), int32(-1), 0
	for q, place := range e.Places {
		if place < 0 {
			continue
		}
		skipped := s.skipped(e.Batch, q)
		if e.Users[q] != user || len(skipped) < done {
			copy(open, drawn)
			user, done = e.Users[q], 0
		}
		forbid(open, skipped[done:])
		done = len(skipped)
		row := e.allowed[q*width : (q+1)*width]
		copy(row, open)
		forbid(row, e.TargetsOf(q))
	}
	for _, item := range e.negatives {
		s.first[item] = 0
	}
}

// redraws bounds the search for a negative. For a user who has nearly every item, the query then goes without.
const redraws = 32

func (s *Sampler) drawPerQuery(e *Example, random *rand.Rand) {
	e.negatives = make([]int32, len(e.allowed))
	for i := range e.negatives {
		q := i / s.Count
		for try := 0; try < redraws && e.Places[q] >= 0 && !e.allowed[i]; try++ {
			item := s.chances.at(random.Float64())
			if !slices.Contains(e.TargetsOf(q), item) && !slices.Contains(s.skipped(e.Batch, q), item) {
				e.negatives[i], e.allowed[i] = item, true
			}
		}
	}
}
