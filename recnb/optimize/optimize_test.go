package optimize_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/recnb/recnb/recnb/optimize"
)

func ExampleAdam() {
	weights, first, second := []float32{1, 1}, make([]float32, 2), make([]float32, 2)
	optimize.Adam{Beta1: 0.9, Beta2: 0.999}.Step(1, 0.1)(weights, []float32{5, -0.01}, first, second)
	fmt.Printf("%.3f\n", weights) // the first step has the size of the rate, whatever the gradient's
	// Output: [0.900 1.100]
}

func TestTwoStepsByHand(t *testing.T) {
	for _, c := range []struct {
		optimizer optimize.Optimizer
		want      float64
	}{
		{optimize.Adam{Beta1: 0.5, Beta2: 0.5}, -0.1 - 0.1*(2.75/0.75)/math.Sqrt(10.25/0.75)},
		{optimize.Adagrad{}, -0.1 - 0.1*4.0/5},
		{optimize.Adagrad{Momentum: 0.5}, -0.1 - 0.05 - 0.1*4.0/5},
	} {
		// Long enough for any vector loop, with a remainder.
		const size = 37
		weights, first, second := make([]float32, size), make([]float32, size), make([]float32, size)
		for step, gradient := range []float32{3, 4} {
			c.optimizer.Step(step+1, 0.1)(weights, slices.Repeat([]float32{gradient}, size), first, second)
		}
		for _, got := range weights {
			if math.Abs(float64(got)-c.want) > 1e-6 {
				t.Fatalf("%+v gave %v, want %v", c.optimizer, got, c.want)
			}
		}
	}
}
