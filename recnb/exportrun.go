package recnb

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/internal/clicks"
	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/internal/nextitem"
	"github.com/recnb/recnb/recnb/click"
	"github.com/recnb/recnb/recnb/ranking"
)

// RecommendAll lists so many best items for every user, after the user's whole history, held-out events included.
// Seen items are left out as in the task. A click model scores each pair apart, so it is far slower.
func (r Run) RecommendAll(count int) Export[Suggestion] {
	return Export[Suggestion]{"Recommendations of " + r.title(), func() ([]Suggestion, error) {
		if count < 1 {
			return nil, fmt.Errorf("a list of %d items is empty; ask for 1 or more", count)
		}
		from, t, err := r.openTrained()
		if err != nil {
			return nil, err
		}
		users, err := from.userIDs()
		if err != nil {
			return nil, err
		}
		lists := make([][]Suggestion, len(users))
		err = from.scoreUsers(t.weights, func(user int32, seen []int32, scores []float32) error {
			if err := engine.CheckFinite(scores[1:]); err != nil {
				return err
			}
			nextitem.RemoveSeen(scores, seen, t.description.RemoveSeen)
			for place, item := range nextitem.Top(scores, count) {
				lists[user] = append(lists[user], Suggestion{users[user], place + 1, t.description.Items[item], t.description.Titles[item], scores[item]})
			}
			return nil
		})
		return slices.Concat(lists...), err
	}}
}

// ItemVectors lists the embedding of every item that training saw. For a next-item model it is the vector that a user's
// is multiplied with, and for a click model that of the field "item".
func (r Run) ItemVectors() Export[Vector] {
	return Export[Vector]{"Item vectors of " + r.title(), func() ([]Vector, error) {
		from, t, err := r.openTrained()
		if err != nil {
			return nil, err
		}
		table, err := from.itemVectors(t.weights)
		if err != nil {
			return nil, err
		}
		vectors := labelRows(table, t.description.Items)
		for i := range vectors {
			vectors[i].Title = t.description.Titles[i+1]
		}
		return vectors, nil
	}}
}

// UserVectors lists the embedding of every user. For a next-item model it sums up the user's whole history, and its dot
// product with an item's vector is the item's score. For a click model it is that of the field "user".
func (r Run) UserVectors() Export[Vector] {
	return Export[Vector]{"User vectors of " + r.title(), func() ([]Vector, error) {
		from, t, err := r.openTrained()
		if err != nil {
			return nil, err
		}
		users, usersErr := from.userIDs()
		table, err := from.userVectors(t.weights)
		if err := errors.Join(usersErr, err); err != nil {
			return nil, err
		}
		return labelRows(table, users), nil
	}}
}

// labelRows leaves out row 0, which is padding.
func labelRows(table *engine.Tensor, ids []string) []Vector {
	vectors := make([]Vector, table.Dims[0]-1)
	for i := range vectors {
		vectors[i] = Vector{ID: ids[i+1], Values: slices.Clip(table.Row(int32(i + 1)))}
	}
	return vectors
}

func (l nextItemLearner) userIDs() ([]string, error) {
	data, err := l.problem.data()
	if err != nil {
		return nil, err
	}
	return data.UserIDs, nil
}

func (l nextItemLearner) scoreUsers(weights engine.Weights, visit func(int32, []int32, []float32) error) error {
	data, dataErr := l.problem.data()
	score, err := l.runner.Scorer(weights)
	if err := errors.Join(dataErr, err); err != nil {
		return err
	}
	return nextitem.ScoreEnds(score, data, visit)
}

func (l nextItemLearner) itemVectors(weights engine.Weights) (*engine.Tensor, error) {
	return l.runner.ItemVectors(weights)
}

func (l nextItemLearner) userVectors(weights engine.Weights) (*engine.Tensor, error) {
	data, err := l.problem.data()
	if err != nil {
		return nil, err
	}
	return l.runner.UserVectors(weights, data)
}

func (l clickLearner) userIDs() ([]string, error) {
	data, err := l.problem.data()
	if err != nil {
		return nil, err
	}
	return data.UserIDs, nil
}

// scoreUsers takes each history as if it were typed in, because the next request has no time or context yet.
func (l clickLearner) scoreUsers(weights engine.Weights, visit func(int32, []int32, []float32) error) error {
	data, err := l.problem.data()
	if err != nil {
		return err
	}
	for user := int32(1); int(user) < len(data.UserIDs); user++ {
		var history, seen []int32
		for _, event := range data.Clicks.Of(user) {
			history, seen = append(history, data.Item[event]), append(seen, data.Known(data.Item[event]))
		}
		if data.Newest > 0 {
			history = history[max(0, len(history)-data.Newest):]
		}
		typed, examples := clicks.Typed(data.Schema, data.Items, ranking.Question{User: user, History: history})
		answers, err := l.runner.Answer(weights, typed, examples)
		if err == nil {
			err = visit(user, slices.Concat(seen, data.Clicked.Of(user)), append([]float32{0}, answers.Logits...))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (clickLearner) itemVectors(weights engine.Weights) (*engine.Tensor, error) {
	return idTable(weights, click.OfItem)
}

func (clickLearner) userVectors(weights engine.Weights) (*engine.Tensor, error) {
	return idTable(weights, click.OfUser)
}

func idTable(weights engine.Weights, of click.Owner) (*engine.Tensor, error) {
	ids := click.Field{Name: string(of), Of: of}
	if table := weights.Find(ids.Scope(model.NewStore().Scope("/").In(click.FieldsScope)).Scope()); table != nil {
		return table, nil
	}
	return nil, fmt.Errorf("this click model has no vector for each %s; that takes a network, the task's field %[1]q, and for users the setting UserID", of)
}
