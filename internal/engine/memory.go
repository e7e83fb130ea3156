package engine

import (
	"os"
	"runtime/debug"
)

// largeWeights is the number of floats from which a run's four copies of them dominate the heap.
const largeWeights = 8 << 20

// spareMemory makes the process collect garbage sooner once it trains a large model, unless the user has set GOGC. Go lets
// garbage grow as large as the live heap, and weights hold no pointers, so a collection costs little however large they are.
func spareMemory(weights Weights) {
	if weights.Size() >= largeWeights && os.Getenv("GOGC") == "" {
		debug.SetGCPercent(25)
	}
}
