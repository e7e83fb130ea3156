package recnbtest

import (
	"sync"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/internal/settings"
	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/behaviour"
	"github.com/recnb/recnb/recnb/click"
	"github.com/recnb/recnb/recnb/optimize"
	"github.com/recnb/recnb/recnb/ranking"
)

// subject is a model under test.
type subject struct {
	model                   recnb.Model
	ignoresHistory, counted bool
	harness
	trained func() (engine.Outcome, error) // on the planted log
}

// harness runs a model on its own task.
type harness interface {
	// fit trains with seed 1.
	fit(log datasets.Source, t tampering) (engine.Outcome, error)
	// answer returns the scores of some items, always the same ones, for each question.
	answer(weights engine.Weights, t tampering, questions []ranking.Question) ([][]float32, error)
	// quality is the scale's metric on a log's test cases.
	quality(log datasets.Source, weights engine.Weights) (float64, error)
	scale() scale
	causality(weights engine.Weights) (string, error)
	// task is the planted log as a user would train on it. It may write a file in dir.
	task(dir string) (recnb.Task, error)
}

// scale is what a task's metric must reach on the planted log, and may reach on noise.
type scale struct {
	metric                              string
	floor, floorWithoutHistory, ceiling float64
}

func newSubject(model recnb.Model, backendName string, ignoresHistory bool) (s *subject, err error) {
	s = &subject{model: settings.Clone(model), ignoresHistory: ignoresHistory}
	switch s.model.(type) {
	case click.Network:
		s.harness, err = newClickHarness(s.model, backendName)
	case behaviour.Network:
		s.harness, err = newGraphHarness(s.model, backendName)
	case ranking.Network:
		s.harness, err = newRankingHarness(s.model, backendName)
	case ranking.Counter:
		s.harness, err = newRankingHarness(s.model, backendName)
		s.counted = true
	default:
		s.harness, err = newClickHarness(s.model, backendName)
		s.counted = true
	}
	s.trained = sync.OnceValues(func() (engine.Outcome, error) { return s.fit(plantedLog(), tampering{}) })
	return s, err
}

// scores returns the trained model's scores for each question.
func (s *subject) scores(t tampering, questions ...ranking.Question) ([][]float32, error) {
	trained, err := s.trained()
	if err != nil {
		return nil, err
	}
	return s.answer(trained.Weights, t, questions)
}

// tampering changes how a network is run without changing its compiled programs.
type tampering struct {
	garbage bool // in padded slots
	epochs  int
	frozen  bool // the weights hardly move
	patient bool // three times the epochs, without early stopping
}

func (t tampering) adjust(s *optimize.Settings) {
	if t.epochs > 0 {
		s.Epochs = t.epochs
	}
	if t.patient {
		s.Epochs, s.Patience = 3*s.Epochs, 0
	}
	if t.frozen {
		s.Rate = 1e-20
	}
}
