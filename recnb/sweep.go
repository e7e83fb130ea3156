package recnb

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/recnb/recnb/internal/settings"
	"github.com/recnb/recnb/plots"
)

// Range is the values that a sweep gives one setting.
type Range[M Model] struct {
	axis gridAxis
	set  func(model M, index int)
}

type gridAxis struct {
	name   string
	values []float64
}

func (a gridAxis) labels() []string {
	labels := make([]string, len(a.values))
	for i, value := range a.values {
		labels[i] = fmt.Sprint(value)
	}
	return labels
}

// Over makes a Range: Over("window", func(m *models.SASRec, n int) { m.Window = n }, 5, 10, 20).
func Over[M Model, Number int | float64](name string, set func(M, Number), values ...Number) Range[M] {
	r := Range[M]{gridAxis{name: name}, func(model M, i int) { set(model, values[i]) }}
	for _, value := range values {
		r.axis.values = append(r.axis.values, float64(value))
	}
	return r
}

// Sweep is a study of every value of one setting, drawn as a line, or of every pair of values of two, drawn as a heat
// map. It runs over 5 seeds. Its Table compares each point with the first.
func Sweep[M Model](task Task, model M, ranges ...Range[M]) Study[M] {
	s := newStudy[M]("Sweep of "+model.Name()).with(model.Name(), task, model)
	if len(ranges) < 1 || len(ranges) > 2 || slices.ContainsFunc(ranges, func(r Range[M]) bool { return len(r.axis.values) == 0 }) {
		s.plan.invalid = errors.New("a sweep takes one or two ranges, each with at least one value")
		return s
	}
	separator := ": "
	for _, r := range ranges {
		var points []arm
		for _, point := range s.plan.arms {
			for i, label := range r.axis.labels() {
				changed := settings.Clone(point.model).(M)
				r.set(changed, i)
				points = append(points, arm{point.name + separator + r.axis.name + " " + label, task, changed})
			}
		}
		s.plan.arms, s.plan.grid, separator = points, append(s.plan.grid, r.axis), ", "
	}
	return s
}

// gridPoints is the number of arms that a sweep's figure shows.
func (r *StudyResult) gridPoints() int {
	points := 1
	for _, axis := range r.grid {
		points *= len(axis.values)
	}
	return points
}

func (r *StudyResult) sweepFigure() plots.Figure {
	points := r.Arms[:r.gridPoints()]
	note, label := r.protocolNote(), "test "+r.metricName()
	if best := r.BestOnValidation(); best != nil {
		note += fmt.Sprintf(" Best on validation data: %s.", best.Name)
	}
	var means, low, high []float64
	for _, a := range points {
		mean := a.Mean
		if a.Err != nil {
			mean, note = math.NaN(), note+fmt.Sprintf(" %s failed: %v.", a.Name, a.Err)
		}
		means, low, high = append(means, mean), append(low, mean-a.Spread), append(high, mean+a.Spread)
	}
	if x := r.grid[0]; len(r.grid) == 1 {
		wide := slices.Min(x.values) > 0 && slices.Max(x.values) >= 16*slices.Min(x.values)
		return plots.Lines{Title: r.title(), Note: note + " The band is one standard deviation over seeds.",
			X: plots.Axis{Label: x.name, Log: wide}, Y: plots.Axis{Label: label},
			Series: []plots.Series{{Name: label, X: x.values, Y: means, Low: low, High: high}}}
	}
	return plots.HeatMap{Title: r.title(), Note: note, ValueLabel: label,
		RowLabel: r.grid[0].name, Rows: r.grid[0].labels(), ColumnLabel: r.grid[1].name, Columns: r.grid[1].labels(),
		Values: slices.Collect(slices.Chunk(means, len(r.grid[1].values)))}
}
