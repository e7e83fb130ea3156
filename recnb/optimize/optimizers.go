package optimize

import "math"

// Optimizer moves weights against their gradient.
type Optimizer interface {
	// Step returns the update of training step number step, counted from 1.
	Step(step int, rate float64) Update
}

// Update changes weights in place. first and second are the optimiser's memory for those weights, and start at zero.
// All four slices have one length. It is called for different weights at the same time.
type Update func(weights, gradient, first, second []float32)

// Adam scales a running mean of the gradient by the root of a running mean of its square.
type Adam struct {
	Beta1, Beta2 float64 // how much of each mean survives a step
}

// Step implements Optimizer.
func (a Adam) Step(step int, rate float64) Update {
	unbias1 := 1 - math.Pow(a.Beta1, float64(step))
	unbias2 := math.Sqrt(1 - math.Pow(a.Beta2, float64(step)))
	size, epsilon := float32(rate*unbias2/unbias1), float32(1e-8*unbias2)
	fresh1, fresh2 := float32(1-a.Beta1), float32(1-a.Beta2)
	return func(weights, gradient, first, second []float32) {
		weights, first, second = weights[:len(gradient)], first[:len(gradient)], second[:len(gradient)]
		for i, g := range gradient {
			mean := first[i] + fresh1*(g-first[i])
			square := second[i] + fresh2*(g*g-second[i])
			first[i], second[i] = mean, square
			weights[i] -= size * mean / (sqrt(square) + epsilon)
		}
	}
}

// Adagrad scales the gradient by the root of the sum of its past squares.
type Adagrad struct {
	Momentum float64
}

// Step implements Optimizer.
func (a Adagrad) Step(_ int, rate float64) Update {
	size, momentum := float32(rate), float32(a.Momentum)
	return func(weights, gradient, velocity, squares []float32) {
		for i, g := range gradient {
			squares[i] += g * g
			velocity[i] = momentum*velocity[i] - size*g/sqrt(squares[i]+1e-6)
			weights[i] += velocity[i]
		}
	}
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
