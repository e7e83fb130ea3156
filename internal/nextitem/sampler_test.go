package nextitem

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/recnb/recnb/recnb/ranking"
)

func TestExactlyTheRightNegativesAreAllowed(t *testing.T) {
	const items = 30
	rapid.Check(t, func(t *rapid.T) {
		histories := rapid.SliceOfN(rapid.SliceOfN(rapid.Int32Range(1, items), 2, 40), 1, 6).Draw(t, "histories")
		train := ranking.NewHistories(items, histories...)
		settings := ranking.Negatives{
			Count: rapid.SampledFrom([]int{1, 7, 100, ranking.AllItems}).Draw(t, "count"),
			Skip:  rapid.SampledFrom([]ranking.Skip{ranking.SkipNone, ranking.SkipEarlier, ranking.SkipOwn}).Draw(t, "skip"),
		}
		settings.InBatch = rapid.Bool().Draw(t, "in batch")
		settings.PerQuery = !settings.InBatch && settings.Count != ranking.AllItems && rapid.Bool().Draw(t, "per query")
		windows := ranking.Windows{Length: 6, Slots: 24, Older: 1}
		batcher := rapid.SampledFrom([]ranking.Batcher{windows, ranking.Cloze{Windows: windows, Mask: 0.4},
			ranking.Lanes{Lanes: 3, Steps: 2, Older: 1}, ranking.Sliding{Length: 2, Targets: 3, Examples: 9, Edges: true, Older: 1},
		}).Draw(t, "batcher")
		s, random := NewSampler(settings, train), rand.New(rand.NewPCG(1, 2))
		_, batches := batcher.Epoch(train, random)
		for b := range batches {
			e, width := s.Sample(b, random), s.columns(b.Shape)
			for i, allowed := range e.allowed {
				q, item := i/width, e.negatives[i%len(e.negatives)]
				want := b.Places[q] >= 0 && item > 0 && !slices.Contains(b.TargetsOf(q), item)
				if want && settings.Skip != ranking.SkipNone {
					at := slices.Index(train.Of(b.Users[q]), item)
					want = at < 0 || settings.Skip == ranking.SkipEarlier && at >= int(b.Places[q])
				}
				if allowed != want {
					t.Fatalf("query %d, negative %d: allowed is %v", q, item, allowed)
				}
			}
		}
	})
}

func TestDrawsFollowAPowerOfTheCounts(t *testing.T) {
	train := ranking.NewHistories(4, slices.Concat([]int32{1}, slices.Repeat([]int32{2}, 4), slices.Repeat([]int32{3}, 9), slices.Repeat([]int32{4}, 16)))
	for power, shares := range map[float64][]float64{0: {1, 1, 1, 1}, 0.5: {0.4, 0.8, 1.2, 1.6}, 1: {4. / 30, 16. / 30, 36. / 30, 64. / 30}} {
		s, random := NewSampler(ranking.Negatives{Count: 2, Power: power, Corrected: true}, train), rand.New(rand.NewPCG(1, 2))
		const draws = 20000
		var drawn, estimate [5]float64
		for range draws {
			e := s.Sample(ranking.NewBatch(ranking.Shape{}), random)
			for i, item := range e.negatives {
				drawn[item]++
				estimate[item] += math.Exp(-float64(e.correction[i])) / draws
			}
		}
		for i, share := range shares {
			if got := drawn[i+1] / (2 * draws); math.Abs(got-share/4) > 0.01 || math.Abs(estimate[i+1]-1) > 0.08 {
				t.Errorf("power %v: item %d has share %.3f, want %.3f; corrected it counts %.2f times", power, i+1, got, share/4, estimate[i+1])
			}
		}
	}
}

func TestAUserWithEveryItemGetsNoNegative(t *testing.T) {
	train, random := ranking.NewHistories(3, []int32{1, 2, 3}), rand.New(rand.NewPCG(1, 2))
	_, batches := ranking.Windows{Length: 2, Slots: 2}.Epoch(train, random)
	e := NewSampler(ranking.Negatives{Count: 1, PerQuery: true, Skip: ranking.SkipOwn}, train).Sample(first(batches), random)
	if len(e.allowed) != 2 || slices.Contains(e.allowed, true) {
		t.Errorf("allowed is %v", e.allowed)
	}
}
