package backend

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/recnb/recnb/internal/config"
)

// Plugin is a pinned PJRT plugin.
type Plugin struct {
	Package string // pip's name for it, or on macOS its repository's
	Version string
	File    string // the shared library, relative to Dir
}

// PluginFor returns the plugin behind CPU or CUDA, and the zero Plugin for any other name.
func PluginFor(name string) Plugin {
	switch name {
	case CPU:
		if runtime.GOOS == "darwin" { // pip has none, so it is the one that go-xla's installer fetches
			return Plugin{"pjrt-cpu-binaries", "v0.117.2", "pjrt_c_api_cpu_plugin.so"}
		}
		return Plugin{"xla-cpu-pjrt", "0.0.1", "xla_plugins/xla_cpu_pjrt/xla_cpu_pjrt.so"}
	case CUDA:
		return Plugin{"jax-cuda13-pjrt", "0.12.2", "jax_plugins/xla_cuda13/xla_cuda_plugin.so"}
	default:
		return Plugin{}
	}
}

// Dir is the folder into which set-up unpacks the plugin.
func (p Plugin) Dir() (string, error) {
	home, err := config.Home()
	return filepath.Join(home, "xla", p.Package+"-"+p.Version), err
}

// Installed reports whether this program can load the plugin behind CPU or CUDA.
func Installed(name string) bool {
	_, err := findPlugin(name)
	return err == nil
}

// findPlugin returns the path of a plugin that this program can load.
func findPlugin(name string) (string, error) {
	if !hasXLA {
		return "", fmt.Errorf("%s needs a program built with cgo: install a C compiler and set CGO_ENABLED=1", name)
	}
	plugin := PluginFor(name)
	dir, err := plugin.Dir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, plugin.File)
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("the plugin for %s is not installed (run `make setup`): %w", name, err)
	}
	return path, nil
}
