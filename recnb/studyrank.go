package recnb

import (
	"cmp"
	"errors"
	"slices"

	"github.com/recnb/recnb/plots"
)

// Ranked orders the arms by their validation scores, and makes the best one the base. So each test difference is
// the distance to the arm that one would have chosen.
func (s Study[M]) Ranked() Study[M] {
	if s.plan.ranked = true; s.plan.grid != nil {
		s.plan.invalid = errors.New("a sweep keeps the order of its values, so it cannot be Ranked; its Table has the validation scores")
	}
	return s
}

// Costs plots each arm's test score against the seconds of a run.
func (s Study[M]) Costs() plots.View {
	return s.view(func(r *StudyResult) plots.Figure { return r.Costs() })
}

// byValidation orders arms from best to worst, and those that failed last.
func (r *StudyResult) byValidation(a, b Arm) int {
	switch {
	case a.Err != nil && b.Err != nil:
		return 0
	case a.Err != nil:
		return 1
	case b.Err != nil:
		return -1
	}
	return cmp.Compare(r.Metric.Sign()*b.Valid, r.Metric.Sign()*a.Valid)
}

// BestOnValidation returns the arm to choose, or nil if all have failed. Test scores play no part.
func (r *StudyResult) BestOnValidation() *Arm {
	finished := r.finished()
	if len(finished) == 0 {
		return nil
	}
	return new(slices.MinFunc(finished, r.byValidation))
}

// Costs plots each arm's test score against the seconds of a run, and marks the arms that no faster one beats on validation data.
func (r *StudyResult) Costs() plots.Scatter {
	const quickest = 0.1 // counting takes no measurable time, and a log axis has no 0
	figure := plots.Scatter{Title: "Quality against cost on " + r.Protocol.Data,
		X: plots.Axis{Label: "seconds of a run", Log: true}, Y: plots.Axis{Label: "test " + r.Metric.Label()},
		Note: r.plotNote() + " Validation scores decide the colours. Runs shared the cores, and none is drawn below 0.1 s."}
	arms := r.finished()
	slices.SortStableFunc(arms, r.byValidation)
	for i, a := range arms {
		seconds, group := max(a.Seconds, quickest), "the best in its time"
		if slices.ContainsFunc(arms[:i], func(better Arm) bool { return better.Seconds <= seconds }) {
			group = "a faster one is better"
		}
		figure.Points = append(figure.Points, plots.Point{X: seconds, Y: a.Mean, Label: a.Name, Group: group})
	}
	return figure
}
