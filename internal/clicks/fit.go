package clicks

import (
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/recnb/recnb/internal/backend"
	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/recnb/click"
	"github.com/recnb/recnb/recnb/metrics"
	"github.com/recnb/recnb/recnb/ranking"
)

// Goal is the validation metric that picks the weights to keep.
var Goal = metrics.PooledAUC()

// mostChecked bounds the validation examples in a check during training.
const mostChecked = 100_000

// Model is a click.Network or a click.Counter on one task. All seeds share it, and so its compiled programs.
type Model struct {
	counter  click.Counter
	compiled func() (*compiled, error) // reads the data and starts the back end
	// Tamper, if set, changes each batch before it runs. It is for checks.
	Tamper func(*Batch)
}

// Named is any model.
type Named interface{ Name() string }

// Settle fills in the model's defaults for the training data, and checks its settings.
func Settle(model Named, stats click.Stats) error {
	network, ok := model.(click.Network)
	if _, counted := model.(click.Counter); counted {
		return nil
	} else if !ok {
		return fmt.Errorf("%s is no click model; give it the task recnb.NextItem, or leave out --task click", model.Name())
	}
	if adapter, ok := model.(click.Adapter); ok {
		adapter.Adapt(stats)
	}
	err := network.Slots().Check()
	if checker, ok := model.(ranking.Checker); ok && err == nil {
		return checker.Check()
	}
	return err
}

// NewModel prepares a settled model. It does no work yet.
func NewModel(model Named, data func() (*Data, error), graphs Source, backendName string) *Model {
	m := &Model{}
	if m.counter, _ = model.(click.Counter); m.counter != nil {
		return m
	}
	m.compiled = sync.OnceValues(func() (*compiled, error) {
		d, dataErr := data()
		device, err := backend.Open(backendName)
		if err := errors.Join(dataErr, err); err != nil {
			return nil, err
		}
		return compile(model.(click.Network), d, graphs, device), nil
	})
	return m
}

// Fit trains the model on data with the fields that it was made for. It reads no test example.
func (m *Model) Fit(data *Data, seed uint64, smoke bool, session engine.Session) (_ engine.Outcome, err error) {
	defer engine.Catch(&err)
	checked := data.CheckedExamples()
	check := func(weights engine.Weights) (metrics.Values, error) {
		answers, err := m.Answer(weights, data, checked)
		if err != nil {
			return nil, err
		}
		return metrics.OfClicks(answers)
	}
	if m.counter != nil {
		weights := countedWeights(m.counter, data)
		valid, err := check(weights)
		return engine.Counted(weights, valid, session), err
	}
	c, err := m.compiled()
	if err != nil {
		return engine.Outcome{}, err
	}
	t, err := c.training()
	if err != nil {
		return engine.Outcome{}, err
	}
	go func() { // on another core, while the training program compiles; a failure shows at the first check
		if run, err := c.run(); err == nil {
			_ = run.Compile()
		}
	}()
	labels := data.labels(t.past)
	rows := cut(data.runs(labels, t.shape.Length), t.shape.Candidates)
	outcome, err := engine.Train(engine.Job[*Batch]{
		Program: t.program, Derivation: t.derivation, Settings: c.Slots().Settings, Seed: seed, Together: halves, Smoke: smoke, Session: session,
		Epoch: func(epoch int) (int, iter.Seq[*Batch]) {
			return m.epoch(t.shape, data, labels, slices.Clone(rows), engine.Stream(seed, "batches", epoch))
		},
		Validate: check, Goal: Goal.String(),
	})
	if err == nil && t.refresh != nil {
		err = t.refresh.Refresh(outcome.Weights)
	}
	related := c.relations.tensors()
	outcome.Weights, outcome.Derived = engine.Sorted(append(outcome.Weights, related...)...), outcome.Derived+related.Size()
	return outcome, err
}

// Labels counts the training examples that the model learns from.
func (m *Model) Labels(data *Data) int { return len(data.labels(m.past())) }

// ReadsGraphs reports whether the model's programs hold graphs of its data, so that it fits no other data.
func (m *Model) ReadsGraphs() bool { return m.past() > 0 }

// past is the share of the clicks that goes into the model's graphs. A model that fails to trace has none.
func (m *Model) past() float64 {
	if m.counter != nil {
		return 0
	}
	c, err := m.compiled()
	if err != nil {
		return 0
	}
	t, err := c.training()
	if err != nil {
		return 0
	}
	return t.past
}

// epoch deals the shuffled rows evenly, so that no last batch of a few rows makes a whole step.
func (m *Model) epoch(shape Shape, data *Data, labels []Example, rows []row, random *rand.Rand) (int, iter.Seq[*Batch]) {
	random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	count := (len(rows) + shape.Rows - 1) / shape.Rows
	return count, func(yield func(*Batch) bool) {
		for i := range count {
			if !yield(m.tampered(data.batch(shape, labels, rows[i*len(rows)/count:(i+1)*len(rows)/count], random))) {
				return
			}
		}
	}
}

func (m *Model) tampered(b *Batch) *Batch {
	if m.Tamper != nil {
		m.Tamper(b)
	}
	return b
}

// CheckedExamples are the validation examples of the checks during training: all, or on a large log those of every so
// many users.
func (d *Data) CheckedExamples() []Example {
	every := int32(len(d.Valid)/mostChecked + 1)
	checked := slices.DeleteFunc(slices.Clone(d.Valid), func(e Example) bool { return d.User[e.Event]%every != 0 })
	if checkClasses(checked) != nil {
		return d.Valid
	}
	return checked
}

func countedWeights(counter click.Counter, data *Data) engine.Weights {
	odds := counter.LogOdds(data.Counts())
	return engine.Weights{{Name: "prior", Dims: []int{len(odds)}, Floats: odds}}
}
