package plots

import (
	"image"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// painter draws on a gonum canvas in the layout's coordinates, where y runs downwards.
type painter struct {
	canvas vg.Canvas
	height float64
}

// point rounds to a tenth of a pixel, which shortens an SVG.
func (p painter) point(at xy) vg.Point {
	return vg.Point{X: vg.Length(math.Round(10*at.x) / 10), Y: vg.Length(math.Round(10*(p.height-at.y)) / 10)}
}

func (p painter) path(points []xy) vg.Path {
	var path vg.Path
	path.Move(p.point(points[0]))
	for _, at := range points[1:] {
		path.Line(p.point(at))
	}
	return path
}

func (p painter) outline(points []xy) vg.Path {
	path := p.path(points)
	path.Close()
	return path
}

func (p painter) fill(colour rgb, opacity float64, points []xy) {
	p.canvas.SetColor(colour.with(opacity))
	p.canvas.Fill(p.outline(points))
}

func (p painter) line(colour rgb, width float64, points ...xy) {
	p.canvas.SetColor(colour.with(1))
	p.canvas.SetLineWidth(vg.Length(width))
	p.canvas.Stroke(p.path(points))
}

func (p painter) curve(g group, points ...xy) {
	if g.dashed() {
		p.canvas.SetLineDash([]vg.Length{5, 4}, 0)
		defer p.canvas.SetLineDash(nil, 0)
	}
	p.line(g.colour(), lineWidth, points...)
}

// markers draws dots as one path.
func (p painter) markers(g group, r, opacity float64, centres ...xy) {
	p.canvas.SetColor(g.colour().with(opacity))
	var path vg.Path
	if _, isSVG := p.canvas.(*vgsvg.Canvas); isSVG && g.marker() == circle {
		// With round caps, a stroke of no length is a disc in a sixth of the bytes.
		for _, at := range centres {
			path = append(path, p.outline([]xy{at})...)
		}
		p.canvas.SetLineWidth(vg.Length(2 * r))
		p.canvas.Stroke(path)
		return
	}
	corners := map[marker]int{triangle: 3, diamond: 4, circle: 24}[g.marker()]
	if g.marker() != circle {
		r *= 1.3 // to look as large as a disc
	}
	for _, at := range centres {
		points := make([]xy, corners)
		for i := range points {
			sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(corners))
			points[i] = xy{at.x + r*sin, at.y - r*cos}
		}
		path = append(path, p.outline(points)...)
	}
	p.canvas.Fill(path)
}

func (p painter) image(area box, picture image.Image) {
	p.canvas.DrawImage(vg.Rectangle{Min: p.point(xy{area.left, area.bottom}), Max: p.point(xy{area.right, area.top})}, picture)
}

// anchor is the point of a block of text that is placed, as shares of its width and height.
type anchor xy

var (
	topLeft      = anchor{0, 0}
	topCentre    = anchor{0.5, 0}
	middleLeft   = anchor{0, 0.5}
	middleCentre = anchor{0.5, 0.5}
	middleRight  = anchor{1, 0.5}
	bottomCentre = anchor{0.5, 1}
)

func (p painter) text(style textStyle, at xy, a anchor, lines ...string) {
	p.canvas.SetColor(style.colour.with(1))
	top := at.y - a.y*style.height(lines)
	for i, line := range lines {
		baseline := top + (float64(i)+0.5)*style.lineHeight() + 0.35*style.size
		p.canvas.FillString(style.face(), p.point(xy{at.x - a.x*style.width(line), baseline}), line)
	}
}

// turnedText writes text turned anticlockwise about its anchor.
func (p painter) turnedText(style textStyle, at xy, a anchor, degrees float64, lines ...string) {
	p.canvas.Push()
	defer p.canvas.Pop()
	p.canvas.Translate(p.point(at))
	p.canvas.Rotate(degrees * math.Pi / 180)
	painter{canvas: p.canvas}.text(style, xy{}, a, lines...)
}
