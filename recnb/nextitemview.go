package recnb

import (
	"fmt"
	"slices"
	"strings"

	"github.com/recnb/recnb/internal/nextitem"
	"github.com/recnb/recnb/plots"
)

func (o *nextItemProblem) figures(note string) []plots.Figure {
	title, events := "Next-item task", "training events"
	if o.Behaviours != nil {
		title, events = "Multi-behaviour task", "training pairs of a user and an item"
	}
	table, add := countTable(title, note)
	add(events, o.Stats.Events)
	add("users with training events", o.Users)
	add("items with training events", o.Items)
	add("validation cases", o.ValidCases)
	add("test cases", o.TestCases)
	add("test cases of a user without training events", o.ColdUsers)
	add("test targets without training events (always misses)", o.ColdTargets)
	add("test targets that repeat an item of their history", o.RepeatedTargets)
	if o.Behaviours == nil {
		return []plots.Figure{*table}
	}
	return []plots.Figure{*table, funnelTable(o.Behaviours)}
}

// funnelTable shows how each behaviour of the training pairs goes with the target, which comes first.
func funnelTable(behaviours []nextitem.BehaviourCounts) plots.Table {
	target := behaviours[0]
	table := plots.Table{Title: "Behaviours in training", Columns: []string{"Behaviour", "Pairs", "Users",
		fmt.Sprintf("%% that also have %q", target.Name), fmt.Sprintf("%% of %q pairs that have it", target.Name)}}
	for _, b := range slices.SortedStableFunc(slices.Values(behaviours), func(a, b nextitem.BehaviourCounts) int { return b.Pairs - a.Pairs }) {
		percentOf := func(pairs int) plots.Cell { return plots.Number(100*float64(b.WithTarget)/float64(pairs), 1) }
		table.Rows = append(table.Rows, []plots.Cell{plots.Text(b.Name), plots.Count(b.Pairs), plots.Count(b.Users), percentOf(b.Pairs), percentOf(target.Pairs)})
	}
	return table
}

func (o *nextItemProblem) example(user string) (plots.Table, error) {
	table := plots.Table{Columns: []string{"Event", "Id", "Title", "Use"}}
	data, err := o.data()
	if err != nil {
		return table, err
	}
	end, err := historyEnd(data, user)
	if err != nil {
		return table, err
	}
	for c := (nextitem.Case{User: end.User, Place: max(0, end.Place-exampleEvents)}); c.Place < end.Place; c.Place++ {
		item, use := data.Target(c), "training"
		if done := data.BehavioursOf(c.User, item); done != nil {
			use += ": " + strings.Join(done, ", ")
		}
		if slices.Contains(data.Valid, c) {
			use = "validation target"
		} else if slices.Contains(data.Test, c) {
			use, table.Note = "test target", negativesNote(data, c, o.rules)
		}
		title := data.Titles()[item]
		if item == 0 {
			title = "(an item without training events)"
		}
		table.Rows = append(table.Rows, []plots.Cell{plots.Count(int(c.Place + 1)), plots.Text(data.ItemIDs[item]), plots.Text(title), plots.Text(use)})
	}
	return table, nil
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
		titles = append(titles, data.Titles()[item])
	}
	return fmt.Sprintf("The test target is ranked against %d negatives, among them: %s.", len(negatives), strings.Join(titles, "; "))
}
