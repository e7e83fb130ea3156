// Package backend chooses and starts the engine that runs GoMLX graphs.
package backend

import (
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/gobackend"
)

// The back ends' names, as results report them.
const (
	CPU  = "xla:cpu"
	CUDA = "xla:cuda"
	Go   = "go"
)

// Name says which back end would run, without starting it. It follows GOMLX_BACKEND where
// that is set, and otherwise takes the first that is installed of CUDA, CPU and Go.
func Name() (string, error) {
	asked := strings.ToLower(strings.TrimSpace(os.Getenv("GOMLX_BACKEND")))
	switch asked {
	case Go:
		return Go, nil
	case CPU, CUDA:
		if _, err := findPlugin(asked); err != nil {
			return "", err
		}
		return asked, nil
	case "", "xla":
		if Installed(CUDA) {
			return CUDA, nil
		}
		_, err := findPlugin(CPU)
		if err == nil {
			return CPU, nil
		}
		if asked == "" {
			return Go, nil
		}
		return "", err
	default:
		return "", fmt.Errorf("GOMLX_BACKEND is %q; it takes xla, %s, %s or %s", asked, CPU, CUDA, Go)
	}
}

var (
	openMu sync.Mutex
	opened = map[string]compute.Backend{}
)

// Open starts the back end of that name. All callers share one instance, so none may finalize it.
func Open(name string) (compute.Backend, error) {
	openMu.Lock()
	defer openMu.Unlock()
	if shared, ok := opened[name]; ok {
		return shared, nil
	}
	started, err := start(name)
	if err != nil {
		return nil, err
	}
	opened[name] = started
	return started, nil
}

func start(name string) (compute.Backend, error) {
	switch name {
	case Go:
		// Otherwise it splits a product among whichever cores are free, and the order of its sums varies from run to
		// run. Separate calls still run side by side.
		return gobackend.New("intra_call_parallelism=1")
	case CPU, CUDA:
		path, err := findPlugin(name)
		if err != nil {
			return nil, err
		}
		tuneAllocator()
		started, err := startXLA(name, path)
		if err != nil {
			return nil, fmt.Errorf("starting %s (GOMLX_BACKEND chooses another back end): %w", name, err)
		}
		return started, nil
	default:
		return nil, fmt.Errorf("no back end is named %q; there are %s, %s and %s", name, CPU, CUDA, Go)
	}
}
