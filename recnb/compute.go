package recnb

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/internal/fingerprint"
	"github.com/recnb/recnb/internal/nextitem"
	"github.com/recnb/recnb/internal/store"
	"github.com/recnb/recnb/recnb/metrics"
)

// Files of a run's entry in the store.
const (
	recordFile = "run.json"
	modelFile  = "model.safetensors"
)

// record is what is stored of a run beside its weights.
type record struct {
	Seconds    float64         `json:"seconds"`
	Parameters int             `json:"parameters"`
	Curve      []metrics.Check `json:"curve"`
	Best       int             `json:"best"`
}

// watcher is told how a training goes. It hears nothing of a stored run.
type watcher interface {
	begin(changed string) // changed says why an older run would not do, if there is one
	step(engine.Status)
}

// train returns the stored run, and first trains it if it is missing. Its seconds count from started.
func (m *openModel) train(seed int, started time.Time, watch watcher) (store.Entry, error) {
	entry, err := m.store.Get(m.step(seed), func(w *store.Work) error {
		watch.begin(w.Changed())
		data, err := m.data()
		if err != nil {
			return err
		}
		outcome, err := m.engine.Fit(data, uint64(seed), m.smoke, engine.Session{Started: started, Checkpoints: w, Observe: watch.step})
		if err != nil {
			return err
		}
		done := record{Seconds: outcome.Curve[len(outcome.Curve)-1].Seconds, Parameters: outcome.Weights.Size(),
			Curve: outcome.Curve, Best: outcome.Best}
		return errors.Join(
			w.Write(recordFile, func(out io.Writer) error { return json.NewEncoder(out).Encode(done) }),
			w.Write(modelFile, func(out io.Writer) error { return engine.Write(out, m.describe(data), outcome.Weights) }))
	})
	if err != nil {
		return entry, fmt.Errorf("%s: %w", m.Name(), err)
	}
	return entry, nil
}

// scores is a run's answer to every held-out case.
type scores struct{ Valid, Test nextitem.Ranked }

// evaluate returns the stored scores of a run under the task's protocol, and first computes them if they are missing.
func (m *openModel) evaluate(run store.Entry) (scores, error) {
	code, err := fingerprint.Of(nextitem.Evaluate)
	if err != nil {
		return scores{}, err
	}
	step := store.Step{Kind: "scores", Name: run.Step.Name, Volatile: code.Volatile, Parts: slices.Concat([]store.Part{
		{Name: "run", Value: run.Key}, {Name: "cases", Value: m.EvaluationHash},
		{Name: "rules", Value: fmt.Sprintf("%+v", m.rules())},
	}, code.Parts)}
	s, _, err := store.Value(m.store, step, func(*store.Work) (s scores, err error) {
		data, err := m.data()
		if err != nil {
			return s, err
		}
		_, weights, err := readModel(run.Path(modelFile))
		if err != nil {
			return s, err
		}
		score, err := m.engine.Scorer(weights)
		if err != nil {
			return s, err
		}
		var validErr, testErr error
		s.Valid, validErr = nextitem.Evaluate(score, data, data.Valid, m.rules())
		s.Test, testErr = nextitem.Evaluate(score, data, data.Test, m.rules())
		return s, cmp.Or(validErr, testErr)
	})
	return s, err
}

// result evaluates a trained run.
func (m *openModel) result(run store.Entry, seed int) (*Result, error) {
	text, err := os.ReadFile(run.Path(recordFile))
	if err != nil {
		return nil, err
	}
	var done record
	if err := json.Unmarshal(text, &done); err != nil {
		return nil, fmt.Errorf("%s: %w", run.Path(recordFile), err)
	}
	s, err := m.evaluate(run)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", m.Name(), err)
	}
	return &Result{
		Model: m.Name(), Loss: lossName(m.Model), Settings: m.settings, Seed: seed, Backend: m.backend, Protocol: m.protocol(), Reads: m.reads(),
		Key: run.ShortKey(), Cached: run.Cached, Seconds: done.Seconds, Parameters: done.Parameters,
		Curve: done.Curve, BestEpoch: done.Curve[done.Best].Epoch,
		Valid: summarise(s.Valid), Test: summarise(s.Test), ValidRanks: s.Valid.Ranks, TestRanks: s.Test.Ranks,
		TestUsers: s.Test.Users, ShortCases: s.Test.Short,
	}, nil
}

func summarise(ranked nextitem.Ranked) metrics.Values {
	values := metrics.AtCutoffs(ranked.Ranks, 1, 5, 10, 20)
	at := fmt.Sprintf("@%d", nextitem.ListLength)
	values["coverage"+at], values["novelty"+at], values["diversity"+at] = ranked.Lists.Coverage, ranked.Lists.Novelty, ranked.Lists.Diversity
	return values
}
