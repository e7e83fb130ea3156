package recnb

import (
	"fmt"
	"slices"
	"sync"

	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/recnb/ranking"
)

// Trained is a model with its weights. It takes and returns raw ids, and is safe for concurrent use.
// It runs on GoMLX's go back end, where a few predictions cost less than compiling them for XLA would.
type Trained struct {
	description description
	weights     engine.Weights
	// score returns each item's score after a history: [Items+1].
	score func(ranking.Question) ([]float32, error)
	items func() map[string]int32
}

// inspectionBackend runs trained models.
const inspectionBackend = "go"

func newTrained(model Model, d description, weights engine.Weights) (*Trained, error) {
	scorer := nextItemScorer
	if d.Click != nil {
		scorer = clickScorer
	}
	score, err := scorer(model, d, weights)
	return &Trained{
		description: d, weights: weights, score: score,
		items: sync.OnceValue(func() map[string]int32 {
			index := make(map[string]int32, len(d.Items))
			for i, id := range d.Items[1:] {
				index[id] = int32(i + 1)
			}
			return index
		}),
	}, err
}

// Trained returns the run's model, and first trains it if the store lacks it.
func (r Run) Trained() (*Trained, error) {
	_, trained, err := r.openTrained()
	return trained, err
}

func (r Run) openTrained() (*openModel, *Trained, error) {
	model, entry, err := r.open()
	if err != nil {
		return nil, nil, err
	}
	d, weights, err := readModel(entry.Path(modelFile))
	if err != nil {
		return nil, nil, err
	}
	if !model.click {
		d.RemoveSeen = model.protocol().RemoveSeen
	}
	trained, err := newTrained(model.Model, d, weights)
	return model, trained, err
}

// Items lists the raw ids of the items that the model knows.
func (t *Trained) Items() []string { return slices.Clone(t.description.Items[1:]) }

// Scores returns the score of each of Items as the one that follows a history of raw ids, oldest first.
// user is a raw id, or "" for somebody new. A click model's scores are log-odds; it takes the history's clicks to be a
// minute apart, and knows no other context.
func (t *Trained) Scores(user string, history ...string) ([]float32, error) {
	question, err := t.question(user, history)
	if err != nil {
		return nil, err
	}
	scores, err := t.scores(question)
	if err != nil {
		return nil, err
	}
	return scores[1:], nil
}

// scores returns [Items+1].
func (t *Trained) scores(question ranking.Question) ([]float32, error) {
	scores, err := t.score(question)
	if err != nil {
		return nil, err
	}
	return scores, engine.CheckFinite(scores[1:])
}

func (t *Trained) question(user string, history []string) (q ranking.Question, err error) {
	if q.User = int32(slices.Index(t.description.Users, user)); q.User < 0 {
		return q, fmt.Errorf("the user %q is not in the training data", user)
	}
	for _, id := range history {
		item, known := t.items()[id]
		if !known {
			return q, fmt.Errorf("the item %q is not in the training data", id)
		}
		q.History = append(q.History, item)
	}
	return q, nil
}

// titles labels the slots of a history.
func (t *Trained) titles(items []int32) []string {
	titles := make([]string, len(items))
	for i, item := range items {
		switch {
		case item > 0:
			titles[i] = t.description.Titles[item]
		case item == ranking.Hidden:
			titles[i] = "[mask]"
		default:
			titles[i] = "[none]"
		}
	}
	return titles
}
