package engine

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestARowsL2PullsOnceAndOnlyIfTheRowIsTouched(t *testing.T) {
	g, weights := newGradient(3, 1, 2), []float32{10, 10, 10}
	g.rowL2 = []float32{0.5, 0.25, 0.5}
	g.add(0, 1, 1, []float32{1})
	g.add(1, 1, 1, []float32{2})
	g.apply(0, func(weights, gradient, _, _ []float32) { weights[0] -= gradient[0] }, 0, 1, weights, make([]float32, 3), make([]float32, 3))
	if want := []float32{10, 10 - 3 - 2.5, 10}; !slices.Equal(weights, want) {
		t.Errorf("the weights are %v, want %v", weights, want)
	}
}

func TestARareRowMovesByTheRootOfItsWait(t *testing.T) {
	for most, want := range map[float64][]float32{0: {16, 4, 1}, 3: {16, 8, 3}, 8: {16, 8, 4}} {
		g, weights := newGradient(3, 1, 2), make([]float32, 3)
		gradients{"table": g}.startEpoch(most)
		for step := 1; step <= 16; step++ {
			for row, every := range []int{1, 4, 16} {
				if step%every == 0 {
					g.add(0, int32(row), 1, []float32{1})
				}
			}
			g.apply(0, func(weights, _, _, _ []float32) { weights[0]++ }, 0, 1, weights, make([]float32, 3), make([]float32, 3))
		}
		if !slices.Equal(weights, want) {
			t.Errorf("with at most %v, the rows moved by %v, want %v", most, weights, want)
		}
	}
}

func TestShardsAndBatchesTogetherSumEachRowOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const rows = 70
		g, want, got := newGradient(rows, 1, 3), make([]float32, rows), make([]float32, rows)
		g.first = rapid.IntRange(0, 5).Draw(t, "first")
		for i, row := range rapid.SliceOf(rapid.Int32Range(0, rows-1)).Draw(t, "rows") {
			share := rapid.SampledFrom([]float32{1, 0.5}).Draw(t, "share")
			want[row] += share * float32(i)
			g.add(rapid.IntRange(0, 2).Draw(t, "batch"), row, share, []float32{float32(i)})
		}
		if g.drain(got); !slices.Equal(got, want) {
			t.Errorf("the sums are %v, want %v", got, want)
		}
		for _, batch := range g.batches {
			if slices.Max(batch.place) != 0 {
				t.Errorf("places are left: %v", batch.place)
			}
		}
	})
}
