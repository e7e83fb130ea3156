package click_test

import (
	"fmt"
	"log"
	"testing"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/testenv"
	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/click"
	"github.com/recnb/recnb/recnb/models"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// lastClick sums up a history by its newest slot: [B, 1, D].
func lastClick(_ *model.Scope, h click.History) *graph.Node {
	return graph.SliceAxis(h.Items, 1, graph.AxisElem(-1))
}

func ExampleInterestFunc() {
	shop := datasets.Shop(func(s *datasets.ShopSettings) { s.Shoppers, s.Items = 150, 96 })
	own := models.NewClick("Last click", click.InterestFunc(lastClick))
	own.Epochs = 3
	result, err := recnb.Train(recnb.Click(shop).Fields("item", "category"), own).Result()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("beats popularity:", result.Test["auc"] > result.Popularity["auc"])
	// Output: beats popularity: true
}
