package recnb

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/internal/fingerprint"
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
		outcome, d, err := m.fit(uint64(seed), m.smoke, engine.Session{Started: started, Checkpoints: w, Observe: watch.step})
		if err != nil {
			return err
		}
		done := record{Seconds: outcome.Curve[len(outcome.Curve)-1].Seconds, Parameters: outcome.Weights.Size() - outcome.Derived,
			Curve: outcome.Curve, Best: outcome.Best}
		d.Format, d.Type, d.Settings, d.Backend = modelFormat, typeName(m.Model), m.settings, m.backend
		return errors.Join(
			w.Write(recordFile, func(out io.Writer) error { return json.NewEncoder(out).Encode(done) }),
			w.Write(modelFile, func(out io.Writer) error { return engine.Write(out, d, outcome.Weights) }))
	})
	if err != nil {
		return entry, fmt.Errorf("%s: %w", m.Name(), err)
	}
	return entry, nil
}

// storedScores returns what score makes of a run's weights, from the store if it is there. evaluator is the code behind score.
func storedScores[Scores, Code any](m *openModel, run store.Entry, evaluator Code, score func(engine.Weights) (Scores, error)) (s Scores, err error) {
	code, err := fingerprint.Of(evaluator)
	if err != nil {
		return s, err
	}
	step := store.Step{Kind: "scores", Name: run.Step.Name, Volatile: code.Volatile,
		Parts: slices.Concat([]store.Part{{Name: "run", Value: run.Key}, {Name: "cases", Value: m.evaluationHash()}}, code.Parts)}
	s, _, err = store.Value(m.store, step, func(*store.Work) (Scores, error) {
		_, weights, err := readModel(run.Path(modelFile))
		if err != nil {
			return s, err
		}
		return score(weights)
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
	r := &Result{
		Model: m.Name(), Settings: m.settings, Seed: seed, Backend: m.backend, Protocol: m.protocol(), Reads: m.reads(),
		Key: run.ShortKey(), Cached: run.Cached, Seconds: done.Seconds, Parameters: done.Parameters,
		Curve: done.Curve, BestEpoch: done.Curve[done.Best].Epoch,
	}
	if err := m.evaluate(m, run, r); err != nil {
		return nil, fmt.Errorf("%s: %w", m.Name(), err)
	}
	r.ValidRanks, r.TestRanks, r.TestUsers = r.valid.Ranks, r.test.Ranks, r.test.Users
	r.TestLogits, r.TestClicked = r.test.Logits, r.test.Clicked
	return r, nil
}
