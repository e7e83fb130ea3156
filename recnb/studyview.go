package recnb

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/recnb/recnb/plots"
	"github.com/recnb/recnb/recnb/metrics"
)

// Figures shows the table and the forest plot, or for a sweep its line plot or heat map.
func (r *StudyResult) Figures() ([]plots.Figure, error) {
	switch {
	case r.grid != nil && r.gridPoints() == len(r.Arms):
		return r.Plot().Figures()
	case r.grid == nil && !slices.ContainsFunc(r.Arms, func(a Arm) bool { return a.Verdict != "" }):
		return r.Table().Figures()
	}
	return []plots.Figure{r.Table(), r.Plot()}, nil
}

func (r *StudyResult) title() string { return r.Title + " on " + r.Protocol.Data }

func (r *StudyResult) protocolNote() string {
	var runs []*Result
	for _, a := range r.finished() {
		runs = append(runs, a.Runs...)
	}
	seeds := fmt.Sprintf("%d seeds", r.Seeds)
	if r.Seeds == 1 {
		seeds = "1 seed"
	}
	note := fmt.Sprintf("%s. %s.", r.Protocol, withBackends(seeds, runs))
	if base := r.Arms[0]; base.Err == nil && base.Runs[0].Reads != "" {
		note += fmt.Sprintf(" Models read: %s.", base.Runs[0].Reads)
	}
	return note
}

// plotNote is protocolNote for a figure, which has no row for popularity.
func (r *StudyResult) plotNote() string {
	if r.lacksPopularity() {
		return fmt.Sprintf("%s %s: %.4f.", r.protocolNote(), popularityOnly, r.Popularity)
	}
	return r.protocolNote()
}

// Table has a row for each arm.
func (r *StudyResult) Table() plots.Table {
	table := plots.Table{Title: r.title(),
		Note: r.protocolNote() + " Spread is the standard deviation over seeds. An interval covers both seeds and users, " +
			"for one arm alone; a verdict is corrected for the number of arms. Seconds are of one run, with others beside it.",
		Columns: []string{"Arm", "Validation", "Test " + r.Metric.Label(), "Spread", "Difference", "95% interval", "Verdict", "Parameters", "Seconds"}}
	tuned := slices.ContainsFunc(r.Arms, func(a Arm) bool { return a.Tuning != "" })
	if tuned {
		table.Columns = append(table.Columns, "Tuned")
	}
	for i, a := range r.Arms {
		row := slices.Repeat([]plots.Cell{plots.Text("")}, len(table.Columns))
		row[0], row[6] = plots.Text(a.Name), plots.Text(a.verdictText(i == 0))
		if a.Err == nil {
			row[1], row[2] = plots.Number(a.Valid, 4), plots.Number(a.Mean, 4)
			row[7], row[8] = plots.Count(a.Parameters), plots.Number(a.Seconds, 1)
		}
		if a.Err == nil && r.Seeds > 1 {
			row[3] = plots.Number(a.Spread, 4)
		}
		if a.Verdict != "" {
			row[4], row[5] = plots.Number(a.Difference.Mean, 4), intervalCell(a.Difference)
		}
		if tuned {
			row[9] = plots.Text(a.Tuning)
		}
		table.Rows = append(table.Rows, row)
	}
	if r.lacksPopularity() {
		row := slices.Repeat([]plots.Cell{plots.Text("")}, len(table.Columns))
		row[0], row[2] = plots.Text(popularityOnly), plots.Number(r.Popularity, 4)
		table.Rows = append(table.Rows, row)
	}
	r.addRelaImpr(&table)
	return table
}

// addRelaImpr puts a column after the difference, in a study of AUCs whose base is above chance.
func (r *StudyResult) addRelaImpr(table *plots.Table) {
	const at = 5
	if !r.Metric.OfClicks() || r.Metric == metrics.LogLoss() || r.Arms[0].Mean <= 0.5 {
		return
	}
	table.Columns = slices.Insert(table.Columns, at, relaImprColumn)
	for i, row := range table.Rows {
		cell := plots.Text("")
		if i < len(r.Arms) && r.Arms[i].Verdict != "" {
			cell = relaImprCell(r.Arms[i].Mean, r.Arms[0].Mean)
		}
		table.Rows[i] = slices.Insert(row, at, cell)
	}
}

