package plots

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"
)

// Histogram is a chart of how many values fall in each bin. Only the counts reach the output.
type Histogram struct {
	Title, Note string
	X           Axis   // on a log axis the bins have equal ratios
	CountLabel  string // "count" if empty
	Values      []float64
	Bins        int // 0 chooses; whole numbers may get fewer bins, so that no bin splits one
}

// Figures returns the chart itself.
func (f Histogram) Figures() ([]Figure, error) { return []Figure{f}, nil }

const maxBins = 500

func (f Histogram) prepare() (renderer, error) {
	if f.Bins < 0 || f.Bins > maxBins {
		return nil, fmt.Errorf("chart %q asks for %d bins; it takes 1 to %d, or 0 to choose", f.Title, f.Bins, maxBins)
	}
	s := newScene(f.Title, f.Note, numericScale(f.X), numericScale(Axis{Label: cmp.Or(f.CountLabel, "count")}))
	values := slices.DeleteFunc(slices.Clone(f.Values), func(v float64) bool { return !s.x.accepts(v) })
	s.x.include(values...)
	s.account(len(values), len(f.Values)-len(values))
	if len(values) > 0 {
		s.addBins(values, f.Bins)
	}
	s.x.close()
	s.y.close()
	return s, nil
}

func (s *scene) addBins(values []float64, bins int) {
	integers := !s.x.fractional && max(s.x.max, -s.x.min) < 1e11
	if bins == 0 {
		bins = min(40, max(10, int(math.Sqrt(float64(len(values))))))
		if integers && s.x.Log { // the first bin takes three numbers, or a doubling, so that rounding edges barely shows
			bins = min(bins, 1+int(math.Log((s.x.max+1)/s.x.min)/math.Log(min(2, 1+3/s.x.min))))
		}
	}
	edges := binEdges(s.x, bins, integers)
	counts := make([]int, len(edges)-1)
	for _, v := range values {
		// A bin holds its lower edge, and the last one its upper edge too.
		counts[sort.Search(len(counts)-1, func(i int) bool { return v < edges[i+1] })]++
	}
	for i, count := range counts {
		low, high := edges[i], edges[i+1]
		span := label(low, 4) + " to " + label(high, 4)
		if integers {
			if span = label(low, 1); high-low > 1 {
				span += " to " + label(high-1, 11)
			}
			if !s.x.Log { // centres a bar on its numbers
				low, high = low-0.5, high-0.5
			}
		}
		s.x.min, s.x.max = min(s.x.min, low), max(s.x.max, high)
		s.y.include(0, float64(count))
		if count > 0 {
			tip := fmt.Sprintf("%s\n%s: %s", span, s.y.Label, Count(count))
			s.shapes = append(s.shapes, shape{style: solid, points: rectangle(low, 0, high, float64(count)), tip: tip})
		}
	}
}

// binEdges divides the range evenly. For integers the edges are whole, or bins that catch one number
// more than their neighbours would draw a comb.
func binEdges(x scale, bins int, integers bool) []float64 {
	switch {
	case integers && x.Log:
		x.max++
	case integers:
		width := math.Ceil((x.max - x.min + 1) / float64(bins))
		bins = int((x.max-x.min)/width) + 1
		x.max = x.min + width*float64(bins)
	case x.flat():
		x.close()
		bins = 1
	}
	edges := []float64{x.min}
	for i := 1; i < bins; i++ {
		share := float64(i) / float64(bins)
		edge := x.min + share*(x.max-x.min)
		if x.Log {
			edge = math.Pow(x.min, 1-share) * math.Pow(x.max, share)
		}
		if integers {
			edge = math.Round(edge)
		}
		edges = append(edges, edge)
	}
	return slices.Compact(append(edges, x.max))
}
