package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/recnb/recnb/internal/config"
)

// Server sets up and returns the command that serves notebooks/ on loopback, behind a new token.
// If the port is taken, Jupyter takes a nearby one.
func (l *Lab) Server(ctx context.Context, port int, openBrowser bool) (*exec.Cmd, error) {
	s, err := l.setup(ctx)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(l.notebooks(), 0o755); err != nil {
		return nil, err
	}
	return l.jupyterCommand(ctx, s, l.notebooks(), "-m", "jupyterlab",
		"--ServerApp.ip=127.0.0.1",
		fmt.Sprint("--ServerApp.port=", port),
		"--ServerApp.allow_root=True",
		"--ServerApp.extra_static_paths="+l.echartsPart().dir,
		"--KernelSpecManager.allowed_kernelspecs="+kernelName,
		"--MappingKernelManager.default_kernel_name="+kernelName,
		fmt.Sprint("--LabApp.open_browser=", openBrowser),
		"--LabApp.app_settings_dir="+filepath.Join(s.spec.dir, "settings"),
		"--LabApp.news_url=None",
		"--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
		"--LabApp.extension_manager=readonly",
	)
}

// jupyterCommand prepares the private Python with this checkout's kernel. It reads none of
// the machine's Jupyter configuration, which might turn the token off.
func (l *Lab) jupyterCommand(ctx context.Context, s stack, dir string, args ...string) (*exec.Cmd, error) {
	// Cells run in their notebook's folder, so they need these as absolute paths.
	data, dataErr := config.DataDir()
	store, storeErr := config.StoreDir()
	state := filepath.Join(l.home, "jupyter")
	env := append(pythonEnv(),
		"RECNB_DATA="+data,
		"RECNB_STORE="+store,
		"JUPYTER_NO_CONFIG=1",
		"JUPYTER_PATH="+s.spec.dir,
		"JUPYTER_DATA_DIR="+state,
		"JUPYTERLAB_SETTINGS_DIR="+filepath.Join(state, "settings"),
		"JUPYTERLAB_WORKSPACES_DIR="+filepath.Join(s.spec.dir, "workspaces"),
		"IPYTHONDIR="+filepath.Join(state, "ipython"),
	)
	// -I keeps Python files in the notebook's folder from standing in for Jupyter's.
	return command(ctx, dir, env, s.jupyter.path(), append([]string{"-I"}, args...)...), errors.Join(dataErr, storeErr)
}
