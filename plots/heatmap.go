package plots

import (
	"fmt"
	"math"
	"strconv"
)

// HeatMap is a grid of coloured cells, the first row on top. Values of both signs get diverging
// colours centred on 0. Numbers are written in the cells when they fit.
type HeatMap struct {
	Title, Note                       string
	RowLabel, ColumnLabel, ValueLabel string
	Rows, Columns                     []string    // if empty, they are numbered from 1
	Values                            [][]float64 // [row][column]; NaN is an empty cell
}

// Figures returns the chart itself.
func (f HeatMap) Figures() ([]Figure, error) { return []Figure{f}, nil }

const maxCells = 90_000

// cells is a heat map's grid and the meaning of its colours.
type cells struct {
	values [][]float64
	scale  scale
	ramp   ramp
}

func (c *cells) colour(v float64) rgb { return c.ramp.at(c.scale.share(v)) }

// text is the number written in a cell.
func (c *cells) text(v float64) string {
	size := max(c.scale.max, -c.scale.min)
	if !c.scale.fractional || size < 1e-3 || size >= 1e4 {
		return label(v, 2)
	}
	return fixed(v, max(1-exponent(size), 2-max(0, exponent(size))))
}

func (f HeatMap) prepare() (renderer, error) {
	rows, columns := f.Rows, f.Columns
	if len(rows) == 0 {
		rows = numbered(len(f.Values))
	}
	if len(columns) == 0 && len(f.Values) > 0 {
		columns = numbered(len(f.Values[0]))
	}
	if len(rows) != len(f.Values) {
		return nil, fmt.Errorf("chart %q names %d rows and has values for %d", f.Title, len(rows), len(f.Values))
	}
	if n := len(rows) * len(columns); n > maxCells {
		return nil, fmt.Errorf("chart %q has %s cells; the limit is %s", f.Title, Count(n), Count(maxCells))
	}
	s := newScene(f.Title, f.Note, categoryScale(f.ColumnLabel, columns), categoryScale(f.RowLabel, rows))
	s.plotHeight = min(max(30*s.y.max, 90), 550)
	s.cells = &cells{values: f.Values, scale: numericScale(Axis{Label: f.ValueLabel}), ramp: sequential}
	var drawn, hidden int
	for i, row := range f.Values {
		if len(row) != len(columns) {
			return nil, fmt.Errorf("chart %q: row %q has %d values for %d columns", f.Title, rows[i], len(row), len(columns))
		}
		s.cells.scale.include(row...)
		for _, v := range row {
			if finite(v) {
				drawn++
			} else if !math.IsNaN(v) {
				hidden++
			}
		}
	}
	s.cells.chooseColours()
	s.account(drawn, hidden)
	return s, nil
}

func (c *cells) chooseColours() {
	s := &c.scale
	// Colours start from 0 unless that would hide the differences.
	if s.flat() || min(math.Abs(s.min), math.Abs(s.max)) < 0.25*max(s.max, -s.min) {
		s.include(0)
	}
	switch {
	case s.flat():
		s.max = 1
	case s.max <= 0:
		c.ramp = diverging[:len(diverging)/2+1]
	case s.min < 0:
		s.include(-s.min, -s.max)
		c.ramp = diverging
	}
}

func numbered(n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = strconv.Itoa(i + 1)
	}
	return names
}
