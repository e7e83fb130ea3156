package recnb

import (
	"fmt"

	"github.com/recnb/recnb/plots"
)

// Figures shows what the split leaves for training and holds out and, for the click task, the fields.
func (t Task) Figures() ([]plots.Figure, error) {
	o, err := t.open()
	if err != nil {
		return nil, err
	}
	return o.figures(o.protocol().String() + "."), nil
}

// exampleEvents is how much of a history Example shows.
const exampleEvents = 8

// Example shows the end of one user's history, by raw id: what is trained on, what is held out, and any negatives.
func (t Task) Example(user string) plots.View {
	return lazyFigure(func() (plots.Figure, error) {
		o, err := t.open()
		if err != nil {
			return nil, err
		}
		table, err := o.example(user)
		table.Title = fmt.Sprintf("User %s of %s", user, t.source.Name())
		return table, err
	})
}

// countTable returns a table of counts and the function that adds a row.
func countTable(title, note string) (*plots.Table, func(what string, count int)) {
	table := &plots.Table{Title: title, Note: note, Columns: []string{"What", "Count"}}
	return table, func(what string, count int) {
		table.Rows = append(table.Rows, []plots.Cell{plots.Text(what), plots.Count(count)})
	}
}
