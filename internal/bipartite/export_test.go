package bipartite

import (
	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/internal/nextitem"
	"github.com/recnb/recnb/internal/testenv"
	"github.com/recnb/recnb/recnb/behaviour"
	"github.com/recnb/recnb/recnb/metrics"
)

// IsOuter is for tests that need package models, which imports this one.
var IsOuter = isOuter

// Bench is a network at its initial weights, with its first batch.
type Bench struct {
	learner *metaLearner
	batch   *batch
	Job     engine.Job[*batch]
	Weights engine.Weights
}

func NewBench(network behaviour.Network, data *nextitem.Data) *Bench {
	testenv.Must(0, Settle(network, behaviour.Stats{Stats: data.Stats, Targets: len(data.ByBehaviour()[0].Events)}))
	p := testenv.Must(NewModel(network, data.Sizes, "go").programsOn(data))
	b := &Bench{learner: &metaLearner{programs: p, plan: network.Plan()}, Job: testenv.Must(p.job(network.Plan(), 1))}
	b.Weights = testenv.Must(b.Job.Program.InitialWeights(1))
	_, batches := b.Job.Epoch(0)
	for b.batch = range batches {
		break
	}
	return b
}

// MetaSteps takes steps 1 and 2, and returns the clone.
func (b *Bench) MetaSteps(step engine.Step) engine.Weights {
	testenv.Must(0, b.learner.learn(step, b.batch))
	return b.learner.clone
}

func (b *Bench) SkipMetaSteps() { b.Job.Outer.Learn = func(engine.Step, *batch) error { return nil } }

// Train returns the weights after the last epoch.
func (b *Bench) Train() engine.Weights {
	checks := 0.0
	b.Job.Validate = func(engine.Weights) (metrics.Values, error) {
		checks++
		return metrics.Values{b.Job.Goal: checks}, nil
	}
	return testenv.Must(engine.Train(b.Job)).Weights
}

// Gradient is that of the ordinary step, or with through that of the authors' first.
func (b *Bench) Gradient(through float32) (loss float32, gradient engine.Weights) {
	next := *b.batch
	next.through = through
	testenv.Must(0, b.Job.Program.Gradient(b.Weights, &next, func(l float32, g engine.Weights) { loss, gradient = l, g.Clone() }))
	return loss, gradient
}

func (b *Bench) HeldOutGradient() (float32, engine.Weights) {
	loss, gradient, err := b.learner.heldOutGradient(b.Weights, b.batch)
	return loss, testenv.Must(gradient, err)
}

// Pairs lists the users and items of the batch's events, or of the meta batch's target events.
func (b *Bench) Pairs(meta bool) (pairs [][2]int32) {
	of, items := b.batch, b.batch.events.Next
	if meta {
		of = of.meta
		items = of.events.Next[:len(of.users)]
	}
	for query, item := range items {
		if item > 0 {
			pairs = append(pairs, [2]int32{of.users[query%len(of.users)], item})
		}
	}
	return pairs
}

func (b *Bench) Sample() []int32 { return b.batch.sampleUsers }

// Vectors returns all users' and items' vectors on the batch's graph, or on the whole one.
func (b *Bench) Vectors(weights engine.Weights, whole bool) (users, items []float32) {
	on := b.batch
	if whole {
		on = &batch{graph: b.learner.whole}
	}
	testenv.Must(0, testenv.Must(testenv.Must(b.learner.vectors()).Runner(weights)).Run(on, func(outputs [][]float32) {
		users, items = append(users, outputs[0]...), append(items, outputs[1]...)
	}))
	return users, items
}
