package datasets

import (
	"flag"
	"fmt"
	"testing"
	"time"

	"github.com/recnb/recnb/internal/testenv"
)

var benchRows = flag.Int("rows", 1_000_000, "the size of the logs in BenchmarkFile")

func benchmarkLoad(b *testing.B, path string) {
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			b.Setenv("RECNB_STORE", b.TempDir())
			testenv.Must(File(path).Load())
		}
		testenv.ReportPeakMemory(b)
	})
	b.Run("again", func(b *testing.B) {
		b.Setenv("RECNB_STORE", b.TempDir())
		testenv.Must(File(path).Load())
		for b.Loop() {
			testenv.Must(File(path).Load())
		}
	})
}

func BenchmarkFile(b *testing.B) {
	b.Run("numbers", func(b *testing.B) {
		benchmarkLoad(b, testenv.WriteLargeLog(b, *benchRows, "user,item,rating,timestamp\n", func(user, item, kind int, at int64) string {
			return fmt.Sprintf("%d,%d,%d,%d\n", user, item, 1+kind, at)
		}))
	})
	b.Run("text", func(b *testing.B) {
		behaviours := []string{"view", "view", "cart", "buy"}
		benchmarkLoad(b, testenv.WriteLargeLog(b, *benchRows, "user,item,event,time\n", func(user, item, kind int, at int64) string {
			return fmt.Sprintf("u%d,sku-%d,%s,%s\n", user, item, behaviours[kind], time.Unix(at, 0).UTC().Format(time.RFC3339))
		}))
	})
}
