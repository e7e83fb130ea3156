package plots

import (
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
)

// still draws a laid-out scene as a picture.
type still struct {
	*layout
	painter
}

func (l *layout) draw(canvas vg.Canvas) {
	s := still{l, painter{canvas, l.height}}
	s.fill(paper, 1, rectangle(0, 0, chartWidth, l.height))
	s.text(titleStyle, xy{padding, padding}, topLeft, l.titleLines...)
	s.drawLegend()
	if !l.bare {
		s.drawYAxis()
		s.drawXAxis()
	}
	if l.cells != nil {
		s.drawColourBar()
		s.drawCells()
	}
	s.drawMarks()
	s.text(noteStyle, xy{padding, l.noteTop}, topLeft, l.noteLines...)
}

func (s still) drawLegend() {
	for i, row := range s.legend {
		y := s.keyTop + (float64(i)+0.5)*keyRowHeight
		for _, e := range row {
			right := e.left + swatchWidth
			switch {
			case len(s.curves) > 0:
				s.curve(e.group, xy{e.left, y}, xy{right, y})
			case len(s.dots) > 0:
				s.markers(e.group, 4.5, 1, xy{right - 6, y})
			default:
				s.fill(e.group.colour(), 1, rectangle(e.left, y-5, right, y+5))
			}
			s.text(bodyStyle, xy{right + 5, y}, middleLeft, e.text)
		}
	}
}

func (s still) drawYAxis() {
	for _, t := range s.yAxis.ticks {
		y := s.at(xy{s.x.min, t.value}).y
		if !s.y.categorical() {
			s.line(gridInk, 1, xy{s.plot.left, y}, xy{s.plot.right, y})
		}
		s.text(s.yAxis.style, xy{s.plot.left - gap, y}, middleRight, t.lines...)
	}
	middle := xy{s.plot.left - s.yAxis.depth, s.plot.top + s.plot.height()/2}
	s.turnedText(bodyStyle, middle, bottomCentre, 90, s.yAxis.label...)
}

func (s still) drawXAxis() {
	for _, t := range s.xAxis.ticks {
		below := xy{s.at(xy{t.value, s.y.min}).x, s.plot.bottom + gap}
		if !s.x.categorical() {
			s.line(gridInk, 1, xy{below.x, s.plot.top}, xy{below.x, s.plot.bottom})
		}
		if s.xAxis.angle == 0 {
			s.text(s.xAxis.style, below, topCentre, t.lines...)
		} else {
			s.turnedText(s.xAxis.style, below, middleRight, s.xAxis.angle, t.lines...)
		}
	}
	s.line(axisInk, 1, xy{s.plot.left, s.plot.top}, xy{s.plot.left, s.plot.bottom}, xy{s.plot.right, s.plot.bottom})
	s.text(bodyStyle, xy{s.plot.left + s.plot.width()/2, s.plot.bottom + s.xAxis.depth}, topCentre, s.xAxis.label...)
}

func (s still) drawMarks() {
	for _, shape := range s.shapes {
		points := make([]xy, len(shape.points))
		for i, p := range shape.points {
			points[i] = s.at(p)
		}
		colour, opacity := shape.paint()
		if !shape.filled() {
			s.line(colour, shape.lineWidth(), points...)
			continue
		}
		s.fill(colour, opacity, points)
		if shape.style == solid && !s.y.categorical() { // parts a histogram's bars
			s.line(paper, 0.6, points[0], points[3])
		}
	}
	for _, c := range s.curves {
		for _, run := range c.runs {
			points := make([]xy, len(run))
			for i, p := range run {
				points[i] = s.at(p.xy)
			}
			s.curve(c.group, points...)
		}
	}
	s.drawDots()
	for _, m := range s.margins {
		s.text(smallStyle, xy{chartWidth - padding, s.at(xy{s.x.min, m.y}).y}, middleRight, m.text)
	}
}

// drawDots paints in layers of one path per group: short to write, and still darker where dots pile up.
func (s still) drawDots() {
	const layers = 30
	for layer := range slices.Chunk(s.dots, len(s.dots)/layers+1) {
		centres := make([][]xy, len(s.groups))
		for _, d := range layer {
			centres[d.group] = append(centres[d.group], s.at(d.xy))
		}
		for g, points := range centres {
			if len(points) > 0 {
				s.markers(group(g), s.dotRadius, s.dotOpacity, points...)
			}
		}
	}
	for i, d := range s.dots {
		if label, ok := s.dotLabels[i]; ok {
			b, a := label.box, label.side.anchor()
			if d.fixed != nil {
				s.fill(paper, backingOpacity, rectangle(b.left, b.top, b.right, b.bottom))
			}
			s.text(smallStyle, xy{b.left + a.x*b.width(), b.top + a.y*b.height()}, a, label.lines...)
		}
	}
}

// shades is how many colours of a ramp a picture uses. One more place in its palette is for empty cells.
const shades = 255

// rampImage paints each pixel with the ramp's colour at a share from 0 to 1, or with paper for NaN.
func rampImage(r ramp, width, height int, share func(x, y int) float64) image.Image {
	palette := make(color.Palette, shades, shades+1)
	for i := range palette {
		palette[i] = r.at(float64(i) / (shades - 1)).with(1)
	}
	picture := image.NewPaletted(image.Rect(0, 0, width, height), append(palette, paper.with(1)))
	for y := range height {
		for x := range width {
			index := uint8(shades)
			if t := share(x, y); !math.IsNaN(t) {
				index = uint8(math.Round(t * (shades - 1)))
			}
			picture.SetColorIndex(x, y, index)
		}
	}
	return picture
}

func (s still) drawColourBar() {
	low, high := s.colourBarEnds()
	y := s.keyTop + keyRowHeight/2
	left := padding + bodyStyle.width(low) + gap
	s.text(bodyStyle, xy{padding, y}, middleLeft, low)
	s.image(box{left, y - 5, left + colourBarSize, y + 5}, rampImage(s.cells.ramp, colourBarSize, 10,
		func(x, _ int) float64 { return float64(x) / (colourBarSize - 1) }))
	s.text(bodyStyle, xy{left + colourBarSize + gap, y}, middleLeft, high)
}

// drawCells paints the grid as one image, which is a tenth of the bytes of a rectangle per cell.
func (s still) drawCells() {
	rows, columns := len(s.y.names), len(s.x.names)
	if rows == 0 || columns == 0 {
		return
	}
	// Viewers blur an image that they enlarge, so a cell gets the pixels that it covers.
	wide, tall := int(math.Ceil(s.plot.width()/s.x.max)), int(math.Ceil(s.plot.height()/s.y.max))
	s.image(s.plot, rampImage(s.cells.ramp, columns*wide, rows*tall, func(x, y int) float64 {
		if v := s.cells.values[y/tall][x/wide]; finite(v) {
			return s.cells.scale.share(v)
		}
		return math.NaN()
	}))
	if !s.cellNumbers {
		return
	}
	for i, row := range s.cells.values {
		for j, v := range row {
			if finite(v) {
				style := textStyle{size: smallStyle.size, colour: s.cells.colour(v).readableInk()}
				s.text(style, s.at(xy{float64(j) + 0.5, float64(i) + 0.5}), middleCentre, s.cells.text(v))
			}
		}
	}
}
