package datasets

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/recnb/recnb/internal/testenv"
)

var benchRows = flag.Int("rows", 1_000_000, "the size of the logs in BenchmarkFile")

// writeLargeLog writes rows in random order, with a user for every 20 of them and an item for every 50.
func writeLargeLog(b *testing.B, header string, row func(user, item, kind int, at int64) string) string {
	path := filepath.Join(b.TempDir(), "log.csv")
	f := testenv.Must(os.Create(path))
	w, random := bufio.NewWriter(f), stream(1, 0)
	testenv.Must(w.WriteString(header))
	for range *benchRows {
		testenv.Must(w.WriteString(row(random.IntN(*benchRows/20), random.IntN(*benchRows/50), random.IntN(4), 15e8+random.Int64N(1e8))))
	}
	same(b, "writing", errors.Join(w.Flush(), f.Close()), nil)
	return path
}

// reportPeakMemory reports the process's high-water mark, where Linux tells it.
func reportPeakMemory(b *testing.B) {
	status, _ := os.ReadFile("/proc/self/status")
	if _, rest, found := strings.Cut(string(status), "VmHWM:"); found {
		b.ReportMetric(testenv.Must(strconv.ParseFloat(strings.Fields(rest)[0], 64))/1024, "peak-MiB")
	}
}

func benchmarkLoad(b *testing.B, path string) {
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			b.Setenv("RECNB_STORE", b.TempDir())
			testenv.Must(File(path).Load())
		}
		reportPeakMemory(b)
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
		benchmarkLoad(b, writeLargeLog(b, "user,item,rating,timestamp\n", func(user, item, kind int, at int64) string {
			return fmt.Sprintf("%d,%d,%d,%d\n", user, item, 1+kind, at)
		}))
	})
	b.Run("text", func(b *testing.B) {
		behaviours := []string{"view", "view", "cart", "buy"}
		benchmarkLoad(b, writeLargeLog(b, "user,item,event,time\n", func(user, item, kind int, at int64) string {
			return fmt.Sprintf("u%d,sku-%d,%s,%s\n", user, item, behaviours[kind], time.Unix(at, 0).UTC().Format(time.RFC3339))
		}))
	})
}
