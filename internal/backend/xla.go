//go:build cgo

package backend

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/gomlx/compute"
	"github.com/gomlx/go-xla/compute/xla"
)

const hasXLA = true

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
	return xla.New(fmt.Sprintf("/proc/self/fd/%d/%s", dir.Fd(), filepath.Base(path)))
}