func (a Arm) verdictText(base bool) string {
	switch {
	case a.Err != nil:
		return "failed: " + a.Err.Error()
	case base:
		return "base"
	case a.SameAs != "":
		return fmt.Sprintf("changes nothing: answers exactly like %q", a.SameAs)
	case a.Verdict == metrics.Unclear:
		return fmt.Sprintf("%s (could see %.3f)", a.Verdict, a.Detectable)
	}
	return string(a.Verdict)
}

// interval is an estimate with its 95% interval, or without one if it has a single seed or user.
func interval(label, group string, e metrics.Estimate) plots.Bar {
	margin := e.Margin(alpha)
	if math.IsInf(margin, 0) {
		margin = 0
	}
	return plots.Bar{Label: label, Group: group, Value: e.Mean, Low: e.Mean - margin, High: e.Mean + margin}
}

// intervalCell is empty where there is no interval.
func intervalCell(e metrics.Estimate) plots.Cell {
	if margin := e.Margin(alpha); !math.IsInf(margin, 0) {
		return plots.Text(fmt.Sprintf("[%.4f, %.4f]", e.Mean-margin, e.Mean+margin))
	}
	return plots.Text("")
}

// Plot is the forest plot of the differences from the base, or a sweep's line plot or heat map.
func (r *StudyResult) Plot() plots.Figure {
	if r.grid != nil {
		return r.sweepFigure()
	}
	return r.forest()
}

func (r *StudyResult) forest() plots.Forest {
	forest := plots.Forest{Title: r.title(), Note: r.protocolNote() + " 95% intervals over seeds and users.",
		Value: plots.Axis{Label: fmt.Sprintf("test %s, less that of %s", r.Metric.Label(), r.Arms[0].Name)}}
	if r.Seeds > 1 {
		forest.Groups = []string{string(metrics.Unclear), string(metrics.Worse), string(metrics.Better)}
	}
	for _, a := range r.Arms {
		if a.Verdict != "" {
			forest.Rows = append(forest.Rows, interval(a.Name, string(a.Verdict), a.Difference))
		}
	}
	return forest
}

// Curves plots each arm's validation quality against training seconds, with the range over seeds as a band.
func (r *StudyResult) Curves() plots.Lines {
	figure := learningCurves("Quality against training time on "+r.Protocol.Data, r.Protocol)
	figure.Note = r.protocolNote() + " Runs shared the cores, so each took longer than it would alone."
	for _, a := range r.finished() {
		figure.Series = append(figure.Series, meanCurve(a.Name, a.Runs))
	}
	return figure
}

// meanCurve averages the checks that all runs have reached.
func meanCurve(name string, runs []*Result) plots.Series {
	series := plots.Series{Name: name}
	for check := 0; !slices.ContainsFunc(runs, func(r *Result) bool { return check == len(r.Curve) }); check++ {
		var seconds, quality []float64
		for _, run := range runs {
			seconds, quality = append(seconds, run.Curve[check].Seconds), append(quality, run.Curve[check].Valid[run.Protocol.goal().String()])
		}
		series.X, series.Y = append(series.X, stat.Mean(seconds, nil)), append(series.Y, stat.Mean(quality, nil))
		if len(runs) > 1 {
			series.Low, series.High = append(series.Low, floats.Min(quality)), append(series.High, floats.Max(quality))
		}
	}
	return series
}

// Export writes the table as study.md, study.csv and study.tex, and the plot as study.svg, study.png and study.pdf.
func (r *StudyResult) Export(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	var failures []error
	for _, name := range []string{"study.md", "study.csv", "study.tex"} {
		failures = append(failures, plots.Save(filepath.Join(dir, name), r.Table()))
	}
	for _, name := range []string{"study.svg", "study.png", "study.pdf"} {
		failures = append(failures, plots.Save(filepath.Join(dir, name), r.Plot()))
	}
	return errors.Join(failures...)
}
