package engine

import (
	"slices"
	"testing"
)

func TestARowsL2PullsOnceAndOnlyIfTheRowIsTouched(t *testing.T) {
	g, weights := newGradient(3, 1), []float32{10, 10, 10}
	g.rowL2 = []float32{0.5, 0.25, 0.5}
	g.add(1, 1, []float32{1})
	g.add(1, 1, []float32{2})
	g.apply(func(weights, gradient, _, _ []float32) { weights[0] -= gradient[0] }, 0, 1, weights, make([]float32, 3), make([]float32, 3))
	if want := []float32{10, 10 - 3 - 2.5, 10}; !slices.Equal(weights, want) {
		t.Errorf("the weights are %v, want %v", weights, want)
	}
}

func TestOnlyATableThatAStepHardlyTouchesIsBoosted(t *testing.T) {
	for _, c := range []struct {
		rows, touched int
		most, want    float64
	}{{101, 4, 8, 5}, {101, 1, 8, 8}, {101, 100, 8, 1}, {101, 4, 0, 1}, {1, 1, 8, 1}} {
		g := newGradient(c.rows, 1)
		for row := range c.touched {
			g.add(int32(c.rows-1-row), 1, []float32{1})
		}
		if got := g.boost(c.most); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
