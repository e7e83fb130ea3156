package plots

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// Series is one line, through its points in the order given. A NaN leaves a gap.
type Series struct {
	Name      string
	X, Y      []float64
	Low, High []float64 // optional: a band around the line, each as long as Y
}

// Lines is a chart of lines with optional bands. Short series and lone points get markers.
type Lines struct {
	Title, Note string
	X, Y        Axis
	Series      []Series
}

// Figures returns the chart itself.
func (f Lines) Figures() ([]Figure, error) { return []Figure{f}, nil }

const (
	maxMarkedPoints = 30
	// A longer run of points is thinned to what this many columns can show.
	lineColumns = 600
)

func (f Lines) prepare() (renderer, error) {
	s := newScene(f.Title, f.Note, numericScale(f.X), numericScale(f.Y))
	var drawn, hidden int
	for _, series := range f.Series {
		if err := series.check(); err != nil {
			return nil, fmt.Errorf("chart %q: %w", f.Title, err)
		}
		g, err := s.addGroup(series.Name)
		if err != nil {
			return nil, err
		}
		var samples []sample
		for i, y := range series.Y {
			p := sample{xy{series.X[i], y}, math.NaN(), math.NaN()}
			if len(series.Low) > 0 {
				p.low, p.high = series.Low[i], series.High[i]
			}
			samples = append(samples, p)
			if s.accepts(p.xy) {
				s.x.include(p.x)
				s.y.include(p.y, p.low, p.high)
				drawn++
			} else if !math.IsNaN(y) {
				hidden++
			}
		}
		s.curves = append(s.curves, curve{g, runs(samples, func(p sample) bool { return s.accepts(p.xy) })})
	}
	s.x.close()
	s.y.close()
	for i, c := range s.curves {
		for j, run := range c.runs {
			c.runs[j] = thin(run, &s.x)
			s.addBands(c.group, c.runs[j])
			if len(run) == 1 || len(f.Series[i].Y) <= maxMarkedPoints {
				for _, p := range run {
					s.dots = append(s.dots, dot{xy: p.xy, group: c.group})
				}
			}
		}
	}
	s.account(drawn, hidden)
	return s, nil
}

func (s *scene) accepts(p xy) bool { return s.x.accepts(p.x) && s.y.accepts(p.y) }

func (s Series) check() error {
	if len(s.X) != len(s.Y) {
		return fmt.Errorf("series %q has %d X and %d Y values", s.Name, len(s.X), len(s.Y))
	}
	if len(s.Low) != len(s.High) || len(s.Low) > 0 && len(s.Low) != len(s.Y) {
		return fmt.Errorf("series %q has %d Y, %d Low and %d High values", s.Name, len(s.Y), len(s.Low), len(s.High))
	}
	return nil
}

func (p sample) banded() bool { return !math.IsNaN(p.low) && !math.IsNaN(p.high) }

// runs returns the unbroken stretches of samples to keep.
func runs(samples []sample, keep func(sample) bool) [][]sample {
	var all [][]sample
	start := 0
	for i := 0; i <= len(samples); i++ {
		if i == len(samples) || !keep(samples[i]) {
			if i > start {
				all = append(all, samples[start:i])
			}
			start = i + 1
		}
	}
	return all
}

// thin keeps a long run's ends and the lowest and highest point of each column, so no spike is lost.
func thin(run []sample, x *scale) []sample {
	if len(run) <= 2*lineColumns {
		return run
	}
	column := func(i int) int { return int(x.share(run[i].x) * lineColumns) }
	height := func(i, j int) int { return cmp.Compare(run[i].y, run[j].y) }
	keep := []int{0, len(run) - 1}
	var together []int
	for i := range run {
		together = append(together, i)
		if i == len(run)-1 || column(i+1) != column(i) {
			keep = append(keep, slices.MinFunc(together, height), slices.MaxFunc(together, height))
			together = together[:0]
		}
	}
	slices.Sort(keep)
	var kept []sample
	for _, i := range slices.Compact(keep) {
		kept = append(kept, run[i])
	}
	return kept
}

func (s *scene) addBands(g group, run []sample) {
	for _, stretch := range runs(run, sample.banded) {
		area := shape{group: g, style: band}
		if len(stretch) == 1 { // no width to fill
			area.style = stroke
		}
		for _, p := range stretch {
			area.points = append(area.points, xy{p.x, s.y.clamp(p.low)})
		}
		for _, p := range slices.Backward(stretch) {
			area.points = append(area.points, xy{p.x, s.y.clamp(p.high)})
		}
		s.shapes = append(s.shapes, area)
	}
}
