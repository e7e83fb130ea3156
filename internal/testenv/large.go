package testenv

import (
	"bufio"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// WriteLargeLog writes rows in random order, with a user for every 20 of them and an item for every 10. kind is from 0 to 3.
func WriteLargeLog(b *testing.B, rows int, header string, row func(user, item, kind int, seconds int64) string) (path string) {
	path = filepath.Join(b.TempDir(), "log.csv")
	f := Must(os.Create(path))
	w, random := bufio.NewWriter(f), rand.New(rand.NewPCG(1, 0))
	Must(w.WriteString(header))
	for range rows {
		Must(w.WriteString(row(random.IntN(rows/20), random.IntN(rows/10), random.IntN(4), 15e8+random.Int64N(1e8))))
	}
	if err := errors.Join(w.Flush(), f.Close()); err != nil {
		b.Fatal(err)
	}
	return path
}

// ReportPeakMemory reports the process's high-water mark, where Linux tells it.
func ReportPeakMemory(b *testing.B) {
	status, _ := os.ReadFile("/proc/self/status")
	if _, rest, found := strings.Cut(string(status), "VmHWM:"); found {
		b.ReportMetric(Must(strconv.ParseFloat(strings.Fields(rest)[0], 64))/1024, "peak-MiB")
	}
}
