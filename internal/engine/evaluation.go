package engine

import (
	"fmt"
	"math"
)

// Spread returns at most count of the values, evenly spaced.
func Spread[T any](values []T, count int) []T {
	if len(values) <= count {
		return values
	}
	picked := make([]T, count)
	for i := range picked {
		picked[i] = values[i*len(values)/count]
	}
	return picked
}

// CheckFinite refuses NaN and the infinities, which would otherwise rank as hits.
func CheckFinite(scores []float32) error {
	const exponent = 0x7f800000 // all ones in exactly those
	for _, s := range scores {
		if math.Float32bits(s)&exponent == exponent {
			return fmt.Errorf("the model gave a score of %v", s)
		}
	}
	return nil
}
