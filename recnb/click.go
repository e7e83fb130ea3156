package recnb

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/clicks"
	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/internal/fingerprint"
	"github.com/recnb/recnb/internal/settings"
	"github.com/recnb/recnb/internal/store"
	"github.com/recnb/recnb/recnb/click"
	"github.com/recnb/recnb/recnb/metrics"
	"github.com/recnb/recnb/recnb/ranking"
)

// clickProblem is the problem of the click task.
type clickProblem struct {
	clicks.Summary
	data    func() (*clicks.Data, error)
	options clicks.Options
	store   *store.Store
}

func openClick(t Task, s *store.Store) (problem, error) {
	if t.removeSeen != nil || t.supplied {
		return nil, errors.New("the click task ranks no catalogue, so it has no RemoveSeen or SuppliedNegatives")
	}
	options := t.examples
	options.Newest, options.Without = t.limits.Newest, t.limits.Without
	if options.Negatives, options.Popular = t.negatives, t.popular; t.popular {
		options.Negatives = max(t.negatives, 1)
	}
	p, err := storePrepared(t, s, "click", options, clicks.Prepare, clicks.Summarise)
	return &clickProblem{p.summary, p.data, options, s}, err
}

func (o *clickProblem) trainingHash() string { return o.Hash }

func (o *clickProblem) evaluationHash() string { return o.Hash }

func (o *clickProblem) fillProtocol(p *Protocol) {
	p.Click, p.Rated, p.Threshold, p.Untimed = true, o.options.Rated, o.options.Threshold, !o.Timed
	p.Negatives, p.Popular, p.TestCases, p.cases = o.Stats.Negatives, o.options.Popular, o.TestCases, o.CasesHash
}

func (*clickProblem) counts(model Model) bool {
	_, counted := model.(click.Counter)
	return counted
}

func (o *clickProblem) prepareModel(model Model, backend string) (learner, fingerprint.Code, error) {
	if err := clicks.Settle(model, o.Stats); err != nil {
		return nil, fingerprint.Code{}, err
	}
	code, err := fingerprint.Of(model, clicks.NewModel, (*clicks.Data).Build)
	return clickLearner{o, clicks.NewModel(model, o.data, o.built, backend)}, code, err
}

// built is the clicks.Source that keeps graphs in the store, so that models and seeds share them.
func (o *clickProblem) built(recipe clicks.Recipe) (clicks.Built, error) {
	code, err := fingerprint.Of(recipe, (*clicks.Data).Build)
	if err != nil {
		return clicks.Built{}, err
	}
	chosen, volatile := settings.Flatten(recipe)
	step := store.Step{Kind: "graph", Name: recipe.Name(), Volatile: cmp.Or(code.Volatile, volatile),
		Parts: slices.Concat([]store.Part{{Name: "training data", Value: o.Hash}}, chosen, code.Parts)}
	built, _, err := store.Value(o.store, step, func(*store.Work) (clicks.Built, error) {
		data, err := o.data()
		if err != nil {
			return clicks.Built{}, err
		}
		return data.Build(recipe)
	})
	return built, err
}

func (o *clickProblem) testCases() ([]testCase, error) {
	data, err := o.data()
	if err != nil {
		return nil, err
	}
	pair := func(e clicks.Example) (pair [2]int32) {
		if history := data.History(e.Event); len(history) > 0 {
			pair = [2]int32{data.Item[history[len(history)-1]], e.Item}
		}
		return pair
	}
	pairs := map[[2]int32]bool{}
	for _, e := range data.Train {
		pairs[pair(e)] = pair(e)[1] > 0
	}
	clicked, _ := data.Counts()
	var times []int64
	for i := 0; data.Timed && i < len(data.Test); i++ {
		times = append(times, data.Time[data.Test[i].Event])
	}
	slices.Sort(times)
	cases := make([]testCase, len(data.Test))
	for i, e := range data.Test {
		cases[i] = testCase{history: data.Before[e.Event], popularity: int32(clicked[data.Known(e.Item)]), newPair: !pairs[pair(e)]}
		if data.Timed {
			earlier, _ := slices.BinarySearch(times, data.Time[e.Event])
			cases[i].lateness = int32(100 * earlier / len(times))
		}
	}
	return cases, nil
}

func (o *clickProblem) testEvents(log *datasets.Log) (events, items []int32, err error) {
	data, err := o.data()
	if err != nil {
		return nil, nil, err
	}
	for _, e := range data.Test {
		item, _ := log.Items.Index(data.ItemIDs[e.Item])
		events, items = append(events, data.Row[e.Event]), append(items, item)
	}
	return events, items, nil
}

type clickLearner struct {
	problem *clickProblem
	runner  *clicks.Model
}

func (l clickLearner) fit(seed uint64, smoke bool, session engine.Session) (engine.Outcome, description, error) {
	data, err := l.problem.data()
	if err != nil {
		return engine.Outcome{}, description{}, err
	}
	outcome, err := l.runner.Fit(data, seed, smoke, session)
	return outcome, description{RemoveSeen: !data.Stats.UsersRepeat(), Click: data.Saved(),
		Users: data.UserIDs[:data.Users+1], Items: data.ItemIDs[:data.Items+1], Titles: data.Titles()[:data.Items+1]}, err
}

// predictions is a run's answer to every held-out example, and the metrics of those.
type predictions struct {
	Answers [2]metrics.Answers // validation, then test
	Values  [2]metrics.Values
}

func (l clickLearner) evaluate(m *openModel, run store.Entry, r *Result) error {
	s, err := storedScores(m, run, metrics.OfClicks, func(weights engine.Weights) (s predictions, err error) {
		data, err := l.problem.data()
		if err != nil {
			return s, err
		}
		for i, examples := range [][]clicks.Example{data.Valid, data.Test} {
			if s.Answers[i], err = l.runner.Answer(weights, data, examples); err != nil {
				return s, err
			}
			if s.Values[i], err = metrics.OfClicks(s.Answers[i]); err != nil {
				return s, err
			}
		}
		return s, nil
	})
	if m.backend != noBackend {
		r.Loss = "log loss"
	}
	r.valid, r.test, r.Valid, r.Test, r.Popularity = s.Answers[0], s.Answers[1], s.Values[0], s.Values[1], l.problem.Popularity
	return err
}

// clickScorer is Trained.score for a click model.
func clickScorer(model Model, d description, weights engine.Weights) (func(ranking.Question) ([]float32, error), error) {
	items := len(d.Items) - 1
	runner := clicks.NewModel(model, func() (*clicks.Data, error) { return &clicks.Data{Schema: *d.Click, Items: items}, nil },
		clicks.SavedIn(weights), inspectionBackend)
	return func(question ranking.Question) ([]float32, error) {
		data, examples := clicks.Typed(*d.Click, items, question)
		answers, err := runner.Answer(weights, data, examples)
		return append([]float32{0}, answers.Logits...), err
	}, nil
}

// lastExamples returns the examples of a user's last event.
func lastExamples(data *clicks.Data, user string) ([]clicks.Example, error) {
	index := int32(slices.Index(data.UserIDs, user))
	for _, examples := range [][]clicks.Example{data.Test, data.Valid, data.Train} {
		ofUser := func(e clicks.Example) bool { return data.User[e.Event] == index }
		if from := slices.IndexFunc(examples, ofUser); from >= 0 {
			to := from
			for ; to < len(examples) && ofUser(examples[to]); to++ {
				if examples[to].Event != examples[from].Event {
					from = to
				}
			}
			return examples[from:to], nil
		}
	}
	return nil, fmt.Errorf("the user %q is not in the data", user)
}
