package recnbtest

import (
	"iter"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/internal/nextitem"
	"github.com/recnb/recnb/internal/settings"
	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/ranking"
)

// subject is a model under test.
type subject struct {
	model          recnb.Model
	ignoresHistory bool
	probe          *probe // nil for a counted model
	engine         *nextitem.Model
	planted        *nextitem.Data
	trained        func() (engine.Outcome, error) // on planted
}

func newSubject(model recnb.Model, backendName string, ignoresHistory bool) (*subject, error) {
	planted, err := split(plantedLog())
	if err != nil {
		return nil, err
	}
	s := &subject{model: settings.Clone(model), ignoresHistory: ignoresHistory, planted: planted}
	if err := nextitem.Settle(s.model, planted.Stats); err != nil {
		return nil, err
	}
	tested := s.model
	if network, ok := s.model.(ranking.Network); ok {
		s.probe = &probe{Model: s.model, Network: network}
		tested = s.probe
	}
	s.engine, err = nextitem.NewModel(tested, planted.Sizes, backendName)
	s.trained = sync.OnceValues(func() (engine.Outcome, error) { return s.fit(planted, tampering{}) })
	return s, err
}

func split(source datasets.Source) (*nextitem.Data, error) {
	log, err := source.Load()
	if err != nil {
		return nil, err
	}
	data, err := nextitem.Prepare(log, datasets.LeaveOneOut{}, nextitem.Limits{})
	return data, err
}

// fit trains with seed 1.
func (s *subject) fit(data *nextitem.Data, t tampering) (engine.Outcome, error) {
	defer s.tamper(t)()
	return s.engine.Fit(data, 1, false, engine.Session{Started: time.Now()})
}

// scores returns the trained model's scores for each question, without the one for padding.
func (s *subject) scores(t tampering, questions ...ranking.Question) ([][]float32, error) {
	trained, err := s.trained()
	if err != nil {
		return nil, err
	}
	score, err := s.engine.Scorer(trained.Weights)
	if err != nil {
		return nil, err
	}
	defer s.tamper(t)()
	all := make([][]float32, len(questions))
	err = score(questions, func(i int, scores []float32) { all[i] = slices.Clone(scores[1:]) })
	return all, err
}

// tampering changes how a network is run without changing its compiled programs.
type tampering struct {
	batch  func(*ranking.Batch)
	epochs int
	frozen bool // the weights hardly move
}

// tamper applies t until the returned function is called.
func (s *subject) tamper(t tampering) (undo func()) {
	if s.probe == nil {
		return func() {}
	}
	s.probe.current.Store(&t)
	return func() { s.probe.current.Store(nil) }
}

// probe is a network whose batches and recipe can be tampered with.
type probe struct {
	recnb.Model
	ranking.Network
	current atomic.Pointer[tampering]
}

func (p *probe) Recipe() ranking.Training {
	recipe := p.Network.Recipe()
	if t := p.current.Load(); t != nil && t.epochs > 0 {
		if recipe.Epochs = t.epochs; t.frozen {
			recipe.Rate = 1e-20
		}
	}
	return recipe
}

func (p *probe) Batcher() ranking.Batcher {
	if t := p.current.Load(); t != nil && t.batch != nil {
		return tamperedBatcher{p.Network.Batcher(), t.batch}
	}
	return p.Network.Batcher()
}

type tamperedBatcher struct {
	ranking.Batcher
	change func(*ranking.Batch)
}

func (t tamperedBatcher) Epoch(train ranking.Histories, random *rand.Rand) (int, iter.Seq[*ranking.Batch]) {
	count, batches := t.Batcher.Epoch(train, random)
	return count, t.changed(batches)
}

func (t tamperedBatcher) Ask(questions []ranking.Question) iter.Seq[*ranking.Batch] {
	return t.changed(t.Batcher.Ask(questions))
}

func (t tamperedBatcher) changed(batches iter.Seq[*ranking.Batch]) iter.Seq[*ranking.Batch] {
	return func(yield func(*ranking.Batch) bool) {
		for b := range batches {
			if t.change(b); !yield(b) {
				return
			}
		}
	}
}
