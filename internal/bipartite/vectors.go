package bipartite

import (
	"errors"

	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/internal/nextitem"
)

// ItemVectors returns every item's propagated vector: [Items+1, D].
func (*Model) ItemVectors(weights engine.Weights) (*engine.Tensor, error) {
	return propagated(weights, itemVectors)
}

// UserVectors returns the propagated vector of every user with training events: [Users+1, D].
func (*Model) UserVectors(weights engine.Weights, _ *nextitem.Data) (*engine.Tensor, error) {
	return propagated(weights, userVectors)
}

func propagated(weights engine.Weights, scope string) (*engine.Tensor, error) {
	if table := weights.Find("/" + scope); table != nil && len(table.Dims) == 2 {
		return table, nil
	}
	return nil, errors.New("the stored weights are not those of a graph model")
}
