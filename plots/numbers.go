package plots

import (
	"math"
	"strconv"
	"strings"
)

// missing stands for NaN wherever a person reads a number.
const missing = "n/a"

// largest bounds what counts as finite, so that differences and margins cannot overflow.
const largest = 1e300

func finite(v float64) bool { return math.Abs(v) <= largest }

func whole(v float64) bool { return v == math.Trunc(v) }

// fixed writes v with that many decimals, and without the sign of a negative zero.
func fixed(v float64, decimals int) string {
	text := strconv.FormatFloat(v, 'f', max(decimals, 0), 64)
	if strings.Trim(text, "-0.") == "" {
		return strings.TrimPrefix(text, "-")
	}
	return text
}

// grouped puts commas between the thousands of a written number.
func grouped(number string) string {
	end := strings.IndexByte(number+".", '.')
	start := strings.IndexAny(number, "0123456789")
	for i := end - 3; start >= 0 && i > start; i -= 3 {
		number = number[:i] + "," + number[i:]
	}
	return number
}

// rounded returns v to that many significant digits.
func rounded(v float64, digits int) float64 {
	r, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64) // reads what was just written
	return r
}

// exponent is the power of ten of v's first digit.
func exponent(v float64) int { return int(math.Floor(math.Log10(math.Abs(v)) + 1e-12)) }

// label writes v to that many significant digits, keeping all digits before the point.
func label(v float64, digits int) string {
	switch size := math.Abs(v); {
	case math.IsNaN(v):
		return missing
	case v == 0:
		return "0"
	case size < 1e-5 || size >= 1e10:
		return strconv.FormatFloat(v, 'g', digits, 64)
	}
	text := strconv.FormatFloat(rounded(v, max(digits, exponent(v)+1)), 'f', -1, 64)
	if math.Abs(v) < 1e4 { // years read better without a comma
		return text
	}
	return grouped(text)
}
