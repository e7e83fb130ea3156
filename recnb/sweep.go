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
	names  []string // of the values, if they are variants and not numbers
}

func (a gridAxis) labels() []string {
	if a.names != nil {
		return a.names
	}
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

// Among makes a Range of variants, which must be for models of type M. As a sweep's first range, it draws a line for each.
func Among[M Model](name string, variants ...Variant) Range[M] {
	r := Range[M]{gridAxis{name: name, values: make([]float64, len(variants))}, func(model M, i int) { variants[i].change(model) }}
	for _, variant := range variants {
		r.axis.names = append(r.axis.names, variant.Name)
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
	note, label := r.plotNote(), "test "+r.Metric.Label()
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
	if x := r.grid[len(r.grid)-1]; x.names == nil && (len(r.grid) == 1 || r.grid[0].names != nil) {
		wide := slices.Min(x.values) > 0 && slices.Max(x.values) >= 16*slices.Min(x.values)
		lines := plots.Lines{Title: r.title(), Note: note + " The band is one standard deviation over seeds.",
			X: plots.Axis{Label: x.name, Log: wide}, Y: plots.Axis{Label: label}}
		for i, count := 0, len(x.values); i*count < len(means); i++ {
			if len(r.grid) > 1 {
				label = r.grid[0].names[i]
			}
			from, to := i*count, (i+1)*count
			lines.Series = append(lines.Series, plots.Series{Name: label, X: x.values, Y: means[from:to], Low: low[from:to], High: high[from:to]})
		}
		return lines
	}
	if len(r.grid) == 1 {
		return r.forest()
	}
	return plots.HeatMap{Title: r.title(), Note: note, ValueLabel: label,
		RowLabel: r.grid[0].name, Rows: r.grid[0].labels(), ColumnLabel: r.grid[1].name, Columns: r.grid[1].labels(),
		Values: slices.Collect(slices.Chunk(means, len(r.grid[1].values)))}
}
