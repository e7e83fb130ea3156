package bipartite

import (
	"slices"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/internal/nextitem"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/ranking"
)

// The scopes of the tables that a trained model predicts from.
const (
	userVectors = "user vectors"
	itemVectors = "item vectors"
)

// allVectors propagates once over the whole graph. A user without training events gets the mean of the others.
func (p *programs) allVectors(weights engine.Weights) (vectors engine.Weights, err error) {
	program, err := p.vectors()
	if err != nil {
		return nil, err
	}
	runner, err := program.Runner(weights)
	if err != nil {
		return nil, err
	}
	err = runner.Run(&batch{graph: p.whole}, func(outputs [][]float32) {
		width := len(outputs[0]) / int(p.rows)
		table := func(scope string, values []float32) *engine.Tensor {
			return &engine.Tensor{Name: "/" + scope, Dims: []int{len(values) / width, width}, Floats: slices.Clone(values)}
		}
		users := table(userVectors, outputs[0])
		clear(users.Row(0))
		for user := int32(1); user < p.rows; user++ {
			gonum.Implementation{}.Saxpy(width, 1/float32(p.rows-1), users.Row(user), 1, users.Row(0), 1)
		}
		vectors = engine.Sorted(users, table(itemVectors, outputs[1]))
	})
	return vectors, err
}

// Scorer scores with trained weights.
func (m *Model) Scorer(weights engine.Weights) (nextitem.Scorer, error) {
	users, err := propagated(weights, userVectors)
	if err != nil {
		return nil, err
	}
	width := users.Dims[1]
	m.mutex.Lock()
	if m.lookups[width] == nil {
		m.lookups[width], err = nextitem.NewModel(lookup{Table: blocks.Table{Width: width}}, m.sizes, m.backend)
	}
	trained := m.lookups[width]
	m.mutex.Unlock()
	if err != nil {
		return nil, err
	}
	return trained.Scorer(weights)
}

// lookup is a trained graph model as a ranking.Network: two tables. It is never trained itself.
type lookup struct {
	blocks.Table
	ranking.Training
}

func (lookup) Name() string { return "graph model" }

func (lookup) Batcher() ranking.Batcher { return ranking.Sliding{Length: 1} }

func (l lookup) Encode(scope *model.Scope, in ranking.Input) *graph.Node {
	return l.Embed(scope.In(userVectors), in.Users)
}

func (l lookup) Candidates(scope *model.Scope, items blocks.IDs) *graph.Node {
	return l.Embed(scope.In(itemVectors), items)
}
