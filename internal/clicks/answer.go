package clicks

import (
	"errors"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/recnb/metrics"
)

// Answer scores examples of data, which has the model's schema, on all cores.
func (m *Model) Answer(weights engine.Weights, data *Data, examples []Example) (_ metrics.Answers, err error) {
	defer engine.Catch(&err)
	a := metrics.Answers{Users: make([]int32, len(examples)), Logits: make([]float32, len(examples)), Clicked: make([]bool, len(examples))}
	for i, e := range examples {
		a.Users[i], a.Clicked[i] = data.User[e.Event], e.Clicked
	}
	if m.counter == nil {
		err = m.predict(weights, data, examples, a.Logits)
	} else if prior := weights.Find("prior"); prior == nil || len(prior.Floats) != data.Items+1 {
		err = errors.New("the stored weights are not those of a counted model")
	} else {
		for i, e := range examples {
			a.Logits[i] = prior.Floats[data.Known(e.Item)]
		}
	}
	return a, errors.Join(err, engine.CheckFinite(a.Logits))
}

// batchesPerRunner spreads the cost of a runner's buffers.
const batchesPerRunner = 4

func (m *Model) predict(weights engine.Weights, data *Data, examples []Example, logits []float32) error {
	c, err := m.compiled()
	if err != nil {
		return err
	}
	program, err := c.run()
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for chunk := range slices.Chunk(cut(data.runs(examples, c.ask.Length), c.ask.Candidates), batchesPerRunner*c.ask.Rows) {
		group.Go(func() error {
			return m.run(program, weights, data, c.ask, examples, chunk, func(b *Batch, outputs [][]float32) {
				for at, real := range b.Real {
					if real {
						logits[b.Places[at]] = outputs[0][at]
					}
				}
			})
		})
	}
	return group.Wait()
}

// run runs a program on rows of examples, a batch at a time.
func (m *Model) run(program *engine.Program[*Batch], weights engine.Weights, data *Data, shape Shape, examples []Example,
	rows []row, read func(b *Batch, outputs [][]float32),
) (err error) {
	defer engine.Catch(&err)
	runner, err := program.Runner(weights)
	if err != nil {
		return err
	}
	for part := range slices.Chunk(rows, shape.Rows) {
		b := m.tampered(data.batch(shape, examples, part, nil))
		if err := runner.Run(b, func(outputs [][]float32) { read(b, outputs) }); err != nil {
			return err
		}
	}
	return nil
}
