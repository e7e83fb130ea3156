package nextitem

import (
	"errors"

	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/recnb/ranking"
)

// ends are the cases that follow every user's last event. They have no target.
func (d *Data) ends() []Case {
	ends := make([]Case, d.All.Users())
	for i := range ends {
		ends[i] = Case{int32(i + 1), int32(len(d.All.Of(int32(i + 1))))}
	}
	return ends
}

// ScoreEnds hands visit the items that each user has taken, and the scores of all items after the whole history. It runs on all cores.
func ScoreEnds(score Scorer, data *Data, visit func(user int32, taken []int32, scores []float32) error) error {
	ends := data.ends()
	return visitCases(score, data, ends, func(i int, scores []float32) error { return visit(ends[i].User, data.Targeted(ends[i]), scores) })
}

// ItemVectors returns the candidate vector of every item: [Items+1, D].
func (m *Model) ItemVectors(weights engine.Weights) (*engine.Tensor, error) {
	if m.counter != nil {
		return nil, errors.New("a counted model has no vectors")
	}
	c, err := m.compiled()
	if err != nil {
		return nil, err
	}
	vectors, err := c.itemVectors(weights)
	return &engine.Tensor{Dims: []int{m.sizes.Items + 1, len(vectors) / (m.sizes.Items + 1)}, Floats: vectors}, err
}

// UserVectors returns the query vector after every user's whole history: [users+1, D].
func (m *Model) UserVectors(weights engine.Weights, data *Data) (*engine.Tensor, error) {
	items, err := m.ItemVectors(weights)
	if err != nil {
		return nil, err
	}
	c, err := m.compiled()
	if err != nil {
		return nil, err
	}
	questions := []ranking.Question{{}}
	for _, end := range data.ends() {
		questions = append(questions, data.Question(end))
	}
	vectors, err := c.queryVectors(weights, questions, items.Dims[1])
	return &engine.Tensor{Dims: []int{len(questions), items.Dims[1]}, Floats: vectors}, err
}
