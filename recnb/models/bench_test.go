package models_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/backend"
	"github.com/recnb/recnb/internal/clicks"
	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/internal/testenv"
	"github.com/recnb/recnb/recnb/models"
)

// BenchmarkDINStep reports the median step on 2.5 million uniformly random clicks, in which every item occurs.
func BenchmarkDINStep(b *testing.B) {
	const users, length, steps = 50_000, 50, 400
	for _, items := range []int{20_000, 2_000_000} {
		b.Run(fmt.Sprint(items, " items"), func(b *testing.B) {
			histories, order := make([][]string, users), rand.New(rand.NewPCG(1, 2)).Perm(users*length*4/5)
			for i := range users * length { // each user's first four fifths train
				histories[i%users] = append(histories[i%users], strconv.Itoa(order[i%len(order)]%items))
			}
			data := testenv.Must(clicks.Prepare(testenv.Must(datasets.FromHistories("random", histories).Load()), datasets.NewestShare{}, clicks.Options{}))
			din := models.NewDIN()
			din.Epochs = 1
			testenv.Must(0, clicks.Settle(din, data.Stats))
			data.Train = data.Train[:steps*din.Batch]
			m := clicks.NewModel(din, func() (*clicks.Data, error) { return data, nil }, data.Build, testenv.Must(backend.Name()))
			var millis []float64
			for b.Loop() {
				last := time.Now()
				testenv.Must(m.Fit(data, 1, false, engine.Session{Observe: func(engine.Status) {
					millis, last = append(millis, time.Since(last).Seconds()*1000), time.Now()
				}}))
			}
			b.ReportMetric(slices.Sorted(slices.Values(millis))[len(millis)/2], "ms/step")
			b.ReportMetric(float64(data.Items), "items")
		})
	}
}
