// Package plots describes figures and tables as plain structs of numbers.
//
// A chart is described once and drawn twice: live by ECharts, with tooltips and zoom, and as a still
// picture in SVG, PNG or PDF. Values that an axis cannot place (infinite ones, or those not above 0 on
// a log axis) are left out and counted in the chart's note.
package plots

// View is anything that can be shown: a figure, or a lazy result that makes figures when asked.
type View interface {
	Figures() ([]Figure, error)
}

// Figure is a chart ([Lines], [Bars], [Forest], [HeatMap], [Scatter], [Histogram], [Network]), a [Table],
// a [Note] or [Code].
type Figure interface {
	View
	// prepare checks the figure and does the work that all formats share.
	prepare() (renderer, error)
}

// renderer writes a checked figure.
type renderer interface {
	render(Format) ([]byte, error)
	embed() (Output, error)
}

// Axis is a numeric axis. Its range follows the data.
type Axis struct {
	Label string
	Log   bool
}
