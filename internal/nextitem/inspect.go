package nextitem

import (
	"fmt"

	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/ranking"
)

// Inspect runs the encoder on the questions and hands visit the tensors that the model exposes under a name: without
// their Row axis, and with Slot axes cut to the question's history.
func Inspect(m *Model, weights engine.Weights, name string, questions []ranking.Question, visit func([]engine.Glimpse)) error {
	if m.counter != nil {
		return fmt.Errorf("a counted model has no tensors, so no %q", name)
	}
	c, err := m.compiled()
	if err != nil {
		return err
	}
	program, found, err := engine.TraceExposed(c.backend, name, func(t *engine.Tracer[*Example]) {
		encode(t, c.network, c.sizes, c.askShape())
	})
	if err != nil {
		return err
	}
	return c.ask(program, weights, questions, func(b *ranking.Batch, q int, outputs [][]float32) {
		tensors := make([]engine.Glimpse, len(found))
		for i, e := range found {
			tensors[i] = glimpse(e, outputs[i], b, int(b.Slots[q]))
		}
		visit(tensors)
	})
}

// glimpse cuts out the history that ends at a slot of the batch.
func glimpse(e blocks.Exposed, values []float32, b *ranking.Batch, last int) engine.Glimpse {
	from := last
	for !b.Starts[from] && from%b.Length > 0 {
		from--
	}
	g := engine.Cut(e, values, func(axis blocks.Axis, size int) (int, int, bool) {
		switch {
		case axis == blocks.Row && size == b.Rows:
			return last / b.Length, 1, false
		case axis == blocks.Slot && size == b.Length:
			return from % b.Length, last + 1 - from, true
		}
		return 0, size, true
	})
	g.Items = b.Items[from : last+1]
	return g
}
