package plots

import (
	"fmt"
	"image/color"
	"math"
)

// rgb is a colour written 0xRRGGBB.
type rgb uint32

// A chart brings its own white paper, so that one picture reads on light and dark pages and in print.
const (
	paper     rgb = 0xffffff
	ink       rgb = 0x1f2328
	mutedInk  rgb = 0x57606a
	axisInk   rgb = 0x8c959f
	linkInk   rgb = 0xb1b9c2
	gridInk   rgb = 0xe6e9ed
	fontStack     = "Liberation Sans,Arial,Helvetica,sans-serif"

	bandOpacity    = 0.18
	backingOpacity = 0.85
	lineWidth      = 2
)

var (
	// groupColours are Okabe and Ito's colours without their yellow, then three of Paul Tol's.
	// Both sets are made for colour-blind readers.
	groupColours = [...]rgb{0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x444444, 0x882255, 0x999933, 0x332288}

	// Lightness changes steadily along each ramp (each half of diverging), so order never rests on hue.
	sequential = ramp{0xeef5fb, 0xb3d3ea, 0x5ba3d0, 0x1c68ac, 0x0a2c5e}
	diverging  = ramp{0x0a3f7a, 0x5ba3d0, 0xf3f3f1, 0xee9150, 0x8c2d04}
)

func (c rgb) String() string { return fmt.Sprintf("#%06x", uint32(c)) }

func (c rgb) with(opacity float64) color.NRGBA {
	return color.NRGBA{R: uint8(c >> 16), G: uint8(c >> 8), B: uint8(c), A: uint8(math.Round(255 * opacity))}
}

// readableInk is the colour of text on c.
func (c rgb) readableInk() rgb {
	if color.GrayModel.Convert(c.with(1)).(color.Gray).Y < 130 {
		return paper
	}
	return ink
}

// marker is a dot's outline, named as in ECharts.
type marker string

const (
	circle   marker = "circle"
	triangle marker = "triangle"
	diamond  marker = "diamond"
)

// group is a position in the legend. Once the colours run out, markers and dashes tell groups apart.
type group int

// noGroup marks what belongs to the chart as a whole.
const noGroup group = -1

func (g group) colour() rgb {
	if g == noGroup {
		return mutedInk
	}
	return groupColours[int(g)%len(groupColours)]
}

func (g group) marker() marker {
	return [...]marker{circle, triangle, diamond}[int(g)/len(groupColours)%3]
}

func (g group) dashed() bool { return g.marker() != circle }

// ramp is a run of evenly spaced colours.
type ramp []rgb

// at blends the colour at t, from 0 to 1.
func (r ramp) at(t float64) rgb {
	position := t * float64(len(r)-1)
	i := min(int(position), len(r)-2)
	var blend rgb
	for shift := 0; shift < 24; shift += 8 {
		from, to := float64(r[i]>>shift&0xff), float64(r[i+1]>>shift&0xff)
		blend |= rgb(math.Round(from+(to-from)*(position-float64(i)))) << shift
	}
	return blend
}
