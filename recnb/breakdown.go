package recnb

import (
	"fmt"

	"github.com/recnb/recnb/plots"
	"github.com/recnb/recnb/recnb/metrics"
)

// Breakdown is a result by group of test cases.
type Breakdown struct {
	Title, Note, Grouping, Metric string
	Arms                          []string
	Groups                        []Group
}

// Group is some of the test cases.
type Group struct {
	Label  string
	Cases  int
	Scores []metrics.Estimate // for each arm
	// Differences are each arm less the first, paired by seed and case.
	Differences []metrics.Estimate
}

// LazyBreakdown is the recipe of a Breakdown. Show it, or call it.
type LazyBreakdown func() (*Breakdown, error)

// By breaks the run's test NDCG@10 or AUC down by group.
func (r Run) By(grouping Grouping) LazyBreakdown {
	return func() (*Breakdown, error) {
		result, err := r.Result()
		if err != nil {
			return nil, err
		}
		study := &StudyResult{Title: result.Model, Protocol: result.Protocol, Metric: result.Protocol.goal(), Seeds: 1,
			Arms: []Arm{{Name: result.Model, Runs: []*Result{result}}}}
		return study.breakDown(r.task, grouping)
	}
}

// By breaks every arm's test score down by group.
func (s Study[M]) By(grouping Grouping) LazyBreakdown {
	return func() (*Breakdown, error) {
		result, err := s.Result()
		if err != nil {
			return nil, err
		}
		return result.breakDown(s.plan.arms[0].task, grouping)
	}
}

func (r *StudyResult) breakDown(task Task, grouping Grouping) (*Breakdown, error) {
	open, err := task.open()
	if err != nil {
		return nil, err
	}
	groups, err := grouping.groups(open)
	if err != nil {
		return nil, err
	}
	b := &Breakdown{Title: r.title() + ", by " + grouping.name, Note: r.protocolNote(), Grouping: grouping.name, Metric: r.Metric.Label()}
	arms := r.finished()
	for _, a := range arms {
		b.Arms = append(b.Arms, a.Name)
	}
	for _, group := range groups {
		if scored, err := r.scoresOn(arms, group); err != nil {
			b.Note += fmt.Sprintf(" Left out: %s (%d cases), as %v.", group.label, len(group.cases), err)
		} else {
			b.Groups = append(b.Groups, scored)
		}
	}
	return b, nil
}

// scoresOn estimates each arm's metric on some test cases.
func (r *StudyResult) scoresOn(arms []Arm, group caseGroup) (scored Group, err error) {
	scored = Group{Label: group.label, Cases: len(group.cases)}
	var base [][]float64
	for _, a := range arms {
		values, answers := make([][]float64, len(a.Runs)), metrics.Answers{}
		for i, run := range a.Runs {
			answers = run.test.Pick(group.cases)
			if values[i], err = r.Metric.PerCase(answers); err != nil {
				return scored, err
			}
		}
		if base == nil {
			base = values
		}
		scored.Scores = append(scored.Scores, metrics.Estimated(values, answers.Users))
		scored.Differences = append(scored.Differences, metrics.Paired(base, values, answers.Users))
	}
	return scored, nil
}

// Figures shows a bar for each group and arm, with the group's size and a 95% interval over seeds and users.
func (compute LazyBreakdown) Figures() ([]plots.Figure, error) {
	b, err := compute()
	if err != nil {
		return nil, err
	}
	bars := plots.Bars{Title: b.Title, Note: b.Note, Value: plots.Axis{Label: "test " + b.Metric}}
	for _, group := range b.Groups {
		for i, score := range group.Scores {
			bars.Bars = append(bars.Bars, interval(fmt.Sprintf("%s (%d cases)", group.Label, group.Cases), b.Arms[i], score))
		}
	}
	return bars.Figures()
}

// Table gives each group's scores, and how each arm differs from the first.
func (compute LazyBreakdown) Table() plots.View {
	return lazyFigure(func() (plots.Figure, error) {
		b, err := compute()
		if err != nil {
			return nil, err
		}
		table := plots.Table{Title: b.Title, Columns: []string{"Group", "Cases"},
			Note: fmt.Sprintf("%s Scores are test %s. An interval covers both seeds and users, for one group alone.", b.Note, b.Metric)}
		for i, arm := range b.Arms {
			if table.Columns = append(table.Columns, arm); i > 0 {
				table.Columns = append(table.Columns, "Difference", "95% interval")
			}
		}
		for _, group := range b.Groups {
			row := []plots.Cell{plots.Text(group.Label), plots.Count(group.Cases)}
			for i, score := range group.Scores {
				if row = append(row, plots.Number(score.Mean, 4)); i > 0 {
					row = append(row, plots.Number(group.Differences[i].Mean, 4), intervalCell(group.Differences[i]))
				}
			}
			table.Rows = append(table.Rows, row)
		}
		return table, nil
	})
}
