package nextitem

import (
	"errors"

	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/recnb/ranking"
)

// Scorer scores all items for each question, and hands visit the question's index and its scores [Items+1]. visit may
// change them but not keep them. A Scorer is safe for concurrent use.
type Scorer func(questions []ranking.Question, visit func(question int, scores []float32)) error

// scorer scores with the weights, which must not change while it is in use.
func (c *compiled) scorer(weights engine.Weights) (Scorer, error) {
	items, err := c.itemVectors(weights)
	if err != nil {
		return nil, err
	}
	count := c.sizes.Items + 1
	width := len(items) / count
	product, err := c.product(width)
	if err != nil {
		return nil, err
	}
	return func(questions []ranking.Question, visit func(int, []float32)) error {
		queries, err := c.queryVectors(weights, questions, width)
		if err != nil {
			return err
		}
		runner, err := product.Runner(nil)
		if err != nil {
			return err
		}
		block, tile := make([]float32, c.blockRows()*width), c.tileItems()
		var joined []float32 // the tiles' scores side by side, if there are several
		if tile < count {
			joined = make([]float32, min(c.blockRows(), len(questions))*count)
		}
		for from := 0; from < len(questions); from += c.blockRows() {
			rows := copy(block, queries[from*width:]) / width
			for first := range c.tiles {
				err := runner.Run(factors{block, items[first*width : (first+tile)*width]}, func(outputs [][]float32) {
					for row := range rows {
						scores := outputs[0][row*tile : (row+1)*tile]
						if joined != nil {
							copy(joined[row*count+first:], scores)
							scores = joined[row*count : (row+1)*count]
						}
						if first+tile == count {
							visit(from+row, scores)
						}
					}
				})
				if err != nil {
					return err
				}
			}
		}
		return nil
	}, nil
}

// itemVectors returns the candidate vector of every item: [Items+1, D].
func (c *compiled) itemVectors(weights engine.Weights) (vectors []float32, err error) {
	program, err := c.catalog()
	if err != nil {
		return nil, err
	}
	runner, err := program.Runner(weights)
	if err != nil {
		return nil, err
	}
	all := appendItems([]int32{0}, c.sizes.Items)
	for first := range c.tiles {
		err := runner.Run(all[first:first+c.tileItems()], func(outputs [][]float32) {
			width := len(outputs[0]) / c.tileItems()
			if vectors == nil {
				vectors = make([]float32, len(all)*width)
			}
			copy(vectors[first*width:], outputs[0])
		})
		if err != nil {
			return nil, err
		}
	}
	return vectors, nil
}

// queryVectors returns [len(questions), width].
func (c *compiled) queryVectors(weights engine.Weights, questions []ranking.Question, width int) ([]float32, error) {
	program, err := c.encoder()
	if err != nil {
		return nil, err
	}
	queries := make([]float32, len(questions)*width)
	err = c.ask(program, weights, questions, func(b *ranking.Batch, q int, outputs [][]float32) {
		copy(queries[int(b.Places[q])*width:], outputs[0][q*width:(q+1)*width])
	})
	return queries, err
}

// ask runs a program on the questions, and calls answer for each query that is not padding.
func (c *compiled) ask(program *engine.Program[*Example], weights engine.Weights, questions []ranking.Question,
	answer func(b *ranking.Batch, q int, outputs [][]float32),
) error {
	runner, err := program.Runner(weights)
	if err != nil {
		return err
	}
	for batch := range c.network.Batcher().Ask(questions) {
		err := runner.Run(&Example{Batch: batch}, func(outputs [][]float32) {
			for q, question := range batch.Places {
				if question >= 0 {
					answer(batch, q, outputs)
				}
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// countedTensors puts counts in the form in which all models are stored.
func countedTensors(c ranking.Counts) engine.Weights {
	return engine.Sorted(
		&engine.Tensor{Name: "prior", Dims: []int{len(c.Prior)}, Floats: c.Prior},
		&engine.Tensor{Name: "ends", Dims: []int{len(c.Ends)}, Ints: c.Ends},
		&engine.Tensor{Name: "neighbours", Dims: []int{len(c.Neighbours)}, Ints: c.Neighbours},
		&engine.Tensor{Name: "weights", Dims: []int{len(c.Weights)}, Floats: c.Weights})
}

// countedScorer scores with what countedTensors stored.
func countedScorer(counter ranking.Counter, weights engine.Weights, items int) (Scorer, error) {
	prior, ends, neighbours, entries := weights.Find("prior"), weights.Find("ends"), weights.Find("neighbours"), weights.Find("weights")
	if prior == nil || ends == nil || neighbours == nil || entries == nil {
		return nil, errors.New("the stored weights are not those of a counted model")
	}
	counts := ranking.Counts{Prior: prior.Floats, Ends: ends.Ints, Neighbours: neighbours.Ints, Weights: entries.Floats}
	return func(questions []ranking.Question, visit func(int, []float32)) error {
		scores := make([]float32, items+1)
		for i, question := range questions {
			clear(scores)
			counter.Score(counts, question.History, scores)
			visit(i, scores)
		}
		return nil
	}, nil
}
