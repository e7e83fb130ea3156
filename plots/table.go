package plots

import (
	"fmt"
	"math"
	"strconv"
)

// Cell is one entry of a [Table]. The zero Cell is empty.
type Cell struct {
	text    string // a number's has no commas, and is empty for NaN
	numeric bool
}

// Text is a cell that stays as typed, even if it looks like a number or a formula.
func Text(text string) Cell { return Cell{text: text} }

// Number is a cell with v rounded to that many decimals. NaN shows as n/a, and is empty in CSV.
func Number(v float64, decimals int) Cell {
	if math.IsNaN(v) {
		return Cell{numeric: true}
	}
	return Cell{text: fixed(v, decimals), numeric: true}
}

// Exact is a cell with the fewest digits that read back as v.
func Exact(v float32) Cell {
	return Cell{text: strconv.FormatFloat(float64(v), 'f', -1, 32), numeric: true}
}

// Count is a cell with a whole number.
func Count(n int) Cell { return Cell{text: strconv.Itoa(n), numeric: true} }

// String is the cell as a reader sees it, with commas between a number's thousands.
func (c Cell) String() string {
	switch {
	case !c.numeric:
		return c.text
	case c.text == "":
		return missing
	}
	return grouped(c.text)
}

// Table is rows of cells under named columns. A column with numbers is aligned to the right.
type Table struct {
	Title, Note string
	Columns     []string
	Rows        [][]Cell // each as long as Columns
}

// Figures returns the table itself.
func (f Table) Figures() ([]Figure, error) { return []Figure{f}, nil }

// grid is a checked table.
type grid struct {
	title, note string
	rows        [][]Cell // the header first
	numeric     []bool   // by column
}

func textCells(texts []string) []Cell {
	cells := make([]Cell, len(texts))
	for i, text := range texts {
		cells[i] = Text(text)
	}
	return cells
}

func (f Table) prepare() (renderer, error) {
	header := textCells(f.Columns)
	g := grid{f.Title, f.Note, append([][]Cell{header}, f.Rows...), make([]bool, len(header))}
	for i, row := range f.Rows {
		if len(row) != len(header) {
			return nil, fmt.Errorf("table %q: row %d has %d cells for %d columns", f.Title, i+1, len(row), len(header))
		}
		for j, cell := range row {
			g.numeric[j] = g.numeric[j] || cell.numeric
		}
	}
	return g, nil
}

func (g grid) render(format Format) ([]byte, error) {
	switch format {
	case HTML:
		return page(g.title, g.html()), nil
	case Markdown:
		return []byte(g.markdown()), nil
	case CSV:
		return g.csv()
	case TeX:
		return []byte(g.tex()), nil
	case Plain:
		return []byte(g.plain()), nil
	}
	return nil, formatError(format, "a table", ".md, .csv, .tex, .html or .txt")
}

func (g grid) embed() (Output, error) { return Output{HTML: g.html(), Plain: g.plain()}, nil }
