package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

var jupyterRequirements = []string{"jupyterlab==4.6.4", "jupyter-server==2.21.3", "nbconvert==7.17.2", "nbclient==0.11.0"}

// Python returns the interpreter of a private environment with these pip requirements,
// which it installs the first time.
func (l *Lab) Python(ctx context.Context, name string, requirements ...string) (string, error) {
	p := l.pythonPart(name, requirements)
	return p.path(), l.install(ctx, p)
}

// pythonPart is a virtual environment. Its scripts name the folder in which it was made,
// so its programs are run as python -m.
func (l *Lab) pythonPart(name string, requirements []string) part {
	return part{
		name: name, dir: l.folder(strings.ToLower(name), requirements...), proof: "bin/python",
		fill: func(ctx context.Context, dir string) error { return pipInstall(ctx, dir, requirements...) },
	}
}

// pipInstall makes a virtual environment and runs pip install in it.
func pipInstall(ctx context.Context, venv string, args ...string) error {
	if err := run(command(ctx, "", pythonEnv(), "python3", "-m", "venv", venv)); err != nil {
		return err
	}
	pip := []string{"-m", "pip", "install", "--no-user", "--no-input", "--no-compile", "--disable-pip-version-check"}
	return run(command(ctx, "", pythonEnv(), filepath.Join(venv, "bin", "python"), append(pip, args...)...))
}

// pythonEnv is the environment without the settings of the user's own Python and Jupyter.
func pythonEnv() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "PYTHON") || strings.HasPrefix(entry, "JUPYTER")
	})
}

func checkPython(ctx context.Context) error {
	if _, err := exec.LookPath("python3"); err != nil {
		return errors.New("set-up needs Python 3.10 or later, and python3 is not on the PATH (Debian: apt install python3-venv)")
	}
	const check = "import ensurepip, sys, venv; sys.exit(None if sys.version_info >= (3, 10) else sys.version)"
	if err := run(command(ctx, "", pythonEnv(), "python3", "-c", check)); err != nil {
		return fmt.Errorf("set-up needs Python 3.10 or later with venv and pip (Debian: apt install python3-venv): %w", err)
	}
	return nil
}
