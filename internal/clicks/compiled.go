package clicks

import (
	"errors"
	"sync"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/graph"

	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/recnb/click"
)

const (
	halves      = 2    // batches that run side by side and make one step
	askedAtOnce = 1024 // candidates in a batch that is only scored
)

// compiled is a network's programs for one task. Each is traced on first use.
type compiled struct {
	click.Network
	backend   compute.Backend
	data      *Data
	relations *relations
	ask       Shape
	run       func() (*engine.Program[*Batch], error)
	training  func() (*training, error)
}

type training struct {
	program             *engine.Program[*Batch]
	shape               Shape
	past                float64 // the share of the clicks that gives no labels
	derivation, refresh *engine.Derivation
}

func compile(network click.Network, data *Data, source Source, device compute.Backend) *compiled {
	frame, width := network.Slots(), mostCandidates
	runs := data.runs(data.Train, frame.Window)
	if runs != nil {
		width = bestWidth(runs, frame.Window)
	}
	if _, apart := frame.Encoder.(click.Matcher); apart && len(cut(runs, width))*width > len(data.Train)*11/10 {
		width = 1 // little is shared, so padding would only cost
	}
	c := &compiled{Network: network, backend: device, data: data, ask: Shape{askedAtOnce / width, frame.Window, width},
		relations: &relations{source: source, rules: frame.Graphs, items: data.Items}}
	c.run = sync.OnceValues(func() (*engine.Program[*Batch], error) {
		return engine.Trace(device, func(t *engine.Tracer[*Batch]) []*graph.Node {
			return []*graph.Node{click.Logits(t.Scope(), network, c.input(t, c.ask, nil))}
		})
	})
	rows := max(1, frame.Batch*len(cut(runs, width))/max(len(data.Train), 1)/halves)
	c.training = sync.OnceValues(func() (*training, error) { return c.traceTraining(Shape{rows, frame.Window, width}) })
	return c
}

func (c *compiled) traceTraining(shape Shape) (t *training, err error) {
	t = &training{shape: shape}
	t.program, err = engine.TraceTraining(c.backend, func(tracer *engine.Tracer[*Batch]) *graph.Node { return c.meanLoss(tracer, shape) })
	if err != nil {
		return nil, err
	}
	if t.derivation, err = c.derive(t.program, false); err != nil {
		return nil, err
	}
	if t.derivation != nil || c.relations.tensors() != nil {
		if t.past = c.Slots().Graphs.Past; t.past == 0 && c.data.Labelled == 0 {
			return nil, errors.New("the model reads a graph, so it needs a past to build it from; set Graphs.Past above 0")
		}
	}
	t.refresh, err = c.derive(t.program, true)
	return t, err
}
