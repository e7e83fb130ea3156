package plots

import (
	"math"
	"slices"
	"strconv"
)

// Lengths are in pixels, from the top left corner.
const (
	chartWidth    = 760
	padding       = 14
	textWidth     = chartWidth - 2*padding
	gap           = 8
	keyRowHeight  = 20
	swatchWidth   = 20
	legendGap     = 14
	legendWidth   = textWidth - 80 // leaves room for the live chart's buttons
	colourBarSize = 160
)

// box is an upright rectangle.
type box struct{ left, top, right, bottom float64 }

func (b box) width() float64  { return b.right - b.left }
func (b box) height() float64 { return b.bottom - b.top }

func (b box) overlaps(o box) bool {
	return b.left < o.right && o.left < b.right && b.top < o.bottom && o.top < b.bottom
}

func (b box) contains(o box) bool {
	return b.left <= o.left && o.right <= b.right && b.top <= o.top && o.bottom <= b.bottom
}

// layout gives everything in a scene its own room. From the top: title, key (legend or colour bar),
// plot with axes, note. The still and the live chart share it.
type layout struct {
	*scene
	titleLines, noteLines   []string
	legend                  [][]legendEntry // in rows
	keyTop, noteTop, height float64
	plot                    box
	xAxis, yAxis            axisLayout
	dotLabels               map[int]dotLabel // by position in dots
	cellNumbers             bool
}

type legendEntry struct {
	group group
	text  string
	left  float64
}

type axisLayout struct {
	ticks []tick
	style textStyle
	angle float64 // of the ticks' labels, in degrees
	every int     // only one category in so many has a tick
	depth float64 // from the plot to the axis's own label
	label []string
}

func (a axisLayout) widest() float64 {
	var widest float64
	for _, t := range a.ticks {
		widest = max(widest, a.style.width(t.lines...))
	}
	return widest
}

// extent is the room that the axis takes beside the plot.
func (a axisLayout) extent() float64 { return a.depth + bodyStyle.height(a.label) }

func (s *scene) layOut() *layout {
	l := &layout{scene: s, titleLines: titleStyle.paragraphs(s.title, textWidth), noteLines: noteStyle.paragraphs(s.note, textWidth)}
	l.keyTop = padding + titleStyle.height(l.titleLines) + 4
	l.flowLegend()
	l.plot.top = l.keyTop + keyRowHeight*float64(max(1, len(l.legend))) + gap
	l.plot.bottom = l.plot.top + s.plotHeight
	if s.bare {
		l.plot.left, l.plot.right = padding, chartWidth-padding
	} else {
		l.layOutAxes()
	}
	l.noteTop = math.Ceil(l.plot.bottom + l.xAxis.extent() + gap)
	l.height = l.noteTop + noteStyle.height(l.noteLines) + gap
	l.placeDotLabels()
	l.cellNumbers = l.numbersFitCells()
	return l
}

func (l *layout) layOutAxes() {
	l.layOutY()
	l.plot.left = math.Ceil(padding + l.yAxis.extent())
	l.plot.right = chartWidth - padding
	for _, m := range l.margins {
		l.plot.right = min(l.plot.right, math.Floor(chartWidth-padding-gap-smallStyle.width(m.text)))
	}
	if l.x.categorical() {
		l.layOutColumns()
	} else {
		l.layOutX()
	}
	l.xAxis.label = bodyStyle.wrap(l.x.Label, l.plot.width(), 3)
}

// at places a point of the data. Rows of categories run downwards.
func (l *layout) at(p xy) xy {
	up := l.y.share(p.y)
	if l.y.categorical() {
		up = 1 - up
	}
	return xy{l.plot.left + l.x.share(p.x)*l.plot.width(), l.plot.bottom - up*l.plot.height()}
}

func (l *layout) flowLegend() {
	used := math.Inf(1)
	for i, name := range l.groups {
		text := bodyStyle.shorten(name, legendWidth-swatchWidth-5)
		if text == "" {
			continue
		}
		width := swatchWidth + 5 + bodyStyle.width(text)
		if used+width > legendWidth {
			l.legend, used = append(l.legend, nil), 0
		}
		row := &l.legend[len(l.legend)-1]
		*row = append(*row, legendEntry{group(i), text, padding + used})
		used += width + legendGap
	}
}

// colourBarEnds returns the text before and after a heat map's colour bar.
func (l *layout) colourBarEnds() (low, high string) {
	s := &l.cells.scale
	low, high = label(s.min, s.digits()-2), label(s.max, s.digits()-2)
	if s.Label != "" {
		low = bodyStyle.shorten(s.Label, legendWidth-colourBarSize-30-bodyStyle.width(low+high)) + ": " + low
	}
	return low, high
}

