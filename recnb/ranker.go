package recnb

import (
	"fmt"

	"github.com/recnb/recnb/internal/bipartite"
	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/internal/fingerprint"
	"github.com/recnb/recnb/internal/nextitem"
	"github.com/recnb/recnb/recnb/behaviour"
	"github.com/recnb/recnb/recnb/ranking"
)

// ranker is a model that ranks all items, ready for a back end.
type ranker interface {
	Fit(data *nextitem.Data, seed uint64, smoke bool, session engine.Session) (engine.Outcome, error)
	Scorer(engine.Weights) (nextitem.Scorer, error)
	ItemVectors(engine.Weights) (*engine.Tensor, error)
	UserVectors(engine.Weights, *nextitem.Data) (*engine.Tensor, error)
}

// rankerKind is all that differs between a model of histories and one of the user-item graph.
type rankerKind interface {
	settle(behaviour.Stats) error
	code() (fingerprint.Code, error)
	open(sizes nextitem.Sizes, backend string) (ranker, error)
	inspect(i Inspection, data *nextitem.Data, weights engine.Weights, visit func([]engine.Glimpse)) (users []string, err error)
	accepts(ranking.Question) error
}

func kindOf(model Model) rankerKind {
	if network, onGraph := model.(behaviour.Network); onGraph {
		return ofGraph{model, network}
	}
	return ofHistories{model}
}

type ofHistories struct{ model Model }

func (k ofHistories) settle(stats behaviour.Stats) error {
	return nextitem.Settle(k.model, stats.Stats)
}

func (k ofHistories) code() (fingerprint.Code, error) {
	return fingerprint.Of(k.model, nextitem.NewModel)
}

func (k ofHistories) open(sizes nextitem.Sizes, backend string) (ranker, error) {
	return nextitem.NewModel(k.model, sizes, backend)
}

func (k ofHistories) inspect(i Inspection, data *nextitem.Data, weights engine.Weights, visit func([]engine.Glimpse)) ([]string, error) {
	runner, err := nextitem.NewModel(k.model, data.Sizes, inspectionBackend)
	if err != nil {
		return nil, err
	}
	var questions []ranking.Question
	users := i.whom(data.UserIDs)
	for _, user := range users {
		last, err := historyEnd(data, user)
		if err != nil {
			return nil, err
		}
		last.Place = max(last.Place-1, 1)
		questions = append(questions, data.Question(last))
	}
	return users, nextitem.Inspect(runner, weights, i.name, questions, visit)
}

func (ofHistories) accepts(ranking.Question) error { return nil }

type ofGraph struct {
	model   Model
	network behaviour.Network
}

func (k ofGraph) settle(stats behaviour.Stats) error { return bipartite.Settle(k.network, stats) }

func (k ofGraph) code() (fingerprint.Code, error) { return fingerprint.Of(k.model, bipartite.NewModel) }

func (k ofGraph) open(sizes nextitem.Sizes, backend string) (ranker, error) {
	return bipartite.NewModel(k.network, sizes, backend), nil
}

func (k ofGraph) inspect(i Inspection, data *nextitem.Data, weights engine.Weights, visit func([]engine.Glimpse)) ([]string, error) {
	users := i.whom(data.UserIDs[:data.Users+1])
	return users, bipartite.NewModel(k.network, data.Sizes, inspectionBackend).Inspect(data, weights, i.name, users, visit)
}

func (k ofGraph) accepts(question ranking.Question) error {
	if question.User == 0 && len(question.History) > 0 {
		return fmt.Errorf("%s knows users by their place in its graph and reads no typed history; name the user", k.model.Name())
	}
	return nil
}
