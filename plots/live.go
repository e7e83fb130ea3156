package plots

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"
	"github.com/go-echarts/go-echarts/v2/types"
)

// liveChart is all that live.js needs. It is data only: the script adds the functions that ECharts
// calls, so no user's text is ever read as code or as one of ECharts' templates.
type liveChart struct {
	Options   map[string]any `json:"options"`
	AssetHost string         `json:"assetHost"`
	Width     float64        `json:"width"`
	Height    float64        `json:"height"`
	// A series is named by its group's position in Groups and Legend.
	Groups []string       `json:"groups,omitempty"`
	Legend map[int]string `json:"legend,omitempty"`
	// Full names, for tooltips.
	Labels  [3]string `json:"labels"` // x, y, a cell's value
	Columns []string  `json:"columns,omitempty"`
	Rows    []string  `json:"rows,omitempty"`
}

// liveItem is an element of a series' data.
type liveItem struct {
	Value  []float64   `json:"value"`
	Name   string      `json:"name,omitempty"`
	Label  *opts.Label `json:"label,omitempty"`
	Tip    string      `json:"tip,omitempty"`
	Text   string      `json:"text,omitempty"`   // written beside the item or on it
	Points [][]float64 `json:"points,omitempty"` // a shape's corners
	Width  float64     `json:"width,omitempty"`  // a line's, if not the usual
}

// colourBar has the range that opts.VisualMap would round to float32 and, at 0, leave out.
type colourBar struct {
	opts.VisualMap
	Min        float64 `json:"min"`
	Max        float64 `json:"max"`
	Precision  int     `json:"precision"`
	ItemWidth  int     `json:"itemWidth"`
	ItemHeight int     `json:"itemHeight"`
	Padding    int     `json:"padding"`
}

func pixels(length float64) string { return strconv.Itoa(int(length)) }

// live describes the part of the layout between the title and the note, which the page writes itself.
func (l *layout) live() liveChart {
	live := liveChart{
		Width: chartWidth, Height: l.noteTop - l.keyTop,
		Groups: l.groups, Legend: map[int]string{}, Labels: [3]string{l.x.Label, l.y.Label},
	}
	var entries []string
	for _, row := range l.legend {
		for _, e := range row {
			entries, live.Legend[int(e.group)] = append(entries, seriesName(e.group)), e.text
		}
	}
	swatch := swatchWidth
	if len(l.curves) == 0 && len(l.dots) > 0 {
		swatch = 10 // or ECharts stretches the markers
	}
	chart := charts.NewCustom()
	chart.SetGlobalOptions(
		charts.WithAnimation(false),
		charts.WithGridOpts(opts.Grid{
			Left: pixels(l.plot.left), Top: pixels(l.plot.top - l.keyTop),
			Width: pixels(l.plot.width()), Height: pixels(l.plot.height()),
		}),
		charts.WithLegendOpts(opts.Legend{
			Show: opts.Bool(len(entries) > 0), Data: entries, Left: pixels(padding), Top: "4", Padding: 0,
			Width: pixels(legendWidth + 4), ItemWidth: swatch, ItemHeight: 10, TextStyle: &opts.TextStyle{Color: ink.String()},
		}),
	)
	chart.XAxisList = []opts.XAxis{liveAxis(&l.x, l.xAxis)}
	chart.YAxisList = l.liveYAxes()
	if l.bare {
		chart.XAxisList[0].Show, chart.YAxisList[0].Show = opts.Bool(false), opts.Bool(false)
	}
	chart.MultiSeries = l.liveSeries()
	live.Options, live.AssetHost = chart.JSON(), chart.AssetsHost
	if l.cells != nil {
		live.Options["visualMap"] = l.liveColourBar()
		live.Labels[2], live.Columns, live.Rows = l.cells.scale.Label, l.x.names, l.y.names
	}
	return live
}

