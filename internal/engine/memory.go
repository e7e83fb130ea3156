package engine

import (
	"os"
	"runtime/debug"
	"unsafe"
)

// largeWeights is the number of floats from which a run's four copies of them dominate the heap.
const largeWeights = 8 << 20

// spareMemory makes the process collect garbage sooner once it trains a large model, unless the user has set GOGC. Go lets
// garbage grow as large as the live heap, and weights hold no pointers, so a collection costs little however large they are.
func spareMemory(weights Weights) {
	if weights.Size() < largeWeights {
		return
	}
	debug.FreeOSMemory() // what reading the data left free is in pieces too small for a table
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(5)
	}
}

// hugeTable is the length from which a table gets huge pages: 4 MB, which holds at least one whole.
const hugeTable = 1 << 20

// makeTable allocates values that are read at random. With small pages, each such read of a large table first waits for
// its address to be translated.
func makeTable[T int32 | float32](length int) []T {
	table := make([]T, length)
	if length >= hugeTable {
		adviseHugePages(unsafe.Slice((*byte)(unsafe.Pointer(&table[0])), 4*length))
	}
	return table
}
