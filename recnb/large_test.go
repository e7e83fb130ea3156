package recnb_test

import (
	"flag"
	"fmt"
	"testing"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/testenv"
	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/models"
)

var largeRows = flag.Int("rows", 1_000_000, "the size of the log in BenchmarkLargeLog")

// BenchmarkLargeLog takes a file through reading, one whole epoch, storing and evaluation. The peak is the process's, so
// run one model at a time.
func BenchmarkLargeLog(b *testing.B) {
	measure := func(name string, task func(datasets.Source) recnb.Task, model recnb.Model) {
		b.Run(name, func(b *testing.B) {
			path := testenv.WriteLargeLog(b, *largeRows, "user,item,rating,timestamp\n", func(user, item, kind int, at int64) string {
				return fmt.Sprintf("%d,%d,%d,%d\n", user, item, 1+kind, at)
			})
			for b.Loop() {
				b.Setenv("RECNB_STORE", b.TempDir())
				testenv.Must(recnb.Train(task(datasets.File(path)), model).Result())
			}
			testenv.ReportPeakMemory(b)
		})
	}
	sasrec, din := models.NewSASRec(), models.NewDIN()
	sasrec.Epochs, din.Epochs = 1, 1
	// Cases are ranked a chunk at a time, so more of them would add time and hardly any memory.
	fewCases := datasets.ByTime{Valid: 0.0002, Test: 0.0002}
	measure("SASRec", func(s datasets.Source) recnb.Task { return recnb.NextItem(s).Split(fewCases) }, sasrec)
	measure("DIN", recnb.Click, din)
}
