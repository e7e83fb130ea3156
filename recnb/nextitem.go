package recnb

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/clicks"
	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/internal/fingerprint"
	"github.com/recnb/recnb/internal/nextitem"
	"github.com/recnb/recnb/internal/store"
	"github.com/recnb/recnb/recnb/behaviour"
	"github.com/recnb/recnb/recnb/metrics"
	"github.com/recnb/recnb/recnb/ranking"
)

// nextItemProblem is the problem of the next-item task, and of the multi-behaviour task.
type nextItemProblem struct {
	nextitem.Summary
	data  func() (*nextitem.Data, error)
	rules nextitem.Rules
}

func openNextItem(t Task, s *store.Store) (problem, error) {
	if !reflect.DeepEqual(t.examples, clicks.Options{}) {
		return nil, errors.New("thresholds and fields are for recnb.Click; the next-item task reads items only")
	}
	p, err := storePrepared(t, s, "next item", t.limits, nextitem.Prepare, nextitem.Summarise)
	byDefault := !p.summary.UsersRepeat
	rules := nextitem.Rules{RemoveSeen: *cmp.Or(t.removeSeen, &byDefault), Negatives: t.negatives, Popular: t.popular}
	if rules.Supplied = t.supplied; t.supplied && err == nil {
		if rules.Negatives = p.summary.MostSupplied; p.summary.Unsupplied > 0 {
			err = fmt.Errorf("%d of the %d test cases have no supplied candidates; give the source a datasets.CandidateFile that lists every user",
				p.summary.Unsupplied, p.summary.TestCases)
		}
	}
	return &nextItemProblem{p.summary, p.data, rules}, err
}

func (o *nextItemProblem) trainingHash() string { return o.TrainingHash }

func (o *nextItemProblem) evaluationHash() string {
	return fmt.Sprintf("%s %+v", o.EvaluationHash, o.rules)
}

func (o *nextItemProblem) fillProtocol(p *Protocol) {
	p.Negatives, p.Popular, p.RemoveSeen = o.rules.Negatives, o.rules.Popular && o.rules.Negatives > 0, o.rules.RemoveSeen
	p.Supplied = o.rules.Supplied
	if p.TestCases, p.Unreachable, p.cases = o.TestCases, o.ColdTargets, o.CasesHash; p.RemoveSeen {
		p.Unreachable += o.RepeatedTargets
	}
}

func (*nextItemProblem) counts(model Model) bool {
	_, counted := model.(ranking.Counter)
	return counted
}

func (o *nextItemProblem) prepareModel(model Model, backend string) (learner, fingerprint.Code, error) {
	stats := behaviour.Stats{Stats: o.Stats, Targets: o.Stats.Events}
	if o.Behaviours != nil {
		stats.Targets = o.Behaviours[0].Pairs
	}
	kind := kindOf(model)
	if err := kind.settle(stats); err != nil {
		return nil, fingerprint.Code{}, err
	}
	runner, err := kind.open(o.Sizes, backend)
	if err != nil {
		return nil, fingerprint.Code{}, err
	}
	code, err := kind.code()
	return nextItemLearner{o, runner}, code, err
}

func (o *nextItemProblem) inspect(i Inspection, model Model, weights engine.Weights, visit func([]engine.Glimpse)) ([]string, error) {
	if i.candidates != nil {
		return nil, errors.New("a next-item model reads no candidate")
	}
	data, err := o.data()
	if err != nil {
		return nil, err
	}
	return kindOf(model).inspect(i, data, weights, visit)
}

func (o *nextItemProblem) testCases() ([]testCase, error) {
	data, err := o.data()
	if err != nil {
		return nil, err
	}
	pairs := map[[2]int32]bool{}
	for user := int32(1); int(user) <= data.Users; user++ {
		for items := data.Train.Of(user); len(items) > 1; items = items[1:] {
			pairs[[2]int32(items)] = true
		}
	}
	cases := make([]testCase, len(data.Test))
	for i, c := range data.Test {
		cases[i] = testCase{history: c.Place, popularity: data.Counts[data.Target(c)], targets: int32(len(data.Targeted(c))),
			newPair: !pairs[[2]int32{data.Seen(c)[c.Place-1], data.Target(c)}]}
	}
	return cases, nil
}

