package nextitem

import (
	"testing"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/internal/testenv"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/ranking"
)

// userTimesItem scores a pair by the product of their numbers in one table.
type userTimesItem struct{ ranking.Training }

func (userTimesItem) Name() string             { return "product" }
func (userTimesItem) Batcher() ranking.Batcher { return ranking.Sliding{Length: 1} }

func (m userTimesItem) Encode(scope *model.Scope, in ranking.Input) *graph.Node {
	return m.Candidates(scope, in.Users)
}

func (userTimesItem) Candidates(scope *model.Scope, ids blocks.IDs) *graph.Node {
	return blocks.Table{Width: 1}.Embed(scope.In("numbers"), ids)
}

func TestEveryItemIsScoredWhereverTilesEnd(t *testing.T) {
	for _, items := range []int{5, mostTileItems - 1, mostTileItems, 2*mostTileItems + 1} {
		numbers := &engine.Tensor{Name: "/numbers", Dims: []int{items + 1, 1}}
		for item := range items + 1 {
			numbers.Floats = append(numbers.Floats, float32(item))
		}
		score := testenv.Must(testenv.Must(NewModel(userTimesItem{}, Sizes{items, items}, "go")).Scorer(engine.Weights{numbers}))
		visited := 0
		err := score([]ranking.Question{{User: 1}, {User: 2}}, func(question int, scores []float32) {
			for item, got := range scores {
				if visited++; got != float32((question+1)*item) {
					t.Fatalf("of %d items, number %d scores %v for user %d", items, item, got, question+1)
				}
			}
		})
		testenv.Want(t, err == nil && visited == 2*(items+1), "every pair is scored")
	}
}
