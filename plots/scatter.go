package plots

import (
	"math/rand/v2"
	"slices"
)

// Point is a dot of a [Scatter].
type Point struct {
	X, Y  float64
	Label string // optional: in the tooltip, and beside the dot if few points have one and there is room
	Group string // optional: gives the dot its colour and its name in the legend
}

// Scatter is a chart of dots. Of more than 5,000 it draws a random sample, and says so.
type Scatter struct {
	Title, Note string
	X, Y        Axis
	Points      []Point
}

// Figures returns the chart itself.
func (f Scatter) Figures() ([]Figure, error) { return []Figure{f}, nil }

const (
	maxDots          = 5000
	maxWrittenLabels = 60
	crowdedDots      = 300
)

func (f Scatter) prepare() (renderer, error) {
	s := newScene(f.Title, f.Note, numericScale(f.X), numericScale(f.Y))
	for _, p := range f.Points {
		g, err := s.group(p.Group)
		if err != nil {
			return nil, err
		}
		if at := (xy{p.X, p.Y}); s.accepts(at) {
			s.x.include(p.X)
			s.y.include(p.Y)
			s.dots = append(s.dots, dot{xy: at, group: g, label: p.Label})
		}
	}
	s.x.close()
	s.y.close()
	s.account(len(s.dots), len(f.Points)-len(s.dots))
	s.plotHeight, s.dotRadius, s.dotOpacity = 380, 4, 0.85
	if len(s.dots) > crowdedDots {
		s.dotRadius, s.dotOpacity = 2.5, 0.6
	}
	if len(s.dots) > maxDots {
		s.sampleDots()
	}
	return s, nil
}

// sampleDots keeps the same random dots each time, and always those whose labels are written.
func (s *scene) sampleDots() {
	s.remark("A random sample of %s of %s points.", Count(maxDots), Count(len(s.dots)))
	order := rand.New(rand.NewPCG(1, 1)).Perm(len(s.dots))
	keep := s.writtenDots()
	for _, i := range order {
		if len(keep) < maxDots && !slices.Contains(keep[:min(len(keep), maxWrittenLabels)], i) {
			keep = append(keep, i)
		}
	}
	slices.Sort(keep)
	for at, i := range keep {
		s.dots[at] = s.dots[i]
	}
	s.dots = s.dots[:maxDots]
}

// writtenDots lists the dots with labels, or none if there are too many to write.
func (s *scene) writtenDots() []int {
	var labelled []int
	for i, d := range s.dots {
		if d.label != "" {
			labelled = append(labelled, i)
		}
	}
	if len(labelled) > maxWrittenLabels {
		return nil
	}
	return labelled
}
