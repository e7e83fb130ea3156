package recnb

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/recnb/recnb/plots"
	"github.com/recnb/recnb/recnb/metrics"
)

// Result is a trained and evaluated run.
type Result struct {
	Model    string
	Loss     string    // with its negatives; empty for a counted model
	Settings []Setting // after defaults
	Seed     int
	Backend  string // that trained it: "xla:cpu", "xla:cuda", "go", or "none" for a counted model
	Protocol Protocol
	Reads    string // how Task.Newest or Task.Without narrowed what the model reads; empty if they did not

	Key        string  // of the run in the store; see Stored
	Cached     bool    // whether the weights were in the store already
	Seconds    float64 // that it took to train, reading and compiling included
	Parameters int
	Curve      []metrics.Check // of a ranking model, always against all items, whatever the protocol
	BestEpoch  int             // whose weights were kept

	// Valid and Test hold hr, ndcg and mrr at 1, 5, 10 and 20, and coverage, novelty and diversity at 10.
	// On the click task they hold what metrics.OfClicks returns.
	Valid, Test metrics.Values
	// Popularity is Test for each item's click rate alone. Only the click task has it.
	Popularity metrics.Values
	// TestLogits and TestClicked hold each test case's predicted log-odds and its label, on the click task.
	TestLogits  []float32
	TestClicked []bool
	// ValidRanks and TestRanks hold each case's rank, for any other metric or cutoff.
	ValidRanks, TestRanks []int32
	// TestUsers numbers the user of each test case, for statistics over users.
	TestUsers []int32
	// ShortCases counts the test cases that had fewer negatives than asked for, because too few items were left.
	ShortCases int

	valid, test metrics.Answers
}

func (r *Result) label() string {
	if r.Reads == "" {
		return r.Model
	}
	return r.Model + " (" + r.Reads + ")"
}

// typeName is the name of a value's type, or of the type that it points to.
func typeName[T any](value T) string { return reflect.Indirect(reflect.ValueOf(value)).Type().Name() }

// Table lists the main metrics, with the protocol and the back end.
func (r *Result) Table() plots.Table {
	note := fmt.Sprintf("%s. Back end %s, %d parameters, %.1f s", protocolNote(r), r.Backend, r.Parameters, r.Seconds)
	if r.Backend != noBackend {
		note += fmt.Sprintf(", seed %d, weights of epoch %d. Loss: %s", r.Seed, r.BestEpoch, r.Loss)
	}
	columns := r.columns(r.Popularity, "popularity")
	table := plots.Table{Title: r.label(), Note: note + "." + columns.note, Columns: slices.Concat([]string{"Split"}, columns.names())}
	add := func(name string, cells []plots.Cell) {
		table.Rows = append(table.Rows, slices.Concat([]plots.Cell{plots.Text(name)}, cells))
	}
	add("validation", r.columns(nil, "").cells(r.Valid)) // the base of RelaImpr is a test score
	add("test", columns.cells(r.Test))
	if r.Popularity != nil && !r.isPopularity() {
		add("test, "+strings.ToLower(popularityOnly), columns.cells(r.Popularity))
	}
	return table
}

// popularityOnly names the row that every table of the click task has.
const popularityOnly = "Popularity only"

func (r *Result) isPopularity() bool {
	return r.Backend == noBackend && maps.Equal(r.Test, r.Popularity)
}

// Figures shows the table and, for a model with more than one check, the learning curve.
func (r *Result) Figures() ([]plots.Figure, error) {
	if len(r.Curve) < 2 {
		return r.Table().Figures()
	}
	return []plots.Figure{r.Table(), learningCurves(r.Model+" on "+r.Protocol.Data, r.Protocol, r)}, nil
}

func protocolNote(r *Result) string {
	if r.ShortCases > 0 && r.Protocol.Supplied {
		return fmt.Sprintf("%s; %d of them had fewer, counting only items with training events", r.Protocol, r.ShortCases)
	}
	if r.ShortCases > 0 {
		return fmt.Sprintf("%s; %d of them had too few unseen items left and were ranked against all of those", r.Protocol, r.ShortCases)
	}
	return r.Protocol.String()
}

// withBackends adds to a text the back ends that trained the results.
func withBackends(text string, results []*Result) string {
	words := []string{text}
	for _, r := range results {
		if r.Backend != noBackend && !slices.Contains(words, r.Backend) {
			words = append(words, r.Backend)
		}
	}
	return strings.Join(words, ", ")
}

// learningCurves plots validation quality against training seconds.
func learningCurves(title string, protocol Protocol, results ...*Result) plots.Lines {
	figure := plots.Lines{Title: title, X: plots.Axis{Label: "seconds of training, with compiling"},
		Y: plots.Axis{Label: "validation " + protocol.goal().Label()}}
	if !protocol.Click {
		figure.Y.Label += ", all items"
	}
	for _, r := range results {
		figure.Series = append(figure.Series, meanCurve(r.label(), []*Result{r}))
	}
	return figure
}

// Table puts the test metrics of single runs side by side. It refuses runs of different protocols.
// To learn whether a difference is more than noise, use Compare.
func Table(runs ...Run) plots.View {
	return lazyFigure(func() (plots.Figure, error) {
		results, err := resultsOf(runs)
		if err != nil {
			return nil, err
		}
		columns := results[0].columns(results[0].Test, "the first row")
		table := plots.Table{Title: "Test results", Note: fmt.Sprintf("%s. %s.", protocolNote(results[0]), withBackends("1 seed", results)) + columns.note,
			Columns: slices.Concat([]string{"Model", "Loss"}, columns.names(), []string{"Seconds"})}
		for _, r := range results {
			table.Rows = append(table.Rows, slices.Concat([]plots.Cell{plots.Text(r.label()), plots.Text(r.Loss)},
				columns.cells(r.Test), []plots.Cell{plots.Number(r.Seconds, 1)}))
		}
		if popular := results[0].Popularity; popular != nil && !slices.ContainsFunc(results, (*Result).isPopularity) {
			table.Rows = append(table.Rows, slices.Concat([]plots.Cell{plots.Text(popularityOnly), plots.Text("")},
				columns.cells(popular), []plots.Cell{plots.Text("")}))
		}
		return table, nil
	})
}

// Curves plots the runs' validation quality against training seconds.
func Curves(runs ...Run) plots.View {
	return lazyFigure(func() (plots.Figure, error) {
		results, err := resultsOf(runs)
		if err != nil {
			return nil, err
		}
		return learningCurves("Quality against training time on "+results[0].Protocol.Data, results[0].Protocol, results...), nil
	})
}

// resultsOf returns the results of runs that share a protocol. It checks that before it trains any.
func resultsOf(runs []Run) ([]*Result, error) {
	if len(runs) == 0 {
		return nil, errors.New("no runs were given")
	}
	protocols := make([]Protocol, len(runs))
	for i, run := range runs {
		task, err := run.task.open()
		if err != nil {
			return nil, err
		}
		protocols[i] = task.protocol()
		if err := protocols[0].mustMatch(protocols[i]); err != nil {
			return nil, err
		}
	}
	results := make([]*Result, len(runs))
	for i, run := range runs {
		var err error
		if results[i], err = run.Result(); err != nil {
			return nil, err
		}
	}
	return results, nil
}