func liveAxis(s *scale, a axisLayout) opts.XAxis {
	axis := opts.XAxis{
		Name: strings.Join(a.label, "\n"), NameLocation: "middle", NameGap: int(a.depth),
		AxisLine:  &opts.AxisLine{Show: opts.Bool(true), OnZero: opts.Bool(false), LineStyle: &opts.LineStyle{Color: axisInk.String()}},
		AxisLabel: &opts.AxisLabel{Color: a.style.colour.String(), FontSize: int(a.style.size), Rotate: a.angle},
	}
	if s.categorical() {
		names := make([]string, len(s.names))
		for _, t := range a.ticks {
			names[int(t.value)] = strings.Join(t.lines, "\n")
		}
		axis.Type, axis.Data, axis.AxisLabel.Interval = "category", names, "0"
		return axis
	}
	axis.Type, axis.Min, axis.Max, axis.SplitNumber = "value", s.min, s.max, len(a.ticks)+1
	if s.Log {
		axis.Type = "log"
	} else if !s.fractional {
		axis.MinInterval = 1
	}
	axis.SplitLine = &opts.SplitLine{LineStyle: &opts.LineStyle{Color: gridInk.String()}}
	axis.AxisLabel.HideOverlap = opts.Bool(true)
	// ECharts would label both ends, however odd the numbers there.
	round := func(end float64) types.Bool {
		return opts.Bool(s.Log || slices.ContainsFunc(a.ticks, func(t tick) bool { return t.value == end }))
	}
	axis.AxisLabel.ShowMinLabel, axis.AxisLabel.ShowMaxLabel = round(s.min), round(s.max)
	return axis
}

// liveYAxes returns the axis that the reader sees and, for bars, a hidden one on which marks can lie
// between the middles of rows.
func (l *layout) liveYAxes() []opts.YAxis {
	a := liveAxis(&l.y, l.yAxis)
	axes := []opts.YAxis{{
		Type: a.Type, Data: a.Data, Min: a.Min, Max: a.Max, Inverse: opts.Bool(l.y.categorical()),
		Name: a.Name, NameLocation: a.NameLocation, NameGap: a.NameGap, SplitNumber: a.SplitNumber, MinInterval: a.MinInterval,
		AxisLine: a.AxisLine, AxisLabel: a.AxisLabel, SplitLine: a.SplitLine,
	}}
	if l.hasRows() {
		axes = append(axes, opts.YAxis{Type: "value", Min: 0, Max: l.y.max, Inverse: opts.Bool(true), Show: opts.Bool(false)})
	}
	return axes
}

func (s *scene) hasRows() bool { return s.y.categorical() && s.cells == nil }

func (l *layout) liveColourBar() colourBar {
	low, high := l.colourBarEnds()
	var colours []string
	for _, c := range l.cells.ramp {
		colours = append(colours, c.String())
	}
	s := l.cells.scale
	return colourBar{
		VisualMap: opts.VisualMap{
			Type: "continuous", Calculable: opts.Bool(false), Dimension: "2", Orient: "horizontal", Left: pixels(padding), Top: "4",
			Text: []string{high, low}, TextStyle: &opts.TextStyle{Color: ink.String()}, InRange: &opts.VisualMapInRange{Color: colours},
		},
		Min: s.min, Max: s.max, Precision: min(max(2-exponent(s.max-s.min), 0), 20), ItemWidth: 10, ItemHeight: colourBarSize,
	}
}

func seriesName(g group) string { return fmt.Sprint(g) }

// trim drops the digits of v that no one can see, which halves the size of an output.
func (s *scale) trim(v float64) float64 {
	if whole(v) {
		return v
	}
	return s.clamp(rounded(v, s.digits()))
}

func (l *layout) trim(p xy) []float64 { return []float64{l.x.trim(p.x), l.y.trim(p.y)} }

// liveSeries lists lines first and dots second, since the legend shows a group's first series.
func (l *layout) liveSeries() charts.MultiSeries {
	series := charts.MultiSeries{}
	for _, c := range l.curves {
		series = append(series, l.liveCurve(c))
	}
	series = append(series, l.liveDots()...)
	series = append(series, l.liveShapes()...)
	if len(l.margins) > 0 {
		var items []liveItem
		for _, m := range l.margins {
			items = append(items, liveItem{Value: l.trim(xy{l.x.min, m.y}), Text: m.text})
		}
		series = append(series, charts.SingleSeries{Type: types.ChartCustom, RenderItem: "margin", Data: items})
	}
	if l.cells != nil {
		series = append(series, l.liveCells())
	}
	if l.hasRows() {
		for i := range series {
			series[i].YAxisIndex = 1
		}
	}
	return series
}

