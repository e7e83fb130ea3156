package behaviour_test

import (
	"fmt"
	"log"
	"testing"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/testenv"
	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/behaviour"
	"github.com/recnb/recnb/recnb/models"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// Squashed is LightGCN with each user's vector held between -1 and 1.
type Squashed struct{ models.LightGCN }

func (*Squashed) Name() string { return "Squashed LightGCN" }

func (m *Squashed) Embed(scope *model.Scope, g behaviour.Edges) behaviour.Vectors {
	v := m.LightGCN.Embed(scope, g)
	v.Users = graph.Tanh(v.Users)
	return v
}

func ExampleNetwork() {
	task := recnb.MultiBehaviour(datasets.Shop(func(s *datasets.ShopSettings) { s.Shoppers, s.Items = 300, 96 }), "buy")
	result, err := recnb.Compare(task, models.NewPopularity(), &Squashed{*models.NewMergedLightGCN()}).Seeds(1).Result()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.BestOnValidation().Name)
	// Output: Squashed LightGCN
}