// categoryAxis labels categories that lie pitch apart, in smaller type or only some of them if they are close.
func categoryAxis(names []string, pitch, width float64, maxLines int) axisLayout {
	a := axisLayout{style: bodyStyle, every: int(math.Ceil(10 / pitch))}
	if counting(names) { // a reader fills in the rest
		a.every = int(roundStep(max(1, 26/pitch)))
	}
	a.style.size = min(bodyStyle.size, math.Floor(pitch*float64(a.every))-1)
	maxLines = max(1, min(maxLines, int(pitch/a.style.lineHeight())))
	for i := 0; i < len(names); i += a.every {
		a.ticks = append(a.ticks, tick{float64(i) + 0.5, a.style.wrap(names[i], width, maxLines)})
	}
	return a
}

// counting reports whether the names are many consecutive whole numbers, such as positions.
func counting(names []string) bool {
	if len(names) <= 20 {
		return false
	}
	first, _ := strconv.Atoi(names[0]) // any other name fails the comparison
	for i, name := range names {
		if name != strconv.Itoa(first+i) {
			return false
		}
	}
	return true
}

func (l *layout) layOutY() {
	switch {
	case l.cells != nil:
		l.yAxis = categoryAxis(l.y.names, l.plotHeight/l.y.max, 180, 2)
	case l.y.categorical():
		l.yAxis = categoryAxis(l.y.names, l.plotHeight/l.y.max, 260, 2)
	default:
		l.yAxis = axisLayout{ticks: l.y.ticks(8), style: noteStyle}
	}
	l.yAxis.depth = gap + l.yAxis.widest() + gap
	l.yAxis.label = bodyStyle.wrap(l.y.Label, l.plotHeight, 3)
}

// layOutX takes as many ticks as have room, and keeps the outer ones inside the picture.
func (l *layout) layOutX() {
	l.xAxis = axisLayout{style: noteStyle, depth: gap + noteStyle.lineHeight() + 4}
	room := l.plot
	for limit := 10; limit >= 2; limit-- {
		l.xAxis.ticks = l.x.ticks(limit)
		half := math.Ceil(l.xAxis.widest() / 2)
		l.plot.left, l.plot.right = max(room.left, padding+half), min(room.right, chartWidth-padding-half)
		if float64(len(l.xAxis.ticks))*(2*half+2*gap) <= l.plot.width() {
			break
		}
	}
}

// layOutColumns writes a heat map's column names level if they fit, else slanted, else upright.
func (l *layout) layOutColumns() {
	const longest, widestCell = 170, 110
	l.plot.right = min(l.plot.right, l.plot.left+max(widestCell*l.x.max, 2*widestCell))
	pitch := func() float64 { return l.plot.width() / l.x.max }
	l.xAxis = categoryAxis(l.x.names, pitch(), longest, 1)
	widest := l.xAxis.widest()
	// A slanted name runs down and to the left of its column, and must not leave the picture.
	slantedLeft := math.Ceil(max(l.plot.left, padding+widest/math.Sqrt2))
	switch {
	case widest+4 <= pitch()*float64(l.xAxis.every) && widest <= pitch()+2*gap:
		l.xAxis.depth = l.xAxis.style.lineHeight()
	case (l.plot.right-slantedLeft)/l.x.max >= 20:
		l.plot.left = slantedLeft
		l.xAxis.angle, l.xAxis.depth = 45, (widest+l.xAxis.style.size)/math.Sqrt2
	default:
		l.xAxis.angle, l.xAxis.depth = 90, widest
	}
	l.xAxis.depth += gap + 4
}

func (l *layout) numbersFitCells() bool {
	if l.cells == nil || l.x.max*l.y.max > 200 || l.plot.height()/l.y.max < smallStyle.lineHeight() {
		return false
	}
	for _, row := range l.cells.values {
		for _, v := range row {
			if finite(v) && smallStyle.width(l.cells.text(v))+4 > l.plot.width()/l.x.max {
				return false
			}
		}
	}
	return true
}

// dotLabel is a label with a place beside its dot.
type dotLabel struct {
	lines []string
	side  side
	box   box
}

// placeDotLabels gives each label the first free side of its dot. One with none is left to the tooltip.
func (l *layout) placeDotLabels() {
	var taken []box
	r := l.dotRadius
	for _, d := range l.dots {
		if p := l.at(d.xy); d.label != "" || len(l.dots) <= crowdedDots {
			taken = append(taken, box{p.x - r, p.y - r, p.x + r, p.y + r})
		}
	}
	l.dotLabels = map[int]dotLabel{}
	for _, i := range l.writtenDots() {
		d := l.dots[i]
		beside := func(s side, lines []string) dotLabel {
			return dotLabel{lines, s, s.box(l.at(d.xy), r, smallStyle.extent(lines))}
		}
		if d.fixed != nil {
			l.dotLabels[i] = beside(d.fixed.side, d.fixed.lines)
			continue
		}
		for _, s := range sides {
			label := beside(s, []string{smallStyle.shorten(d.label, 200)})
			if l.plot.contains(label.box) && !slices.ContainsFunc(taken, label.box.overlaps) {
				l.dotLabels[i], taken = label, append(taken, label.box)
				break
			}
		}
	}
}
