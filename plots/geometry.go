package plots

import "math"

func (p xy) distance(o xy) float64 { return math.Sqrt((p.x-o.x)*(p.x-o.x) + (p.y-o.y)*(p.y-o.y)) }

func (b box) grown(by float64) box { return box{b.left - by, b.top - by, b.right + by, b.bottom + by} }

// with is the smallest box that holds both.
func (b box) with(o box) box {
	return box{min(b.left, o.left), min(b.top, o.top), max(b.right, o.right), max(b.bottom, o.bottom)}
}

type segment struct{ from, to xy }

// turn is positive for points on one side of the segment's line and negative for those on the other.
func (s segment) turn(p xy) float64 {
	return (s.to.x-s.from.x)*(p.y-s.from.y) - (s.to.y-s.from.y)*(p.x-s.from.x)
}

func (s segment) crosses(o segment) bool {
	return s.turn(o.from)*s.turn(o.to) < 0 && o.turn(s.from)*o.turn(s.to) < 0
}

// runsAlong reports whether the way from the segment's start to p is within 14 degrees of the segment.
func (s segment) runsAlong(p xy) bool {
	ahead := (s.to.x-s.from.x)*(p.x-s.from.x) + (s.to.y-s.from.y)*(p.y-s.from.y)
	return math.Abs(s.turn(p)) < ahead/4
}

// enters reports whether some of the segment lies in the box: neither an axis nor the segment's line parts them.
func (s segment) enters(b box) bool {
	dx, dy := s.to.x-s.from.x, s.to.y-s.from.y
	centre := xy{(b.left + b.right) / 2, (b.top + b.bottom) / 2}
	return 2*math.Abs(s.turn(centre)) < math.Abs(dx)*b.height()+math.Abs(dy)*b.width() &&
		math.Abs(s.from.x+s.to.x-2*centre.x) < math.Abs(dx)+b.width() &&
		math.Abs(s.from.y+s.to.y-2*centre.y) < math.Abs(dy)+b.height()
}

// side is where a label lies from its dot, as ECharts names it.
type side string

const (
	toRight side = "right"
	toLeft  side = "left"
	above   side = "top"
	below   side = "bottom"
)

// sides are in order of preference.
var sides = [...]side{toRight, toLeft, above, below}

// anchor is the point of the label that faces the dot.
func (s side) anchor() anchor {
	switch s {
	case toRight:
		return middleLeft
	case toLeft:
		return middleRight
	case above:
		return bottomCentre
	}
	return topCentre
}

// box is the room of a label of that size beside a dot.
func (s side) box(centre xy, radius float64, size xy) box {
	a, away := s.anchor(), radius+4
	left, top := centre.x+(1-2*a.x)*away-a.x*size.x, centre.y+(1-2*a.y)*away-a.y*size.y
	return box{left, top, left + size.x, top + size.y}
}
