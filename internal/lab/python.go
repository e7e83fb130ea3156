package lab

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

var jupyterRequirements = []string{"jupyterlab==4.7.0", "jupyter-server==2.21.3", "nbconvert==7.18.0", "nbclient==0.11.0"}

// python is the command that makes the lab's own environments, and pythonVersion the least that it may be.
const python, pythonVersion = "python3", "3.15"

// Python returns the interpreter of a private environment with these pip requirements. The first time,
// the command base makes it.
func (l *Lab) Python(ctx context.Context, name, base string, requirements ...string) (string, error) {
	p := l.pythonPart(name, base, requirements)
	return p.path(), l.install(ctx, p)
}

func (l *Lab) jupyterPart() part { return l.pythonPart("JupyterLab", python, jupyterRequirements) }

// pythonPart is a virtual environment. Its scripts name the folder in which it was made,
// so its programs are run as python -m.
func (l *Lab) pythonPart(name, base string, requirements []string) part {
	return part{
		name: name, dir: l.folder(strings.ToLower(name), requirements...), proof: "bin/python",
		fill: func(ctx context.Context, dir string) error { return pipInstall(ctx, base, dir, requirements...) },
	}
}

// pipInstall makes a virtual environment and runs pip install in it.
func pipInstall(ctx context.Context, base, venv string, args ...string) error {
	if err := run(command(ctx, "", pythonEnv(), base, "-m", "venv", venv)); err != nil {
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
	if _, err := exec.LookPath(python); err != nil {
		return fmt.Errorf("set-up needs Python %s or later, and %s is not on the PATH", pythonVersion, python)
	}
	const check = "import ensurepip, sys, venv; sys.exit(None if sys.version_info >= tuple(map(int, sys.argv[1].split('.'))) else sys.version)"
	if err := run(command(ctx, "", pythonEnv(), python, "-c", check, pythonVersion)); err != nil {
		return fmt.Errorf("set-up needs Python %s or later with venv and pip: %w", pythonVersion, err)
	}
	return nil
}
