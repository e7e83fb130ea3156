package recnb

import (
	"cmp"
	"sync"
	"time"

	"github.com/recnb/recnb/internal/settings"
	"github.com/recnb/recnb/internal/store"
	"github.com/recnb/recnb/plots"
)

// Run is the recipe of one model trained on one task with one seed.
type Run struct {
	task  Task
	model Model
	seed  int
	label string
	// unstorable remembers, by key, runs whose code has no fingerprint, so that one Run trains them once.
	unstorable *sync.Map
}

// Train describes a run with seed 1. Nothing is read or trained until a result is asked for.
// Later changes to the model do not reach the run.
func Train(task Task, model Model) Run {
	return Run{task: task, model: settings.Clone(model), seed: 1, unstorable: &sync.Map{}}
}

// Seed returns the same run with another seed.
func (r Run) Seed(seed int) Run {
	r.seed = seed
	return r
}

// As returns the same run under another name in tables and figures.
func (r Run) As(label string) Run {
	r.label = label
	return r
}

// Result trains and evaluates the run, as far as the store lacks it.
func (r Run) Result() (*Result, error) {
	model, entry, err := r.open()
	if err != nil {
		return nil, err
	}
	result, err := model.result(entry, r.seed)
	if err != nil {
		return nil, err
	}
	result.Model = cmp.Or(r.label, result.Model)
	return result, nil
}

// Figures shows the run's metrics and its learning curve.
func (r Run) Figures() ([]plots.Figure, error) {
	result, err := r.Result()
	if err != nil {
		return nil, err
	}
	return result.Figures()
}

// open returns the run's entry in the store, training it if need be.
func (r Run) open() (*openModel, store.Entry, error) {
	started := time.Now()
	task, err := r.task.open()
	if err != nil {
		return nil, store.Entry{}, err
	}
	model, err := openModelOn(task, r.model)
	if err != nil {
		return nil, store.Entry{}, err
	}
	step := model.step(r.seed)
	if entry, ok := r.unstorable.Load(step.Key()); ok {
		return model, entry.(store.Entry), nil
	}
	progress := &runProgress{title: r.title(), protocol: task.protocol()}
	entry, err := model.train(r.seed, started, progress)
	progress.end(err, time.Since(started))
	if err == nil && step.Volatile != "" {
		r.unstorable.Store(step.Key(), entry)
	}
	return model, entry, err
}

func (r Run) title() string { return cmp.Or(r.label, r.model.Name()) + " on " + r.task.source.Name() }
