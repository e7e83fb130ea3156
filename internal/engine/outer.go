package engine

import (
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"

	"github.com/recnb/recnb/recnb/optimize"
)

// Outer is a part of a model's variables that the ordinary step leaves alone, such as a network that weighs the loss.
// Its weights and its optimiser's memory are checkpointed with the rest.
type Outer[B any] struct {
	Owns func(name string) bool
	// Learn runs ahead of each ordinary step, on its first batch.
	Learn func(step Step, batch B) error
}

// Step is a run as it stands before a training step.
type Step struct {
	Weights       Weights
	First, Second Weights // the optimiser's memory
	Number        int     // from 1
	RateShare     float64 // of the full rate
}

// Descend updates the weights that have a gradient.
func (s Step) Descend(gradient Weights, update optimize.Update) {
	for _, g := range gradient {
		update(s.Weights.Find(g.Name).Floats, g.Floats, s.First.Find(g.Name).Floats, s.Second.Find(g.Name).Floats)
	}
}

// TraceGradient builds a program for Gradient that differentiates a scalar by some of the variables only.
func TraceGradient[B any](on compute.Backend, by func(name string) bool, build func(*Tracer[B]) *graph.Node) (*Program[B], error) {
	return trace(on, true, func(t *Tracer[B]) []*graph.Node {
		loss := build(t)
		t.bindVariables()
		names, gradients := t.differentiate(loss, by)
		t.program.learned = names
		return append([]*graph.Node{loss}, gradients...)
	})
}

// Slope is the derivative of a scalar along a direction in some of the variables. It can be differentiated in turn.
func (t *Tracer[B]) Slope(loss *graph.Node, by func(name string) bool, direction func(B) Weights) *graph.Node {
	slope := graph.ZerosLike(loss)
	names, gradients := t.differentiate(loss, by)
	for i, name := range names {
		along := t.Floats(func(b B) []float32 { return direction(b).Find(name).Floats }, gradients[i].Shape().Dimensions...)
		slope = graph.Add(slope, graph.ReduceAllSum(graph.Mul(gradients[i], along)))
	}
	return slope
}

func (t *Tracer[B]) differentiate(loss *graph.Node, by func(name string) bool) (names []string, gradients []*graph.Node) {
	var nodes []*graph.Node
	for v := range t.store.IterVariables() {
		if v.Trainable && v.InUseByGraph(t.Graph) && by(v.Path()) {
			names, nodes = append(names, v.Path()), append(nodes, v.NodeValue(t.Graph))
		}
	}
	if nodes == nil {
		return nil, nil
	}
	return names, autodiff.Gradient(loss, nodes...)
}

// Gradient runs a program from TraceTraining or TraceGradient, and hands use the loss and the gradient of its variables, which
// is valid only during that call.
func (p *Program[B]) Gradient(weights Weights, batch B, use func(loss float32, gradient Weights)) error {
	runner, err := p.Runner(weights)
	if err != nil {
		return err
	}
	return runner.Run(batch, func(outputs [][]float32) {
		gradient := make(Weights, len(p.learned))
		for i, name := range p.learned {
			gradient[i] = &Tensor{Name: name, Dims: weights.Find(name).Dims, Floats: outputs[1+len(p.lookups)+i]}
		}
		use(outputs[0][0], Sorted(gradient...))
	})
}

// Clone returns weights that share no memory with w.
func (w Weights) Clone() Weights {
	clone := make(Weights, len(w))
	for i, t := range w {
		clone[i] = &Tensor{Name: t.Name, Dims: t.Dims, Floats: slices.Clone(t.Floats), Ints: slices.Clone(t.Ints)}
	}
	return clone
}
