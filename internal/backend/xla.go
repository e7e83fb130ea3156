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
// it gains, and a schedule that reuses buffers stays in the cache. Without LLVM's unrolling and its costlier passes, compiling
// takes a quarter less, and a step no longer.
const cpuFlags = "--xla_disable_hlo_passes=cpu-parallel-task-assigner --xla_cpu_enable_concurrency_optimized_scheduler=false " +
	"--xla_cpu_multi_thread_eigen=false --xla_backend_extra_options=xla_cpu_disable_loop_unrolling --xla_backend_optimization_level=1"

// cudaFlags make a run repeat bit for bit, which the store and resuming rely on. By default a GPU adds in any order, and
// XLA picks kernels by timing them, which is also most of its compile time.
const cudaFlags = "--xla_gpu_deterministic_ops=true --xla_gpu_autotune_level=0 --xla_gpu_enable_triton_gemm=false"

// setFlags must precede loading a plugin, which reads its flags once. A later flag wins, so the user's own come last.
func setFlags(flags string) error { return os.Setenv("XLA_FLAGS", flags+" "+os.Getenv("XLA_FLAGS")) }

// startXLA loads a plugin by its absolute path, for which go-xla installs nothing.
func startXLA(name, path string) (compute.Backend, error) {
	xla.EnableAutoInstall(false)
	if name == CUDA {
		if err := setFlags(cudaFlags); err != nil {
			return nil, err
		}
		// TF32 keeps 10 bits of a product's inputs, so scores would differ from the CPU's in the fourth digit.
		return xla.New(path + ",tf32=false")
	}
	if runtime.GOOS == "linux" {
		// go-xla reads the device and its options out of the path's text, so /home/nvidia or a comma
		// would mislead it. The folder's descriptor gives a path that holds neither.
		dir, err := os.Open(filepath.Dir(path))
		if err != nil {
			return nil, err
		}
		defer func() { _ = dir.Close() }()
		path = fmt.Sprintf("/proc/self/fd/%d/%s", dir.Fd(), filepath.Base(path))
		if err := setFlags(cpuFlags); err != nil { // macOS has another version of XLA, which may not know them
			return nil, err
		}
	}
	cores := runtime.GOMAXPROCS(0)
	started, err := xla.NewWithOptions(path, pjrt.NamedValuesMap{"cpu_device_count": int64(cores)})
	if err != nil {
		return nil, err
	}
	lend(started, cores)
	return started, nil
}
