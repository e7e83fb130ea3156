package plots

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Bar is a labelled value. Bars with one Label and different Groups share a row.
type Bar struct {
	Label     string
	Group     string // optional: gives the bar its colour and its name in the legend
	Value     float64
	Low, High float64 // the interval; none if they are equal
}

// Bars is a chart of horizontal bars from 0, the first on top.
type Bars struct {
	Title, Note string
	Value       Axis
	Bars        []Bar
}

// Forest is a chart of points with intervals, the first on top, and a line at 0 (at 1 on a log axis).
type Forest struct {
	Title, Note string
	Value       Axis
	Rows        []Bar
	Groups      []string // optional: these come first in the legend, so that their colours agree among charts
}

// Figures returns the chart itself.
func (f Bars) Figures() ([]Figure, error) { return []Figure{f}, nil }

// Figures returns the chart itself.
func (f Forest) Figures() ([]Figure, error) { return []Figure{f}, nil }

func (f Bars) prepare() (renderer, error) {
	s := newScene(f.Title, f.Note, numericScale(f.Value), scale{})
	placed, err := s.placeBars(f.Bars)
	if err != nil {
		return nil, err
	}
	s.x.include(0)
	if s.x.Log {
		s.x.include(0.9 * s.x.min) // there is no 0, and the shortest bar needs a length
	}
	s.x.close()
	for _, b := range placed {
		outline := rectangle(s.x.clamp(0), b.y-0.45*b.slot, b.Value, b.y+0.45*b.slot)
		s.shapes = append(s.shapes, shape{group: b.group, style: solid, points: outline, tip: b.tip()})
		s.addInterval(b, whisker)
	}
	return s, nil
}

func (f Forest) prepare() (renderer, error) {
	s := newScene(f.Title, f.Note, numericScale(f.Value), scale{})
	for _, name := range f.Groups {
		if _, err := s.group(name); err != nil {
			return nil, err
		}
	}
	placed, err := s.placeBars(f.Rows)
	if err != nil {
		return nil, err
	}
	var neutral float64
	if s.x.Log {
		neutral = 1
		s.x.include(0.9, 1.1)
	} else {
		s.x.include(0)
		room := 0.02 * (s.x.max - s.x.min) // keeps the line off the plot's edge
		if s.x.flat() {
			room = 1
		}
		s.x.min, s.x.max = min(s.x.min, -room), max(s.x.max, room)
	}
	s.x.close()
	s.dotRadius = 4
	s.shapes = append(s.shapes, shape{group: noGroup, style: stroke, points: []xy{{neutral, 0}, {neutral, s.y.max}}})
	for _, b := range placed {
		s.addInterval(b, stroke)
		s.dots = append(s.dots, dot{xy: xy{b.Value, b.y}, group: b.group, tip: b.tip()})
	}
	return s, nil
}

const maxBars = 500

// placedBar is a bar centred on y in a slot of that height, both counted in rows.
type placedBar struct {
	Bar
	group   group
	y, slot float64
}

// placeBars gives the scene its rows and returns the bars that can be drawn.
func (s *scene) placeBars(bars []Bar) ([]placedBar, error) {
	if len(bars) > maxBars {
		return nil, fmt.Errorf("chart %q has %d bars; the limit is %d", s.title, len(bars), maxBars)
	}
	var names []string
	var rows [][]placedBar
	slots := 1
	for _, b := range bars {
		g, err := s.group(b.Group)
		if err != nil {
			return nil, err
		}
		// Two films can have one title: a repeat within a group starts a row of its own.
		i := slices.IndexFunc(rows, func(row []placedBar) bool {
			return row[0].Label == b.Label && !slices.ContainsFunc(row, func(p placedBar) bool { return p.group == g })
		})
		if i < 0 {
			i, names, rows = len(rows), append(names, b.Label), append(rows, nil)
		}
		rows[i] = append(rows[i], placedBar{Bar: b, group: g})
		slots = max(slots, len(rows[i]))
	}
	s.y = categoryScale("", names)
	s.plotHeight = s.y.max * max(30, 19*float64(slots))

	var placed []placedBar
	write := valueWriter(bars)
	for i, row := range rows {
		slices.SortFunc(row, func(a, b placedBar) int { return int(a.group - b.group) })
		for j, b := range row {
			b.slot = 0.76 / float64(slots)
			b.y = float64(i) + 0.5 + (float64(j)-float64(len(row)-1)/2)*b.slot
			s.margins = append(s.margins, marginText{b.y, write(b.Value)})
			if s.x.accepts(b.Value) {
				s.x.include(b.Value)
				if b.hasInterval() {
					s.x.include(b.Low, b.High)
				}
				placed = append(placed, b)
			}
		}
	}
	s.account(len(placed), len(bars)-len(placed))
	return placed, nil
}

// valueWriter writes values with the same decimals, unless that would round one of them to a single digit.
func valueWriter(bars []Bar) func(float64) string {
	sizes := numericScale(Axis{Log: true})
	for _, b := range bars {
		sizes.include(math.Abs(b.Value))
	}
	return func(v float64) string {
		if !sizes.fractional || !finite(v) || sizes.min < 1e-4 || sizes.max > 1e3*sizes.min || sizes.max >= 1e4 {
			return label(v, 3)
		}
		return fixed(v, max(2-exponent(sizes.max), 1-exponent(sizes.min)))
	}
}

func (b Bar) hasInterval() bool { return b.Low < b.High || b.Low > b.High }

func (b Bar) tip() string {
	text := strings.TrimSpace(b.Label + "\n" + b.Group + "\n" + label(b.Value, 5))
	if b.hasInterval() {
		text += fmt.Sprintf(" (%s to %s)", label(b.Low, 5), label(b.High, 5))
	}
	return strings.ReplaceAll(text, "\n\n", "\n")
}

// addInterval draws a line with a cap at each end. An end that runs off the axis has no cap.
func (s *scene) addInterval(b placedBar, style shapeStyle) {
	if !b.hasInterval() {
		return
	}
	line := shape{group: b.group, style: style, tip: b.tip()}
	for _, end := range []float64{b.Low, b.High} {
		centre := xy{s.x.clamp(end), b.y}
		line.points = append(line.points, centre)
		if s.x.accepts(end) {
			line.points = append(line.points, xy{end, b.y - 0.2*b.slot}, xy{end, b.y + 0.2*b.slot}, centre)
		}
	}
	s.shapes = append(s.shapes, line)
}
