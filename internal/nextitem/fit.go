// Package nextitem trains and evaluates ranking models on the next-item task.
package nextitem

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"sync"

	"github.com/recnb/recnb/internal/backend"
	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/recnb/metrics"
	"github.com/recnb/recnb/recnb/ranking"
)

// Goal is the validation metric that picks the weights to keep. It ranks against all items whatever protocol is
// reported, so that changing the protocol retrains nothing.
var Goal = metrics.NDCG(10)

// Model is a ranking.Network or a ranking.Counter, ready for a back end.
type Model struct {
	counter  ranking.Counter
	compiled func() (*compiled, error) // starts the back end
	sizes    Sizes
}

// Named is any model.
type Named interface{ Name() string }

// Settle fills in the model's defaults for the training data, and checks its settings.
func Settle(model Named, stats ranking.Stats) error {
	network, learns := model.(ranking.Network)
	if _, counts := model.(ranking.Counter); !learns && !counts {
		return notRanking(model)
	}
	if adapter, ok := model.(ranking.Adapter); ok {
		adapter.Adapt(stats)
	}
	var own error
	if checker, ok := model.(ranking.Checker); ok {
		own = checker.Check()
	}
	if !learns || own != nil {
		return own
	}
	recipe := network.Recipe()
	if recipe.Loss == nil {
		return errors.New("the model has no Loss")
	}
	return errors.Join(network.Batcher().Check(), recipe.Negatives.Check(), recipe.Check())
}

// NewModel prepares a settled model. It does no work yet.
func NewModel(model Named, sizes Sizes, backendName string) (*Model, error) {
	switch kind := model.(type) {
	case ranking.Counter:
		return &Model{counter: kind, sizes: sizes}, nil
	case ranking.Network:
		return &Model{sizes: sizes, compiled: sync.OnceValues(func() (*compiled, error) {
			device, err := backend.Open(backendName)
			if err != nil {
				return nil, err
			}
			return compile(kind, sizes, device), nil
		})}, nil
	}
	return nil, notRanking(model)
}

func notRanking(model Named) error {
	return fmt.Errorf("%s is no next-item model: it lacks the methods of ranking.Network and of ranking.Counter; "+
		"a click model takes the task recnb.Click", model.Name())
}

// Scorer scores with trained weights.
func (m *Model) Scorer(weights engine.Weights) (Scorer, error) {
	if m.counter != nil {
		return countedScorer(m.counter, weights, m.sizes.Items)
	}
	c, err := m.compiled()
	if err != nil {
		return nil, err
	}
	return c.scorer(weights)
}

// Fit trains the model. It reads no test case.
func (m *Model) Fit(data *Data, seed uint64, smoke bool, session engine.Session) (_ engine.Outcome, err error) {
	defer engine.Catch(&err)
	check := func(weights engine.Weights) (metrics.Values, error) {
		score, err := m.Scorer(weights)
		if err != nil {
			return nil, err
		}
		return data.Validate(score)
	}
	if m.counter != nil {
		weights := countedTensors(m.counter.Count(data.Train))
		valid, err := check(weights)
		return engine.Counted(weights, valid, session), err
	}
	c, err := m.compiled()
	if err != nil {
		return engine.Outcome{}, err
	}
	job, err := c.job(data.Train, seed)
	if err != nil {
		return engine.Outcome{}, err
	}
	job.Validate, job.Goal, job.Smoke, job.Session = check, Goal.String(), smoke, session
	go func() { // on another core, while the training program compiles; a failure shows at the first check
		if encoder, err := c.encoder(); err == nil {
			_ = encoder.Compile()
		}
	}()
	return engine.Train(job)
}

func (c *compiled) job(train ranking.Histories, seed uint64) (engine.Job[*Example], error) {
	recipe, batcher := c.network.Recipe(), c.network.Batcher()
	job := engine.Job[*Example]{Settings: recipe.Settings, Seed: seed, Together: batcher.Together()}
	negatives := NewSampler(recipe.Negatives, train)
	var shape ranking.Shape // of the first batch
	job.Epoch = func(epoch int) (int, iter.Seq[*Example]) {
		count, batches := batcher.Epoch(train, engine.Stream(seed, "batches", epoch))
		random := engine.Stream(seed, "negatives", epoch)
		return count, func(yield func(*Example) bool) {
			for batch := range batches {
				if shape = cmp.Or(shape, batch.Shape); batch.Shape != shape {
					panic(fmt.Sprintf("%T changed the shape of its batches from %+v to %+v", batcher, shape, batch.Shape))
				}
				if !yield(negatives.Sample(batch, random)) {
					return
				}
			}
		}
	}
	if _, examples := job.Epoch(0); first(examples) == nil {
		return job, errors.New("there is nothing to train on: no user has two training events")
	}
	var err error
	job.Program, err = c.training(shape, negatives)
	return job, err
}
