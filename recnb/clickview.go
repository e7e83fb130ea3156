package recnb

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/recnb/recnb/internal/clicks"
	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/plots"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/metrics"
)

func (o *clickProblem) figures(note string) []plots.Figure {
	counts, add := countTable("Click task", note)
	add("training examples", o.Stats.Examples)
	add("clicks among them", o.Stats.Events)
	add("users with training events", o.Stats.Users)
	add("items with training events", o.Stats.Items)
	add("validation examples", o.ValidCases)
	add("test examples", o.TestCases)
	add("clicks among those", o.TestClicks)
	add("test examples of a user without training events", o.ColdUsers)
	if o.Stats.Negatives > 0 {
		add("held-out clicks left out, as their item has no training events", o.ColdEvents)
	} else {
		add("held-out examples of an item without training events", o.ColdEvents)
	}

	fields := plots.Table{Title: "Fields", Columns: []string{"Field", "Describes the", "Values", "A candidate has it"}}
	for _, f := range o.Fields {
		ahead := "yes"
		if !f.Ahead {
			ahead, fields.Note = "no", "A field that may be known only after a click describes past clicks alone; see KnownAhead."
		}
		fields.Rows = append(fields.Rows, []plots.Cell{plots.Text(f.Name), plots.Text(string(f.Of)), plots.Count(f.Values), plots.Text(ahead)})
	}
	return []plots.Figure{*counts, fields}
}

func (o *clickProblem) example(user string) (plots.Table, error) {
	table := plots.Table{Columns: []string{"Use", "Id", "Title", "Time (UTC)"}}
	data, err := o.data()
	if err != nil {
		return table, err
	}
	examples, err := lastExamples(data, user)
	if err != nil {
		return table, err
	}
	add := func(use string, event, item int32) {
		row := []plots.Cell{plots.Text(use), plots.Text(data.ItemIDs[item]), plots.Text(data.Titles()[item])}
		if data.Timed {
			row = append(row, plots.Text(time.UnixMilli(data.Time[event]).UTC().Format(time.DateTime)))
		}
		table.Rows, table.Columns = append(table.Rows, row), table.Columns[:len(row)]
	}
	history := data.History(examples[0].Event)
	for _, event := range history[max(0, len(history)-exampleEvents):] {
		add("history", event, data.Item[event])
	}
	for i, e := range examples[:min(len(examples), exampleEvents)] {
		switch {
		case e.Clicked:
			add("candidate, clicked", e.Event, e.Item)
		case i == 0:
			add("candidate, not clicked", e.Event, e.Item)
		case e.Item > 0:
			add("candidate, sampled negative", e.Event, e.Item)
		}
	}
	table.Note = fmt.Sprintf("The user's last event. Its history is the %d clicks strictly before it.", len(history))
	return table, nil
}

func (o *clickProblem) inspect(i Inspection, model Model, weights engine.Weights, visit func([]engine.Glimpse)) (users []string, err error) {
	data, err := o.data()
	if err != nil {
		return nil, err
	}
	examples, titles, err := i.examples(data)
	if err != nil {
		return nil, err
	}
	for ofUser := range slices.Chunk(examples, max(len(titles), 1)) {
		users = append(users, data.UserIDs[data.User[ofUser[0].Event]])
	}
	var waiting [][]engine.Glimpse // of one user's candidates
	return users, clicks.NewModel(model, o.data, clicks.SavedIn(weights), inspectionBackend).Inspect(weights, i.name, data, examples, func(glimpses []engine.Glimpse) {
		if titles == nil {
			visit(glimpses)
		} else if waiting = append(waiting, glimpses); len(waiting) == len(titles) {
			visit(stackCandidates(waiting, titles))
			waiting = nil
		}
	})
}

// examples lists, for each user with a history, their last event with each candidate. titles is nil if none is named.
func (i Inspection) examples(data *clicks.Data) (examples []clicks.Example, titles []string, err error) {
	var items []int32
	for _, id := range i.candidates {
		item := slices.Index(data.ItemIDs, id)
		if item < 1 {
			return nil, nil, fmt.Errorf("the item %q is not in the data", id)
		}
		items, titles = append(items, int32(item)), append(titles, data.Titles()[item])
	}
	for _, user := range i.whom(data.UserIDs) {
		last, err := lastExamples(data, user)
		if err != nil {
			return nil, nil, err
		}
		if len(data.History(last[0].Event)) == 0 {
			continue
		}
		if items == nil {
			examples = append(examples, last[0])
		}
		for _, item := range items {
			examples = append(examples, clicks.Example{Event: last[0].Event, Item: item})
		}
	}
	if examples == nil {
		return nil, nil, errors.New("there is no history to inspect: no click precedes the last event")
	}
	return examples, titles, nil
}

// stackCandidates joins glimpses [candidate][place] along a new first axis.
func stackCandidates(glimpses [][]engine.Glimpse, titles []string) []engine.Glimpse {
	stacked := glimpses[0]
	for place := range stacked {
		g := &stacked[place]
		g.Axes, g.Dims = slices.Insert(g.Axes, 0, blocks.Candidate), slices.Insert(g.Dims, 0, len(titles))
		g.Labels[blocks.Candidate] = titles
		for _, other := range glimpses[1:] {
			g.Values = append(g.Values, other[place].Values...)
		}
	}
	return stacked
}

// calibrationBins is the number of points of a calibration plot.
const calibrationBins = 10

// Calibration plots, for runs on one click task, how often a predicted chance came true on the test data.
func Calibration(runs ...Run) plots.View {
	return lazyFigure(func() (plots.Figure, error) {
		results, err := resultsOf(runs)
		if err != nil {
			return nil, err
		}
		if !results[0].Protocol.Click {
			return nil, errors.New("only a click model predicts chances")
		}
		figure := plots.Lines{Title: "Calibration on " + results[0].Protocol.Data,
			Note: fmt.Sprintf("%s. Each point is a tenth of the test cases.", results[0].Protocol),
			X:    plots.Axis{Label: "predicted chance of a click"}, Y: plots.Axis{Label: "share that was clicked"}}
		top := 0.0
		for _, r := range results {
			predicted, observed := metrics.Calibration(r.test, calibrationBins)
			figure.Series, top = append(figure.Series, plots.Series{Name: r.label(), X: predicted, Y: observed}), max(top, slices.Max(predicted))
		}
		figure.Series = append(figure.Series, plots.Series{Name: "perfect", X: []float64{0, top}, Y: []float64{0, top}})
		return figure, nil
	})
}
