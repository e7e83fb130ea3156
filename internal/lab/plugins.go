package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/gomlx/go-xla/installer"

	"github.com/recnb/recnb/internal/backend"
)

const platform = runtime.GOOS + "/" + runtime.GOARCH

// pluginParts is the CPU plugin where one is published, and the CUDA plugin where a GPU can run it.
func (l *Lab) pluginParts(ctx context.Context) ([]part, error) {
	cpu, cuda := backend.PluginFor(backend.CPU), backend.PluginFor(backend.CUDA)
	cpuDir, cpuErr := cpu.Dir()
	cudaDir, cudaErr := cuda.Dir()
	parts := []part{{
		name: "XLA for the CPU", dir: cpuDir, proof: cpu.File,
		fill: func(ctx context.Context, dir string) error { return unpack(ctx, dir, cpu.Package+"=="+cpu.Version) },
	}}
	switch platform {
	case "linux/amd64":
	case "linux/arm64":
		parts[0] = l.onTrial(parts[0])
	case "darwin/arm64":
		parts[0].fill = func(_ context.Context, dir string) error {
			return installer.CPUInstall("darwin_arm64", cpu.Version, dir, false, installer.Quiet)
		}
		parts[0] = l.onTrial(parts[0])
	default:
		return nil, nil
	}
	gpus, _ := output(command(ctx, "", nil, "nvidia-smi", "--query-gpu=driver_version,compute_cap", "--format=csv,noheader"))
	if platform == "linux/amd64" && runsCUDA13(gpus) {
		parts = append(parts, part{
			name: "XLA for CUDA", dir: cudaDir, proof: cuda.File, optional: true,
			fill: func(ctx context.Context, dir string) error {
				// This package depends on the plugin of its own version and on NVIDIA's libraries. No Python loads them.
				if err := unpack(ctx, dir, "jax-cuda13-plugin[with-cuda]=="+cuda.Version); err != nil {
					return err
				}
				return linkNVIDIA(dir)
			},
		})
	}
	return parts, errors.Join(cpuErr, cudaErr)
}

// onTrial keeps a CPU plugin only if it computes. Without one, models run on the go back end.
func (l *Lab) onTrial(plugin part) part {
	download := plugin.fill
	plugin.optional = true
	plugin.fill = func(ctx context.Context, dir string) error {
		home := dir + "-home" // a private folder in which the plugin is installed already
		link := filepath.Join(home, strings.TrimPrefix(plugin.dir, l.home))
		if err := errors.Join(download(ctx, dir), os.MkdirAll(filepath.Dir(link), 0o755), os.Symlink(dir, link)); err != nil {
			return err
		}
		return l.probe(ctx, "-s -w", "GOMLX_BACKEND="+backend.CPU, "RECNB_HOME="+home)
	}
	return plugin
}

// runsCUDA13 reads the first GPU's "driver version, compute capability" from nvidia-smi.
func runsCUDA13(gpus string) bool {
	var driver int
	var rest string
	var capability float64
	_, err := fmt.Sscanf(gpus, "%d.%s %g", &driver, &rest, &capability)
	return err == nil && driver >= 580 && capability >= 7.5
}

// unpack has pip put a requirement and its dependencies into dir.
func unpack(ctx context.Context, dir string, requirement ...string) error {
	return pipInstall(ctx, python, dir+"-pip", append([]string{"--only-binary=:all:", "--target", dir}, requirement...)...)
}

// linkNVIDIA puts NVIDIA's files where go-xla and the plugin look for them.
func linkNVIDIA(dir string) error {
	for link, target := range map[string]string{
		"jax_plugins/nvidia": "../nvidia",
		"nvidia/bin/ptxas":   "../cu13/bin/ptxas",
		"libcublas.so.13":    "nvidia/cu13/lib/libcublas.so.13",
		"libcublasLt.so.13":  "nvidia/cu13/lib/libcublasLt.so.13",
	} {
		link = filepath.Join(dir, link)
		if err := errors.Join(os.MkdirAll(filepath.Dir(link), 0o755), os.Symlink(target, link)); err != nil {
			return err
		}
		if _, err := os.Stat(link); err != nil {
			return err
		}
	}
	return nil
}
