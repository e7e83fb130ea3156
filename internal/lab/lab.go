// Package lab installs and runs the notebook stack: the GoNB kernel, JupyterLab and the XLA plugin.
// Everything that it writes goes under recnb's private folder.
package lab

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/recnb/recnb/internal/config"
)

// The Makefile sets the same toolchain and experiment, so cells and bin/recnb share a build cache.
const (
	module     = "github.com/recnb/recnb"
	toolchain  = "go1.27.5"
	experiment = "simd"
)

// Lab is the notebook stack of one checkout.
type Lab struct {
	Root     string // see IsRoot
	home     string
	progress io.Writer
}

// kernelPins is the go.mod of the kernel's tools. Under that name, go:embed would take it for another module's.
const kernelPins = "tools/kernel.mod"

// IsRoot reports whether dir is a checkout, or a folder that "recnb init" filled.
func IsRoot(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, kernelPins))
	return err == nil
}

// At returns the lab in root. Set-up reports its progress to the writer.
func At(root string, progress io.Writer) (*Lab, error) {
	home, err := config.Home()
	if err == nil {
		root, err = filepath.Abs(root)
	}
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	return &Lab{Root: root, home: home, progress: progress}, err
}

// Find returns the lab that holds this program, or else the working folder.
func Find(progress io.Writer) (*Lab, error) {
	program, _ := os.Executable()
	working, _ := os.Getwd()
	for _, start := range []string{program, working} {
		start, _ = filepath.EvalSymlinks(start)
		for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if IsRoot(dir) {
				return At(dir, progress)
			}
		}
	}
	return nil, errors.New(`cells compile against recnb's source: run this inside a checkout, or inside a folder made by "recnb init DIR"`)
}

func (l *Lab) notebooks() string { return filepath.Join(l.Root, "notebooks") }

// command prepares a program that may clean up before it is stopped.
func command(ctx context.Context, dir string, env []string, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.Env = dir, env
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 15 * time.Second
	return cmd
}

// goCommand prepares the pinned go command in the checkout.
func (l *Lab) goCommand(ctx context.Context, args ...string) *exec.Cmd {
	env := append(os.Environ(), "GOTOOLCHAIN="+toolchain, "GOEXPERIMENT="+experiment, "GOWORK=off")
	return command(ctx, l.Root, env, "go", args...)
}

// output runs the command and returns what it printed. A failure quotes its error stream.
func output(cmd *exec.Cmd) (string, error) {
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	printed, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", filepath.Base(cmd.Path), err, bytes.TrimSpace(complaints.Bytes()))
	}
	return string(bytes.TrimSpace(printed)), nil
}

func run(cmd *exec.Cmd) error {
	_, err := output(cmd)
	return err
}
