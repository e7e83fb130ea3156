package recnb

import (
	"gonum.org/v1/gonum/stat"

	"github.com/recnb/recnb/plots"
)

// Transitions shows, for some items by raw id, how the model scores each as the next one when another is all that it
// knows of a user. A score is in standard deviations above that row's mean over all items.
func (r Run) Transitions(items ...string) plots.View {
	return lazyFigure(func() (plots.Figure, error) {
		trained, err := r.Trained()
		if err != nil {
			return nil, err
		}
		chosen, err := trained.question("", items)
		if err != nil {
			return nil, err
		}
		titles := trained.titles(chosen.History)
		heat := plots.HeatMap{Title: r.title() + ": what follows what", Rows: titles, Columns: titles,
			RowLabel: "last item", ColumnLabel: "next item", ValueLabel: "standardised score"}
		for _, last := range items {
			scores, err := trained.Scores("", last)
			if err != nil {
				return nil, err
			}
			all := make([]float64, len(scores))
			for i, score := range scores {
				all[i] = float64(score)
			}
			mean, deviation := stat.MeanStdDev(all, nil)
			row := make([]float64, len(items))
			for i, next := range chosen.History {
				row[i] = stat.StdScore(all[next-1], mean, deviation)
			}
			heat.Values = append(heat.Values, row)
		}
		return heat, nil
	})
}
