package lab

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/recnb/recnb/internal/backend"
)

const (
	kernelName = "recnb"
	specFile   = "kernels/" + kernelName + "/kernel.json"
	// labSettings stops JupyterLab from offering news and updates.
	labSettings = `{"@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": false}}`
)

// linkFlags lists the linker's settings, fastest first. Linking is most of a cell's time,
// and Go's own linker cannot read the objects of every C compiler.
var linkFlags = []string{"-s -w -linkmode=internal", "-s -w"}

type kernelSpec struct {
	Argv          []string          `json:"argv"`
	DisplayName   string            `json:"display_name"`
	Language      string            `json:"language"`
	InterruptMode string            `json:"interrupt_mode"`
	Env           map[string]string `json:"env"` // Jupyter expands $NAME and $$ in the values
}

func (l *Lab) kernelSpec(s stack, ldflags string) kernelSpec {
	literal := strings.NewReplacer("$", "$$").Replace
	return kernelSpec{
		Argv: []string{
			s.tools.path(), "--kernel", "{connection_file}", "-go_work=" + l.Root,
			// GoNB's log has false alarms at every start, and a cell's errors show in the cell.
			"-logtostderr=false", "-log_file=" + os.DevNull, "-stderrthreshold=FATAL",
		},
		DisplayName: kernelName, Language: "go", InterruptMode: "message",
		Env: map[string]string{
			// With the toolchain itself on the PATH, go never has to look it up.
			"PATH":         literal(s.tools.dir+":"+filepath.Join(s.goRoot, "bin")) + ":${PATH}",
			"GOROOT":       literal(s.goRoot),
			"GOTOOLCHAIN":  "local",
			"GOEXPERIMENT": experiment,
			"GOFLAGS":      "-buildvcs=false '-ldflags=" + ldflags + "'",
			"GOWORK":       "auto",
			// GoNB runs go get for every cell, which online would move past the pinned versions.
			"GOPROXY":               "off",
			"GOSUMDB":               "off",
			"GOMLX_NO_AUTO_INSTALL": "1",
			"RECNB_HOME":            literal(l.home),
		},
	}
}

// specPart is the checkout's own Jupyter folder: its kernel spec and settings.
func (l *Lab) specPart(s stack) part {
	return part{
		name: "the kernel spec", proof: specFile,
		dir: l.folder("kernel", fmt.Sprint(l.kernelSpec(s, fmt.Sprint(linkFlags))), labSettings),
		fill: func(ctx context.Context, dir string) error {
			ldflags, err := l.fastestLinkFlags(ctx)
			if err != nil {
				return err
			}
			spec, err := json.MarshalIndent(l.kernelSpec(s, ldflags), "", "  ")
			if err != nil {
				return err
			}
			for _, folder := range []string{filepath.Dir(specFile), "settings"} {
				if err := os.MkdirAll(filepath.Join(dir, folder), 0o755); err != nil {
					return err
				}
			}
			return errors.Join(
				os.WriteFile(filepath.Join(dir, specFile), spec, 0o644),
				os.WriteFile(filepath.Join(dir, "settings", "overrides.json"), []byte(labSettings), 0o644),
			)
		},
	}
}

func (l *Lab) fastestLinkFlags(ctx context.Context) (flags string, err error) {
	engine := backend.Go
	if backend.Installed(backend.CPU) {
		engine = backend.CPU
	}
	for _, flags = range linkFlags {
		if err = l.probe(ctx, flags, "GOMLX_BACKEND="+engine, "RECNB_HOME="+l.home); err == nil {
			break
		}
	}
	return flags, err
}

// probe builds and runs a program that computes one value on the back end that env selects.
func (l *Lab) probe(ctx context.Context, ldflags string, env ...string) error {
	cmd := l.goCommand(ctx, "run", "-buildvcs=false", "-ldflags="+ldflags, "./internal/lab/probe")
	cmd.Env = append(cmd.Env, env...)
	return run(cmd)
}
