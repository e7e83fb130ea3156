//go:build cgo

package backend

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/gomlx/compute"
	"github.com/gomlx/go-xla/compute/xla"
	"github.com/gomlx/go-xla/pjrt"
)

const hasXLA = true

// cpuFlags suit many small steps that run side by side: splitting one small operation among threads costs more than
// it gains, and a schedule that reuses buffers stays in the cache.
const cpuFlags = "--xla_disable_hlo_passes=cpu-parallel-task-assigner --xla_cpu_enable_concurrency_optimized_scheduler=false"

// startXLA loads a plugin by its absolute path, for which go-xla installs nothing.
func startXLA(name, path string) (compute.Backend, error) {
	xla.EnableAutoInstall(false)
	if name == CUDA {
		return xla.New(path)
	}
	// go-xla reads the device and its options out of the path's text, so /home/nvidia or a comma
	// would mislead it. The folder's descriptor gives a path that holds neither.
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }()
	// The plugin reads its flags once, as it loads. A later flag wins, so the user's own come last.
	if err := os.Setenv("XLA_FLAGS", cpuFlags+" "+os.Getenv("XLA_FLAGS")); err != nil {
		return nil, err
	}
	cores := runtime.GOMAXPROCS(0)
	started, err := xla.NewWithOptions(fmt.Sprintf("/proc/self/fd/%d/%s", dir.Fd(), filepath.Base(path)),
		pjrt.NamedValuesMap{"cpu_device_count": int64(cores)})
	if err != nil {
		return nil, err
	}
	lend(started, cores)
	return started, nil
}
