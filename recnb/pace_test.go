package recnb_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/testenv"
	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/models"
)

func TestPaceCountsStepsAndExamplesAndStoresNoRun(t *testing.T) {
	t.Setenv("GOMLX_BACKEND", "go")
	task := recnb.Click(datasets.Shop(func(s *datasets.ShopSettings) { s.Shoppers = 20 })).Fields("item").Negatives(1).TrainOnNewest(3)
	model := models.NewPooling()
	model.Batch, model.Epochs = 20, 2
	run := recnb.Train(task, model)
	for _, limit := range []time.Duration{0, time.Hour} {
		pace := testenv.Must(run.Pace(limit))
		steps := pace.Epoch / pace.Step
		testenv.Want(t, pace.Examples == 120 && steps > 5.99 && steps < 6.01, fmt.Sprintf("120 labels take 6 steps: %+v", pace))
		testenv.Want(t, pace.Compile > 0 && pace.Evaluation > 0 && pace.Backend == "go", fmt.Sprintf("all is filled in: %+v", pace))
	}
	testenv.Want(t, !testenv.Must(run.Result()).Cached, "no run was stored")
}
