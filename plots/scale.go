package plots

import (
	"math"
	"slices"
)

// scale places values along an axis. It includes the data first, and is then closed.
type scale struct {
	Axis
	min, max   float64
	fractional bool     // some value is not whole, so ticks need not be
	names      []string // if not nil, the axis has categories: name i spans i to i+1
}

func numericScale(axis Axis) scale { return scale{Axis: axis, min: math.Inf(1), max: math.Inf(-1)} }

func categoryScale(label string, names []string) scale {
	return scale{Axis: Axis{Label: label}, max: float64(max(len(names), 1)), names: append([]string{}, names...)}
}

func (s *scale) categorical() bool { return s.names != nil }

// accepts reports whether v has a place on the axis.
func (s *scale) accepts(v float64) bool { return finite(v) && (!s.Log || v >= 1/largest) }

// include widens the range to the values that it accepts.
func (s *scale) include(values ...float64) {
	for _, v := range values {
		if s.accepts(v) {
			s.min, s.max = min(s.min, v), max(s.max, v)
			s.fractional = s.fractional || !whole(v)
		}
	}
}

func (s *scale) empty() bool { return s.min > s.max }

// flat reports whether the range is too narrow to divide.
func (s *scale) flat() bool {
	return s.max-s.min <= max(1e-12*math.Abs(s.max), 1/largest)
}

// close leaves a margin around the data, without crossing 0.
func (s *scale) close() {
	if s.Log {
		s.closeLog()
		return
	}
	if s.empty() || max(s.max, -s.min) <= 1/largest {
		s.min, s.max, s.fractional = 0, 1, true
		return
	}
	margin := 0.04 * (s.max - s.min)
	if s.flat() {
		margin = 0.1 * math.Abs(s.max)
	}
	low, high := s.min-margin, s.max+margin
	if s.min >= 0 {
		low = max(low, 0)
	}
	if s.max <= 0 {
		high = min(high, 0)
	}
	s.min, s.max = low, high
}

// closeLog ends the axis at round numbers.
func (s *scale) closeLog() {
	if s.empty() {
		s.min, s.max = 1, 10
	}
	if s.flat() {
		s.min, s.max = s.min/2, s.max*2
	}
	round := roundNumbers(exponent(s.min)-1, exponent(s.max)+1, 1, 2, 5)
	below, exact := slices.BinarySearch(round, s.min)
	if !exact {
		below--
	}
	above, _ := slices.BinarySearch(round, s.max)
	s.min, s.max = round[below], round[above]
}

// roundNumbers lists each leading digit times each power of ten from first to last, in order.
func roundNumbers(first, last int, digits ...float64) []float64 {
	var numbers []float64
	for power := first; power <= last; power++ {
		for _, digit := range digits {
			numbers = append(numbers, rounded(digit*math.Pow10(power), 1))
		}
	}
	return numbers
}

// clamp moves an interval's end onto the axis.
func (s *scale) clamp(v float64) float64 { return min(max(v, s.min), s.max) }

// share is how far along the axis v lies, from 0 to 1.
func (s *scale) share(v float64) float64 {
	if s.Log {
		return (math.Log(v) - math.Log(s.min)) / (math.Log(s.max) - math.Log(s.min))
	}
	return (v - s.min) / (s.max - s.min)
}

// digits is how many significant digits tell apart values a small part of a pixel from each other.
func (s *scale) digits() int {
	return 5 + max(0, exponent(max(s.max, -s.min)/(s.max-s.min)))
}

// tick is a labelled place on an axis.
type tick struct {
	value float64
	lines []string
}

// ticks returns at most about limit round values in the range.
func (s *scale) ticks(limit int) []tick {
	var values []float64
	if s.Log {
		values = s.logTicks(limit)
	} else {
		step := roundStep((s.max - s.min) / float64(limit))
		if !s.fractional {
			step = max(step, 1)
		}
		for i := math.Ceil(s.min / step); i*step <= s.max+1e-9*step; i++ {
			values = append(values, i*step)
		}
	}
	ticks := make([]tick, len(values))
	for i, v := range values {
		ticks[i] = tick{v, []string{label(v, s.digits())}}
	}
	return ticks
}

func (s *scale) logTicks(limit int) []float64 {
	within := func(digits ...float64) []float64 {
		return slices.DeleteFunc(roundNumbers(exponent(s.min), exponent(s.max), digits...),
			func(v float64) bool { return v < s.min || v > s.max })
	}
	if fine := within(1, 2, 5); len(fine) <= max(limit, 6) {
		return fine
	}
	var ticks []float64
	powers := within(1)
	for run := range slices.Chunk(powers, (len(powers)+limit-1)/limit) {
		ticks = append(ticks, run[0])
	}
	return ticks
}

// roundStep is the first of 1, 2, 5, 10, 20... times a power of ten that reaches least.
func roundStep(least float64) float64 {
	steps := roundNumbers(exponent(least), exponent(least)+1, 1, 2, 5)
	i, _ := slices.BinarySearch(steps, least)
	return steps[i]
}
