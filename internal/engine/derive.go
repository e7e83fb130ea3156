package engine

import (
	"maps"
	"slices"

	"github.com/gomlx/gomlx/core/graph"
)

// Derivation computes some of a program's embedding tables from weights of its own, as propagation over a graph does. It
// runs once for a step, however many batches that has. The derived tables stay among the weights, so prediction only looks
// rows up.
type Derivation struct {
	tables            []string
	forward, backward *Program[[][]float32] // backward's batch is the gradient of each table
}

// DerivationTracer builds a Derivation's graphs. Their inputs are the same in every step.
type DerivationTracer = Tracer[[][]float32]

// Derive traces build, which returns tables by name. Those that the program does not read are left out.
func (p *Program[B]) Derive(build func(*DerivationTracer) map[string]*graph.Node) (d *Derivation, err error) {
	d = &Derivation{}
	tables := func(t *DerivationTracer) (nodes []*graph.Node) {
		built := build(t)
		maps.DeleteFunc(built, func(name string, _ *graph.Node) bool { return p.tables[name].rows == 0 })
		d.tables = slices.Sorted(maps.Keys(built))
		for _, name := range d.tables {
			built[name].AssertDims(p.tables[name].rows, p.tables[name].Width)
			nodes = append(nodes, built[name])
		}
		return nodes
	}
	if d.forward, err = Trace(p.graph.Backend(), tables); err != nil {
		return nil, err
	}
	d.backward, err = trace(p.graph.Backend(), false, func(t *DerivationTracer) []*graph.Node {
		zero := graph.Const(t.Graph, float32(0))
		sum := zero
		for i, table := range tables(t) {
			gradient := t.Floats(func(all [][]float32) []float32 { return all[i] }, table.Shape().Dimensions...)
			sum = graph.Add(sum, graph.ReduceAllSum(graph.Mul(table, gradient)))
		}
		// Without the sum among the outputs, a linear derivation need not run forwards again.
		return append([]*graph.Node{zero}, t.gradients(sum)...)
	})
	return d, err
}

// Refresh computes the derived tables among the weights from the others.
func (d *Derivation) Refresh(weights Weights) error {
	runner, err := d.forward.Runner(weights)
	if err != nil {
		return err
	}
	return d.refresh(runner)
}

func (d *Derivation) refresh(forward *Runner[[][]float32]) error {
	return forward.Run(nil, func(outputs [][]float32) {
		for i, name := range d.tables {
			copy(forward.call.weights.Find(name).Floats, outputs[i])
		}
	})
}

// deriver is a Derivation at work in one run.
type deriver struct {
	*Derivation
	forwards, backwards *Runner[[][]float32]
	gradients           [][]float32
}

func (d *Derivation) start(weights Weights, sums gradients) (r *deriver, err error) {
	r = &deriver{Derivation: d}
	for name, spec := range d.backward.tables {
		sums[name] = newGradient(spec.rows, spec.Width, 1)
	}
	for _, name := range d.tables {
		r.gradients = append(r.gradients, make([]float32, len(weights.Find(name).Floats)))
	}
	if r.forwards, err = d.forward.Runner(weights); err != nil {
		return nil, err
	}
	if r.backwards, err = d.backward.Runner(weights); err != nil {
		return nil, err
	}
	return r, d.refresh(r.forwards)
}

// around turns the gradients of the derived tables into those of the weights behind them, calls update, and derives the
// tables anew. A nil deriver only calls update.
func (r *deriver) around(sums gradients, update func() error) error {
	if r == nil {
		return update()
	}
	for i, name := range r.tables {
		sums[name].drain(r.gradients[i])
	}
	if _, err := differentiate([]*Runner[[][]float32]{r.backwards}, [][][]float32{r.gradients}, sums); err != nil {
		return err
	}
	if err := update(); err != nil {
		return err
	}
	return r.refresh(r.forwards)
}

// size counts the floats of the derived tables.
func (r *deriver) size() (floats int) {
	for i := 0; r != nil && i < len(r.gradients); i++ {
		floats += len(r.gradients[i])
	}
	return floats
}
