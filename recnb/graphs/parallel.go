package graphs

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// inParallel visits rows 0 to rows-1 on all cores. Each goroutine gets its visit function from newWorker, which is
// where it allocates its scratch space. Workers are made one at a time.
func inParallel(rows int, newWorker func() (visit func(row int32))) {
	const chunk = 64 // small, so that one costly row does not leave the other cores idle
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), (rows+chunk-1)/chunk) {
		visit := newWorker()
		workers.Go(func() {
			for end := int(next.Add(chunk)); end-chunk < rows; end = int(next.Add(chunk)) {
				for row := end - chunk; row < min(end, rows); row++ {
					visit(int32(row))
				}
			}
		})
	}
	workers.Wait()
}

// eachRow is inParallel for work that needs no scratch space.
func eachRow(rows int, visit func(row int32)) {
	inParallel(rows, func() func(int32) { return visit })
}
