package recnb

import (
	"errors"
	"fmt"

	"github.com/recnb/recnb/internal/clicks"
	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/plots"
	"github.com/recnb/recnb/recnb/metrics"
)

// TopLists tabulates, for runs on one click task, the novelty and diversity of what each ranks first among all items.
func TopLists(runs ...Run) plots.View {
	return lazyFigure(func() (plots.Figure, error) {
		results, err := resultsOf(runs)
		if err != nil {
			return nil, err
		}
		table := plots.Table{Title: "What each model ranks first", Columns: []string{"Model", "Test AUC", "Coverage", "Novelty", "Diversity"},
			Note: fmt.Sprintf("%s. 1 seed. The top %d of up to %d test users. Coverage is the share of items in some list, novelty the mean of "+
				"-log2(an item's share of the clicks), and diversity the share that two lists do not have in common.",
				results[0].Protocol, clicks.ListLength, clicks.ListedUsers)}
		for i, run := range runs {
			lists, err := run.topLists()
			if err != nil {
				return nil, err
			}
			table.Rows = append(table.Rows, []plots.Cell{plots.Text(results[i].Model), plots.Number(results[i].Test[clicks.Goal.String()], 4),
				plots.Number(lists.Coverage, 3), plots.Number(lists.Novelty, 2), plots.Number(lists.Diversity, 3)})
		}
		return table, nil
	})
}

func (r Run) topLists() (metrics.Lists, error) {
	model, entry, err := r.open()
	if err != nil {
		return metrics.Lists{}, err
	}
	learner, ok := model.learner.(clickLearner)
	if !ok {
		return metrics.Lists{}, errors.New("TopLists is for the click task; a next-item run has these figures in its own table")
	}
	return storedScores(model, entry, (*clicks.Model).TopLists, func(weights engine.Weights) (metrics.Lists, error) {
		data, err := learner.problem.data()
		if err != nil {
			return metrics.Lists{}, err
		}
		return learner.runner.TopLists(weights, data)
	})
}
