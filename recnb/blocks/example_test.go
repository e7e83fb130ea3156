package blocks_test

import (
	"fmt"
	"log"

	"github.com/gomlx/compute/gobackend"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/dataset"
	"github.com/gomlx/gomlx/ml/model"
	"github.com/gomlx/gomlx/ml/train"
	"github.com/gomlx/gomlx/ml/train/loss"
	"github.com/gomlx/gomlx/ml/train/optimizer"

	"github.com/recnb/recnb/recnb/blocks"
)

// wasSeen returns the log-odds that a candidate is in its history: [B, L] and [B, 1] to [B, 1].
func wasSeen(scope *model.Scope, history, candidate *Node) *Node {
	table, items := blocks.Table{Width: 8, Deviation: 0.3}, scope.In("items")
	past := table.Embed(items, blocks.IDs{Node: history, Count: 4})               // [B, L, D]
	asked := table.Embed(items, blocks.IDs{Node: candidate, Count: 4})            // [B, 1, D]
	scores := blocks.Bilinear(scope.In("relevance"), past, asked)                 // [B, 1, L]
	interest := blocks.Weighted(blocks.Attend(scores, IsPositive(history)), past) // [B, 1, D]
	return Reshape(blocks.Dense(scope.In("head"), Mul(interest, asked), 1), -1, 1)
}

// The blocks need nothing else of recnb. Here GoMLX's own trainer teaches them whether an item is in a history.
func Example_goMLXTrainer() {
	var histories, candidates [][]int32
	var labels [][]float32
	for i := range int32(4 * 4 * 4) {
		first, second, candidate, label := 1+i%4, 1+i/4%4, 1+i/16, float32(0)
		if candidate == first || candidate == second {
			label = 1
		}
		histories, candidates = append(histories, []int32{0, first, second}), append(candidates, []int32{candidate})
		labels = append(labels, []float32{label})
	}

	backend, err := gobackend.New("")
	if err != nil {
		log.Fatal(err)
	}
	data, err := dataset.InMemoryFromData(backend, "pairs", []any{histories, candidates}, []any{labels})
	if err != nil {
		log.Fatal(err)
	}
	weights := model.NewStore()
	weights.SetParam(model.ParamInitialSeed, int64(1))
	trainer := train.NewTrainer(backend, weights, wasSeen, loss.BinaryCrossentropyLogits, optimizer.Adam().LearningRate(0.05).Done(), nil, nil)
	if _, err := train.NewLoop(trainer).RunEpochs(data.BatchSize(len(labels), true), 150); err != nil {
		log.Fatal(err)
	}

	logits, err := model.CallOnce(backend, weights, wasSeen, [][]int32{{0, 1, 3}, {0, 1, 3}}, [][]int32{{3}, {2}})
	if err != nil {
		log.Fatal(err)
	}
	odds := logits.Value().([][]float32)
	fmt.Println("3 is in 1, 3:", odds[0][0] > 2)
	fmt.Println("2 is not:", odds[1][0] < -2)
	// Output:
	// 3 is in 1, 3: true
	// 2 is not: true
}
