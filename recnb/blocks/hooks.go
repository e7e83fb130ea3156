package blocks

import (
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
)

// Graph parameters through which blocks find what belongs to the graph being built.
const (
	rowFeederHook = "/recnb_row_feeder"
	watcherHook   = "/recnb_watcher"
	lossesHook    = "/recnb_losses"
	dropoutHook   = "/recnb_dropout"
)

func hook[T any](g *Graph, name string) (T, bool) {
	value, _ := model.GetGraphParam(g, name)
	found, ok := value.(T)
	return found, ok
}
