package nextitem

import (
	"fmt"
	"slices"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"

	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/ranking"
)

// Glimpse is an exposed tensor for one question: without its Row axis, and with Slot axes cut to that history.
type Glimpse struct {
	Scope  string
	Axes   []blocks.Axis
	Dims   []int
	Values []float32
	Items  []int32 // the item in each slot; 0 for padding and ranking.Hidden for a mask
}

// Inspect runs the encoder on the questions and hands visit the tensors that the model exposes under a name.
func Inspect(m *Model, weights engine.Weights, name string, questions []ranking.Question, visit func(question int, tensors []Glimpse)) error {
	if m.counter != nil {
		return fmt.Errorf("a counted model has no tensors, so no %q", name)
	}
	c, err := m.compiled()
	if err != nil {
		return err
	}
	var found []blocks.Exposed
	var names []string
	program, err := engine.Trace(c.backend, func(t *engine.Tracer[*example]) (outputs []*graph.Node) {
		blocks.Watch(t.Graph, func(e blocks.Exposed) {
			if names = append(names, e.Name); e.Name == name {
				found, outputs = append(found, e), append(outputs, graph.ConvertDType(e.Node, dtypes.Float32))
			}
		})
		encode(t, c.network, c.sizes, c.askShape())
		return outputs
	})
	if err != nil {
		return err
	}
	if len(found) == 0 {
		slices.Sort(names)
		return fmt.Errorf("the model exposes no %q; it exposes %q", name, slices.Compact(names))
	}
	return c.ask(program, weights, questions, func(b *ranking.Batch, q int, outputs [][]float32) {
		tensors := make([]Glimpse, len(found))
		for i, e := range found {
			tensors[i] = glimpse(e, outputs[i], b, int(b.Slots[q]))
		}
		visit(int(b.Places[q]), tensors)
	})
}

// glimpse cuts out the history that ends at a slot of the batch.
func glimpse(e blocks.Exposed, values []float32, b *ranking.Batch, last int) Glimpse {
	from := last
	for !b.Starts[from] && from%b.Length > 0 {
		from--
	}
	g := Glimpse{Scope: e.Scope, Items: b.Items[from : last+1]}
	offsets, stride := []int{0}, len(values)
	for i, axis := range e.Axes {
		start, size := 0, e.Node.Shape().Dim(i)
		stride /= size
		switch {
		case axis == blocks.Row && size == b.Rows:
			start, size = last/b.Length, 1
		case axis == blocks.Slot && size == b.Length:
			start, size = from%b.Length, len(g.Items)
		}
		if axis != blocks.Row || size > 1 {
			g.Axes, g.Dims = append(g.Axes, axis), append(g.Dims, size)
		}
		longer := make([]int, 0, len(offsets)*size)
		for _, offset := range offsets {
			for j := range size {
				longer = append(longer, offset+(start+j)*stride)
			}
		}
		offsets = longer
	}
	for _, offset := range offsets {
		g.Values = append(g.Values, values[offset])
	}
	return g
}
