//go:build unix

package graphs

import (
	"fmt"
	"runtime"
	"syscall"
	"testing"
)

func cpuSeconds(b *testing.B) float64 {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
}

// measure adds the CPU time, which other programs disturb less than the clock. B/op bounds the memory in use.
func measure(b *testing.B, work func()) {
	b.ReportAllocs()
	runtime.GC()
	start := cpuSeconds(b)
	for b.Loop() {
		work()
	}
	b.ReportMetric((cpuSeconds(b)-start)/float64(b.N), "cpu-s/op")
}

func onShops(b *testing.B, work func(shop)) {
	for _, size := range []struct {
		name   string
		events int
	}{{"100k", 100_000}, {"1M", 1_000_000}} {
		for _, hub := range []bool{false, true} {
			b.Run(fmt.Sprintf("%s/hub=%t", size.name, hub), func(b *testing.B) {
				s := newShop(size.events, hub)
				measure(b, func() { work(s) })
			})
		}
	}
}

func BenchmarkTriangleIndex(b *testing.B) { onShops(b, func(s shop) { s.index(DefaultIndex()) }) }

func BenchmarkTriangleIndexWithBloom(b *testing.B) {
	settings := DefaultIndex()
	settings.Search.BloomRate = 0.01
	onShops(b, func(s shop) { s.index(settings) })
}

func BenchmarkDual(b *testing.B) { onShops(b, func(s shop) { s.dual() }) }