func (o *nextItemProblem) testEvents(log *datasets.Log) (events, items []int32, err error) {
	data, err := o.data()
	if err != nil {
		return nil, nil, err
	}
	for _, event := range data.TestEvents {
		items = append(items, log.Item[event])
	}
	return data.TestEvents, items, nil
}

type nextItemLearner struct {
	problem *nextItemProblem
	runner  ranker
}

func (l nextItemLearner) fit(seed uint64, smoke bool, session engine.Session) (engine.Outcome, description, error) {
	data, err := l.problem.data()
	if err != nil {
		return engine.Outcome{}, description{}, err
	}
	outcome, err := l.runner.Fit(data, seed, smoke, session)
	return outcome, description{RemoveSeen: !data.UsersRepeat, Users: data.UserIDs[:data.Users+1], Items: data.ItemIDs, Titles: data.Titles()}, err
}

// rankings is a run's answer to every held-out case.
type rankings struct{ Valid, Test nextitem.Ranked }

func (l nextItemLearner) evaluate(m *openModel, run store.Entry, r *Result) error {
	s, err := storedScores(m, run, nextitem.Evaluate, func(weights engine.Weights) (s rankings, err error) {
		data, dataErr := l.problem.data()
		score, err := l.runner.Scorer(weights)
		if err := errors.Join(dataErr, err); err != nil {
			return s, err
		}
		var validErr, testErr error
		s.Valid, validErr = nextitem.Evaluate(score, data, data.Valid, l.problem.rules)
		s.Test, testErr = nextitem.Evaluate(score, data, data.Test, l.problem.rules)
		return s, cmp.Or(validErr, testErr)
	})
	if err != nil {
		return err
	}
	r.Loss, r.Valid, r.Test, r.ShortCases = lossName(m.Model), rankingValues(s.Valid), rankingValues(s.Test), s.Test.Short
	r.valid, r.test = metrics.Answers{Users: s.Valid.Users, Ranks: s.Valid.Ranks}, metrics.Answers{Users: s.Test.Users, Ranks: s.Test.Ranks}
	return nil
}

func rankingValues(ranked nextitem.Ranked) metrics.Values {
	values := metrics.AtCutoffs(ranked.Ranks, 1, 5, 10, 20)
	at := fmt.Sprintf("@%d", nextitem.ListLength)
	values["coverage"+at], values["novelty"+at], values["diversity"+at] = ranked.Lists.Coverage, ranked.Lists.Novelty, ranked.Lists.Diversity
	return values
}

// lossName names a network's loss and negatives, which matter as much as the network does.
func lossName(model Model) string {
	network, ok := model.(interface{ Recipe() ranking.Training })
	if !ok || network.Recipe().Loss == nil {
		return ""
	}
	recipe := network.Recipe()
	against := fmt.Sprintf("%d sampled", recipe.Negatives.Count)
	switch n := recipe.Negatives; {
	case n.Count == ranking.AllItems:
		against = "all items"
	case n.Count == 0:
		against = "in-batch"
	case n.InBatch:
		against = "in-batch + " + against
	}
	return typeName(recipe.Loss) + ", " + against
}

// nextItemScorer is Trained.score for a next-item model.
func nextItemScorer(model Model, d description, weights engine.Weights) (func(ranking.Question) ([]float32, error), error) {
	sizes := nextitem.Sizes{Users: len(d.Users) - 1, Items: len(d.Items) - 1}
	kind := kindOf(model)
	runner, err := kind.open(sizes, inspectionBackend)
	scorer := sync.OnceValues(func() (nextitem.Scorer, error) { return runner.Scorer(weights) })
	return func(question ranking.Question) (scores []float32, err error) {
		if err := kind.accepts(question); err != nil {
			return nil, err
		}
		score, err := scorer()
		if err != nil {
			return nil, err
		}
		err = score([]ranking.Question{question}, func(_ int, all []float32) { scores = slices.Clone(all) })
		return scores, err
	}, err
}
