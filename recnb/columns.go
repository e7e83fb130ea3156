package recnb

import (
	"fmt"

	"github.com/recnb/recnb/plots"
	"github.com/recnb/recnb/recnb/metrics"
)

// column is a metric in a table of runs.
type column struct {
	name, key string
	decimals  int
}

// columns are the main metrics of a task.
type columns struct {
	list []column
	base metrics.Values // of RelaImpr; nil leaves that column empty
	note string
}

const relaImprColumn = "RelaImpr %"

// columns returns the main metrics of the result's task. base is what RelaImpr compares with.
func (r *Result) columns(base metrics.Values, baseName string) columns {
	if !r.Protocol.Click {
		return columns{list: []column{{"NDCG@10", "ndcg@10", 4}, {"HR@10", "hr@10", 4}, {"MRR@10", "mrr@10", 4},
			{"Coverage@10", "coverage@10", 3}, {"Novelty@10", "novelty@10", 2}, {"Diversity@10", "diversity@10", 3}}}
	}
	c := columns{base: base, note: fmt.Sprintf(" RelaImpr is of AUC, over %s.", baseName)}
	for _, m := range []metrics.Metric{metrics.PooledAUC(), metrics.GAUC(), metrics.LogLoss()} {
		c.list = append(c.list, column{m.Label(), m.String(), 4})
	}
	if skipped := r.Test[metrics.SkippedUsers]; skipped > 0 {
		c.note += fmt.Sprintf(" GAUC leaves out the %.0f test users with one class only.", skipped)
	}
	c.list = append(c.list, column{name: relaImprColumn})
	return c
}

func (c columns) names() (names []string) {
	for _, column := range c.list {
		names = append(names, column.name)
	}
	return names
}

func (c columns) cells(values metrics.Values) (cells []plots.Cell) {
	for _, column := range c.list {
		value, known := values[column.key]
		switch auc := metrics.PooledAUC().String(); {
		case column.name == relaImprColumn:
			cells = append(cells, relaImprCell(values[auc], c.base[auc]))
		case known:
			cells = append(cells, plots.Number(value, column.decimals))
		default:
			cells = append(cells, plots.Text(""))
		}
	}
	return cells
}

// relaImprCell is empty for a base that is no better than chance.
func relaImprCell(auc, base float64) plots.Cell {
	if percent, err := metrics.RelaImpr(auc, base); err == nil {
		return plots.Number(percent, 1)
	}
	return plots.Text("")
}
