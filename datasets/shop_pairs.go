package datasets

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/recnb/recnb/plots"
)

// PlantedPairs shows the simulated shop's n planted pairs whose triggers are
// visited most, and how often the complement is the very next visit.
func (s Source) PlantedPairs(n int) plots.View { return pairsView{s, n} }

type pairsView struct {
	source Source
	rows   int
}

func (v pairsView) Figures() ([]plots.Figure, error) {
	t, err := v.source.Truth()
	if err != nil {
		return nil, err
	}
	if len(t.Pairs) == 0 {
		return plots.Note(v.source.Name() + " has no planted pairs.").Figures()
	}
	l := t.Log
	visits, followed := make([]int, l.Items.Len()+1), map[Pair]int{}
	previous := -1
	for event, item := range l.Item {
		if l.Positive(event) {
			visits[item]++
			if previous >= 0 && l.User[previous] == l.User[event] {
				followed[Pair{l.Item[previous], item}]++
			}
			previous = event
		}
	}
	slices.SortStableFunc(t.Pairs, func(a, b Pair) int { return cmp.Compare(visits[b.Trigger], visits[a.Trigger]) })
	shown := t.Pairs[:min(max(v.rows, 0), len(t.Pairs))]
	table := plots.Table{
		Title:   "Planted complements",
		Note:    fmt.Sprintf("%s: the %d most visited of %d pairs", v.source.Name(), len(shown), len(t.Pairs)),
		Columns: []string{"Item", "After buying", "Item", "A shopper wants", "Visits", "Complement next"},
	}
	for _, p := range shown {
		table.Rows = append(table.Rows, []plots.Cell{
			plots.Text(l.Items.ID(p.Trigger)), plots.Text(l.Title(p.Trigger)),
			plots.Text(l.Items.ID(p.Complement)), plots.Text(l.Title(p.Complement)),
			plots.Count(visits[p.Trigger]), plots.Text(percent(followed[p], visits[p.Trigger])),
		})
	}
	return table.Figures()
}
