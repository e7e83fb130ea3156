package recnb

import (
	"fmt"

	"github.com/recnb/recnb/internal/nextitem"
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
}

// LazyBreakdown is the recipe of a Breakdown. Show it, or call it.
type LazyBreakdown func() (*Breakdown, error)

// By breaks the run's test NDCG@10 down by group.
func (r Run) By(grouping Grouping) LazyBreakdown {
	return func() (*Breakdown, error) {
		result, err := r.Result()
		if err != nil {
			return nil, err
		}
		study := &StudyResult{Title: result.Model, Protocol: result.Protocol, Metric: nextitem.Goal, Seeds: 1,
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
	groups, err := grouping.groups(task)
	if err != nil {
		return nil, err
	}
	b := &Breakdown{Title: r.title() + ", by " + grouping.name, Note: r.protocolNote(), Grouping: grouping.name, Metric: r.metricName()}
	for _, group := range groups {
		b.Groups = append(b.Groups, Group{Label: group.label, Cases: len(group.cases)})
	}
	for _, a := range r.finished() {
		b.Arms = append(b.Arms, a.Name)
		all := gains(a.Runs, r.Metric)
		for g, group := range groups {
			part := make([][]float64, len(all))
			for run := range all {
				part[run] = pick(all[run], group.cases)
			}
			b.Groups[g].Scores = append(b.Groups[g].Scores, metrics.Estimated(part, pick(a.Runs[0].TestUsers, group.cases)))
		}
	}
	return b, nil
}

func pick[T any](values []T, indices []int) []T {
	picked := make([]T, len(indices))
	for i, index := range indices {
		picked[i] = values[index]
	}
	return picked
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
