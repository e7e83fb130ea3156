package clicks

import (
	"fmt"

	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/click"
)

// inspectedAtOnce is the rows of a batch that is inspected.
const inspectedAtOnce = 32

// Inspect runs the model on each example alone, and hands visit the tensors that it exposes under a name: without their Row
// and Candidate axes, and with Slot axes cut to the example's history.
func (m *Model) Inspect(weights engine.Weights, name string, data *Data, examples []Example, visit func([]engine.Glimpse)) error {
	if m.counter != nil {
		return fmt.Errorf("a counted model has no tensors, so no %q", name)
	}
	c, err := m.compiled()
	if err != nil {
		return err
	}
	shape, rows := Shape{inspectedAtOnce, c.ask.Length, 1}, cut([]row{{0, int32(len(examples))}}, 1)
	var fields, features []string
	program, found, err := engine.TraceExposed(c.backend, name, func(t *engine.Tracer[*Batch]) {
		in := c.input(t, shape, nil)
		for _, field := range c.Slots().Known(in.Fields) {
			features = append(features, field.Name)
		}
		for _, field := range c.Slots().Described(in.Fields) {
			fields, features = append(fields, field.Name), append(features, "past "+field.Name)
		}
		click.Logits(t.Scope(), c.Network, in)
	})
	if err != nil {
		return err
	}
	return m.run(program, weights, data, shape, examples, rows, func(b *Batch, outputs [][]float32) {
		for r := 0; r < b.Rows && b.Real[r]; r++ {
			history := newest(data.History(b.Requests[r]), b.Length)
			tensors := make([]engine.Glimpse, len(found))
			for i, e := range found {
				tensors[i] = glimpse(e, outputs[i], shape, r, len(history))
				tensors[i].Labels = map[blocks.Axis][]string{blocks.HistoryField: fields, blocks.CandidateField: fields, blocks.Feature: features}
				for _, event := range history {
					tensors[i].Items = append(tensors[i].Items, data.Known(data.Item[event]))
					tensors[i].Events = append(tensors[i].Events, data.Row[event])
				}
			}
			visit(tensors)
		}
	})
}

func glimpse(e blocks.Exposed, values []float32, shape Shape, row, clicks int) engine.Glimpse {
	return engine.Cut(e, values, func(axis blocks.Axis, size int) (int, int, bool) {
		switch {
		case axis == blocks.Row && size == shape.Rows:
			return row, 1, false
		case axis == blocks.Slot && size >= shape.Length: // any further slot is a token that the model appended
			return shape.Length - clicks, clicks, true
		case axis == blocks.Slot || axis == blocks.Candidate:
			return size - 1, 1, false
		}
		return 0, size, true
	})
}
