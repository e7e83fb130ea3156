// Package plots describes figures and tables as plain structs of numbers.
package plots

import (
	"errors"
	"strconv"
)

// View is anything that can be shown: a figure, or a lazy result that makes figures when asked.
type View interface{ Figures() ([]Figure, error) }

// Figure is one of this package's kinds.
type Figure interface {
	View
	figure()
}

type Axis struct {
	Label string
	Log   bool
}
type Series struct {
	Name            string
	X, Y, Low, High []float64
}
type Lines struct {
	Title, Note string
	X, Y        Axis
	Series      []Series
}
type Bar struct {
	Label, Group     string
	Value, Low, High float64
}
type Bars struct {
	Title, Note string
	Value       Axis
	Bars        []Bar
}
type Forest struct {
	Title, Note string
	Value       Axis
	Rows        []Bar
}
type HeatMap struct {
	Title, Note, RowLabel, ColumnLabel, ValueLabel string
	Rows, Columns                                  []string
	Values                                         [][]float64
}
type Point struct {
	X, Y         float64
	Label, Group string
}
type Scatter struct {
	Title, Note string
	X, Y        Axis
	Points      []Point
}
type Histogram struct {
	Title, Note string
	X           Axis
	CountLabel  string
	Values      []float64
	Bins        int
}
type Cell struct{ text string }

func Text(s string) Cell                  { return Cell{s} }
func Number(v float64, decimals int) Cell { return Cell{strconv.FormatFloat(v, 'f', decimals, 64)} }
func Count(n int) Cell                    { return Cell{strconv.Itoa(n)} }
func (c Cell) String() string             { return c.text }

type Table struct {
	Title, Note string
	Columns     []string
	Rows        [][]Cell
}
type Note string
type Code string

func Save(path string, f Figure) error         { return errors.ErrUnsupported }
func (f Lines) Figures() ([]Figure, error)     { return []Figure{f}, nil }
func (Lines) figure()                          {}
func (f Bars) Figures() ([]Figure, error)      { return []Figure{f}, nil }
func (Bars) figure()                           {}
func (f Forest) Figures() ([]Figure, error)    { return []Figure{f}, nil }
func (Forest) figure()                         {}
func (f HeatMap) Figures() ([]Figure, error)   { return []Figure{f}, nil }
func (HeatMap) figure()                        {}
func (f Scatter) Figures() ([]Figure, error)   { return []Figure{f}, nil }
func (Scatter) figure()                        {}
func (f Histogram) Figures() ([]Figure, error) { return []Figure{f}, nil }
func (Histogram) figure()                      {}
func (f Table) Figures() ([]Figure, error)     { return []Figure{f}, nil }
func (Table) figure()                          {}
func (f Note) Figures() ([]Figure, error)      { return []Figure{f}, nil }
func (Note) figure()                           {}
func (f Code) Figures() ([]Figure, error)      { return []Figure{f}, nil }
func (Code) figure()                           {}
