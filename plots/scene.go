package plots

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// scene is a chart reduced to a few sorts of marks in data coordinates. Each kind of chart builds one,
// and the still and the live renderer each draw any scene, so the two cannot disagree.
type scene struct {
	title, note string
	x, y        scale
	plotHeight  float64  // pixels
	bare        bool     // no axes are drawn, and the plot takes the whole width
	groups      []string // names in the legend; "" is not listed

	shapes  []shape
	curves  []curve
	dots    []dot
	margins []marginText
	cells   *cells

	dotRadius, dotOpacity float64
}

type xy struct{ x, y float64 }

// shapeStyle says how a shape is painted. The live script knows these names.
type shapeStyle string

const (
	solid   shapeStyle = "solid"   // a filled bar
	band    shapeStyle = "band"    // a faintly filled area
	stroke  shapeStyle = "stroke"  // a line in the group's colour
	whisker shapeStyle = "whisker" // a dark line, seen on top of a bar

	link       shapeStyle = "link"       // a network's edge
	strongLink shapeStyle = "strongLink" // a highlighted edge
)

type shape struct {
	group  group
	style  shapeStyle
	points []xy
	tip    string
	width  float64 // of a line; 0 for the usual
}

func (s shape) lineWidth() float64 { return cmp.Or(s.width, 1.5) }

func (s shape) filled() bool { return s.style == solid || s.style == band }

func (s shape) paint() (colour rgb, opacity float64) {
	switch s.style {
	case whisker, strongLink:
		return ink, 1
	case link:
		return linkInk, 1
	case band:
		return s.group.colour(), bandOpacity
	}
	return s.group.colour(), 1
}

func rectangle(x0, y0, x1, y1 float64) []xy { return []xy{{x0, y0}, {x1, y0}, {x1, y1}, {x0, y1}} }

// sample is a point of a curve. Without a band, low and high are NaN.
type sample struct {
	xy
	low, high float64
}

// curve is a line in unbroken runs.
type curve struct {
	group group
	runs  [][]sample
}

type dot struct {
	xy
	group group
	label string      // written beside the dot where there is room
	tip   string      // replaces the label and coordinates in the tooltip
	fixed *fixedLabel // if the chart has found room for the label itself
}

// fixedLabel is a label as it is to be written. It gets a backing of paper, since lines may run behind it.
type fixedLabel struct {
	lines []string
	side  side
}

// marginText is written to the right of the plot, level with y.
type marginText struct {
	y    float64
	text string
}

func newScene(title, note string, x, y scale) *scene {
	return &scene{title: title, note: note, x: x, y: y, plotHeight: 280, dotRadius: 3, dotOpacity: 1}
}

// maxGroups bounds a legend.
const maxGroups = 100

// group returns the named group, adding it if it is new.
func (s *scene) group(name string) (group, error) {
	if i := slices.Index(s.groups, name); i >= 0 {
		return group(i), nil
	}
	return s.addGroup(name)
}

func (s *scene) addGroup(name string) (group, error) {
	if len(s.groups) == maxGroups {
		return 0, fmt.Errorf("chart %q has more than %d series or groups", s.title, maxGroups)
	}
	s.groups = append(s.groups, name)
	return group(len(s.groups) - 1), nil
}

// remark adds a line to the note.
func (s *scene) remark(format string, args ...any) {
	s.note = strings.TrimSpace(s.note + "\n" + fmt.Sprintf(format, args...))
}

// account tells the reader about values that are not in the picture.
func (s *scene) account(drawn, hidden int) {
	reason := "missing or infinite"
	if s.x.Log || s.y.Log {
		reason = "missing, infinite, or not above 0 on a log axis"
	}
	switch {
	case hidden > 0:
		s.remark("Not drawn: %s of %s values (%s).", Count(hidden), Count(drawn+hidden), reason)
	case drawn == 0:
		s.remark("No values to draw.")
	}
}

func (s *scene) render(format Format) ([]byte, error) {
	switch format {
	case SVG:
		return s.layOut().svg()
	case PNG:
		return s.layOut().png()
	case PDF:
		return s.layOut().pdf()
	case HTML:
		out, err := s.embed()
		return page(s.title, out.HTML), err
	}
	return nil, formatError(format, "a chart", ".svg, .png, .pdf or .html")
}