func (l *layout) liveCurve(c curve) charts.SingleSeries {
	data := [][]float64{}
	for i, run := range c.runs {
		if i > 0 {
			data = append(data, nil) // a gap
		}
		for _, p := range run {
			values := l.trim(p.xy)
			if l.y.accepts(p.low) && l.y.accepts(p.high) {
				values = append(values, l.y.trim(p.low), l.y.trim(p.high))
			}
			data = append(data, values)
		}
	}
	style := &opts.LineStyle{Width: lineWidth}
	if c.group.dashed() {
		style.Type = "dashed"
	}
	return charts.SingleSeries{
		Type: types.ChartLine, Name: seriesName(c.group), Color: c.group.colour().String(), Data: data,
		LineStyle: style, Symbol: string(c.group.marker()), SymbolSize: 7, ShowSymbol: opts.Bool(false),
	}
}

func (l *layout) liveDots() charts.MultiSeries {
	data := make([][]any, len(l.groups)) // bare coordinates are shorter than a liveItem
	for i, d := range l.dots {
		item := liveItem{Value: l.trim(d.xy), Name: d.label, Tip: d.tip}
		if label, ok := l.dotLabels[i]; ok {
			item.Text, item.Label = strings.Join(label.lines, "\n"), &opts.Label{Show: opts.Bool(true), Position: string(label.side)}
			if d.fixed != nil {
				item.Label.LineHeight = float32(smallStyle.lineHeight())
				item.Label.BackgroundColor = fmt.Sprintf("%s%02x", paper, paper.with(backingOpacity).A)
			}
		}
		if d.label == "" && d.tip == "" {
			data[d.group] = append(data[d.group], item.Value)
		} else {
			data[d.group] = append(data[d.group], item)
		}
	}
	var series charts.MultiSeries
	for i, items := range data {
		if g := group(i); len(items) > 0 {
			series = append(series, charts.SingleSeries{
				Type: types.ChartScatter, Name: seriesName(g), Color: g.colour().String(), Data: items,
				Symbol: string(g.marker()), SymbolSize: 2 * l.dotRadius,
				ItemStyle: &opts.ItemStyle{Opacity: opts.Float(float32(l.dotOpacity))},
				Label:     &opts.Label{Color: ink.String(), FontSize: float32(smallStyle.size)},
			})
		}
	}
	return series
}

// liveShapes makes one series of the shapes of each group and style.
func (l *layout) liveShapes() charts.MultiSeries {
	type key struct {
		group group
		style shapeStyle
	}
	var series charts.MultiSeries
	position := map[key]int{}
	for _, s := range l.shapes {
		i, seen := position[key{s.group, s.style}]
		if !seen {
			i, position[key{s.group, s.style}] = len(series), len(series)
			colour, opacity := s.paint()
			series = append(series, charts.SingleSeries{
				Type: types.ChartCustom, Name: seriesName(s.group), RenderItem: types.FuncStr(s.style), Data: []liveItem{},
				ItemStyle: &opts.ItemStyle{Color: colour.String(), Opacity: opts.Float(float32(opacity))},
			})
		}
		item := liveItem{Value: l.trim(s.points[0]), Tip: s.tip, Width: s.width}
		for _, p := range s.points {
			item.Points = append(item.Points, l.trim(p))
		}
		series[i].Data = append(series[i].Data.([]liveItem), item)
	}
	return series
}

func (l *layout) liveCells() charts.SingleSeries {
	data := []any{}
	for i, row := range l.cells.values {
		for j, v := range row {
			if !finite(v) {
				continue
			}
			values := []float64{float64(j), float64(i), l.cells.scale.trim(v)}
			if l.cellNumbers {
				data = append(data, liveItem{Value: values, Text: l.cells.text(v), Label: &opts.Label{Color: l.cells.colour(v).readableInk().String()}})
			} else {
				data = append(data, values)
			}
		}
	}
	return charts.SingleSeries{
		Type: types.ChartHeatMap, Data: data,
		Label: &opts.Label{Show: opts.Bool(l.cellNumbers), FontSize: float32(smallStyle.size)},
	}
}
