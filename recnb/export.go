package recnb

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/recnb/recnb/plots"
)

// Export is the recipe of a long table with raw ids. Save it, call Rows, or show its first rows.
type Export[Row exportRow] struct {
	title string
	rows  func() ([]Row, error)
}

type exportRow interface {
	Suggestion | Vector
	columns() []string
	cells(number func(float32) plots.Cell) []plots.Cell
}

// Suggestion is one item in one user's list.
type Suggestion struct {
	User  string  `json:"user"`
	Rank  int     `json:"rank"` // from 1
	Item  string  `json:"item"`
	Title string  `json:"title"`
	Score float32 `json:"score"`
}

func (Suggestion) columns() []string { return []string{"user", "rank", "item", "title", "score"} }

func (s Suggestion) cells(number func(float32) plots.Cell) []plots.Cell {
	return []plots.Cell{plots.Text(s.User), plots.Count(s.Rank), plots.Text(s.Item), plots.Text(s.Title), number(s.Score)}
}

// Vector is the embedding of an item or a user.
type Vector struct {
	ID     string    `json:"id"`
	Title  string    `json:"title,omitempty"` // of an item
	Values []float32 `json:"values"`
}

func (v Vector) columns() []string {
	columns := []string{"id"}
	if v.Title != "" {
		columns = append(columns, "title")
	}
	for i := range v.Values {
		columns = append(columns, fmt.Sprint("v", i+1))
	}
	return columns
}

func (v Vector) cells(number func(float32) plots.Cell) []plots.Cell {
	cells := []plots.Cell{plots.Text(v.ID)}
	if v.Title != "" {
		cells = append(cells, plots.Text(v.Title))
	}
	for _, value := range v.Values {
		cells = append(cells, number(value))
	}
	return cells
}

// Rows computes the table.
func (e Export[Row]) Rows() ([]Row, error) { return e.rows() }

// Save writes the table as .csv or .jsonl, whole or not at all. In CSV, text that a spreadsheet would run as a formula
// gets an apostrophe in front. JSON Lines keeps every id as it is.
func (e Export[Row]) Save(path string) error {
	write := map[string]func(io.Writer, []Row) error{".csv": writeCSV[Row], ".jsonl": writeJSONLines[Row]}[strings.ToLower(filepath.Ext(path))]
	if write == nil {
		return fmt.Errorf("%s: the name must end in .csv or .jsonl", path)
	}
	rows, err := e.rows()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := renameio.NewPendingFile(path, renameio.WithPermissions(0o644))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }() // does nothing once the file is in place
	if err := write(file, rows); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

func columnsOf[Row exportRow](rows []Row) []string {
	var first Row
	if len(rows) > 0 {
		first = rows[0]
	}
	return first.columns()
}

func writeCSV[Row exportRow](w io.Writer, rows []Row) error {
	return plots.WriteCSV(w, columnsOf(rows), func(yield func([]plots.Cell) bool) {
		for _, row := range rows {
			if !yield(row.cells(plots.Exact)) {
				return
			}
		}
	})
}

func writeJSONLines[Row exportRow](w io.Writer, rows []Row) error {
	buffer := bufio.NewWriter(w)
	encoder := json.NewEncoder(buffer)
	for _, row := range rows {
		if err := encoder.Encode(row); err != nil {
			return err
		}
	}
	return buffer.Flush()
}

// How much of an export is shown.
const (
	shownRows    = 6
	shownColumns = 8
)

// Figures shows the table's first rows and columns.
func (e Export[Row]) Figures() ([]plots.Figure, error) {
	rows, err := e.rows()
	if err != nil {
		return nil, err
	}
	columns := columnsOf(rows)
	table := plots.Table{Title: e.title, Columns: columns[:min(len(columns), shownColumns)],
		Note: fmt.Sprintf("The start of %v rows of %d columns.", plots.Count(len(rows)), len(columns))}
	for _, row := range rows[:min(len(rows), shownRows)] {
		cells := row.cells(func(v float32) plots.Cell { return plots.Number(float64(v), 3) })
		table.Rows = append(table.Rows, cells[:len(table.Columns)])
	}
	return table.Figures()
}
