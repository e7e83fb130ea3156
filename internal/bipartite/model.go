// Package bipartite trains models of the user-item graph, on the data and with the evaluator of package nextitem.
package bipartite

import (
	"io"
	"sync"

	"github.com/recnb/recnb/internal/backend"
	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/internal/nextitem"
	"github.com/recnb/recnb/recnb/behaviour"
	"github.com/recnb/recnb/recnb/metrics"
	"github.com/recnb/recnb/recnb/ranking"
)

// Model is a behaviour.Network, ready for a back end.
type Model struct {
	network behaviour.Network
	sizes   nextitem.Sizes
	backend string

	mutex    sync.Mutex
	programs map[string]*programs    // by a hash of the training data
	lookups  map[int]*nextitem.Model // by the width of the vectors
}

// Settle fills in the model's defaults for the training data, and checks its settings.
func Settle(network behaviour.Network, stats behaviour.Stats) error {
	if adapter, ok := network.(behaviour.Adapter); ok {
		adapter.Adapt(stats)
	}
	if checker, ok := network.(ranking.Checker); ok {
		if err := checker.Check(); err != nil {
			return err
		}
	}
	return network.Plan().Check()
}

// NewModel prepares a settled model. It does no work yet.
func NewModel(network behaviour.Network, sizes nextitem.Sizes, backendName string) *Model {
	return &Model{network: network, sizes: sizes, backend: backendName, programs: map[string]*programs{}, lookups: map[int]*nextitem.Model{}}
}

func (m *Model) programsOn(data *nextitem.Data) (*programs, error) {
	key := engine.HashOf(func(w io.Writer) { engine.WriteInts(w, data.Train.Ends, data.Train.Events, data.Kinds) })
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.programs[key] == nil {
		device, err := backend.Open(m.backend)
		if err != nil {
			return nil, err
		}
		e, err := newEdges(data, m.network.Plan().Reads)
		if err != nil {
			return nil, err
		}
		m.programs[key] = newPrograms(m.network, e, device)
	}
	return m.programs[key], nil
}

// Fit trains the model. Its weights include every user's and item's vector, so that prediction needs no graph.
func (m *Model) Fit(data *nextitem.Data, seed uint64, smoke bool, session engine.Session) (_ engine.Outcome, err error) {
	defer engine.Catch(&err)
	p, err := m.programsOn(data)
	if err != nil {
		return engine.Outcome{}, err
	}
	job, err := p.job(m.network.Plan(), seed)
	if err != nil {
		return engine.Outcome{}, err
	}
	job.Goal, job.Smoke, job.Session = nextitem.Goal.String(), smoke, session
	job.Validate = func(weights engine.Weights) (metrics.Values, error) {
		vectors, err := p.allVectors(weights)
		if err != nil {
			return nil, err
		}
		score, err := m.Scorer(vectors)
		if err != nil {
			return nil, err
		}
		return data.Validate(score)
	}
	outcome, err := engine.Train(job)
	if err != nil {
		return outcome, err
	}
	vectors, err := p.allVectors(outcome.Weights)
	outcome.Weights, outcome.Derived = engine.Sorted(append(outcome.Weights, vectors...)...), vectors.Size()
	return outcome, err
}

func (p *programs) job(plan behaviour.Plan, seed uint64) (job engine.Job[*batch], err error) {
	batches, err := newBatcher(p.edges, plan, seed)
	if err != nil {
		return job, err
	}
	job = engine.Job[*batch]{Settings: plan.Settings, Seed: seed, Together: 1, Epoch: batches.epoch}
	if plan.Meta != nil {
		job.Outer = &engine.Outer[*batch]{Owns: isOuter, Learn: (&metaLearner{programs: p, plan: plan}).learn}
	}
	job.Program, err = p.training()
	return job, err
}
