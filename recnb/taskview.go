package recnb

import (
	"fmt"
	"slices"
	"strings"

	"github.com/recnb/recnb/internal/nextitem"
	"github.com/recnb/recnb/plots"
)

// Figures shows what the split leaves for training and holds out.
func (t Task) Figures() ([]plots.Figure, error) {
	o, err := t.open()
	if err != nil {
		return nil, err
	}
	table := plots.Table{Title: "Next-item task", Note: o.protocol().String() + ".", Columns: []string{"What", "Count"}}
	add := func(what string, count int) {
		table.Rows = append(table.Rows, []plots.Cell{plots.Text(what), plots.Count(count)})
	}
	add("training events", o.Stats.Events)
	add("users with training events", o.Users)
	add("items with training events", o.Items)
	add("validation cases", o.ValidCases)
	add("test cases", o.TestCases)
	add("test cases of a user without training events", o.ColdUsers)
	add("test targets without training events (always misses)", o.ColdTargets)
	add("test targets that repeat an item of their history", o.RepeatedTargets)
	return table.Figures()
}

// Example shows the end of one user's history, by raw id: what is trained on, what is held out, and any negatives.
func (t Task) Example(user string) plots.View {
	const shown = 8
	return lazyFigure(func() (plots.Figure, error) {
		o, err := t.open()
		if err != nil {
			return nil, err
		}
		data, err := o.data()
		if err != nil {
			return nil, err
		}
		end, err := historyEnd(data, user)
		if err != nil {
			return nil, err
		}
		table := plots.Table{Title: fmt.Sprintf("User %s of %s", user, t.source.Name()), Columns: []string{"Event", "Id", "Title", "Use"}}
		for c := (nextitem.Case{User: end.User, Place: max(0, end.Place-shown)}); c.Place < end.Place; c.Place++ {
			item, use := data.Target(c), "training"
			if slices.Contains(data.Valid, c) {
				use = "validation target"
			} else if slices.Contains(data.Test, c) {
				use, table.Note = "test target", negativesNote(data, c, o.rules())
			}
			title := data.Titles[item]
			if item == 0 {
				title = "(an item without training events)"
			}
			table.Rows = append(table.Rows, []plots.Cell{plots.Count(int(c.Place + 1)), plots.Text(data.ItemIDs[item]), plots.Text(title), plots.Text(use)})
		}
		return table, nil
	})
}

// historyEnd is the place after a user's last event.
func historyEnd(data *nextitem.Data, user string) (nextitem.Case, error) {
	index := int32(slices.Index(data.UserIDs, user))
	if index < 1 {
		return nextitem.Case{}, fmt.Errorf("the user %q is not in the data", user)
	}
	return nextitem.Case{User: index, Place: int32(len(data.All.Of(index)))}, nil
}

func negativesNote(data *nextitem.Data, c nextitem.Case, rules nextitem.Rules) string {
	if rules.Negatives == 0 {
		return "A target is predicted from the events before it, and ranked against all items."
	}
	negatives := nextitem.SampledNegatives(data, rules)(c)
	var titles []string
	for _, item := range negatives[:min(len(negatives), 5)] {
		titles = append(titles, data.Titles[item])
	}
	return fmt.Sprintf("The test target is ranked against %d negatives, among them: %s.", len(negatives), strings.Join(titles, "; "))
}
