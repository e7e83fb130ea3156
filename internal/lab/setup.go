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
	"time"
)

// Setup installs whatever is missing. It may be interrupted, repeated or run twice at once.
func (l *Lab) Setup(ctx context.Context) error {
	_, err := l.setup(ctx)
	return err
}

// stack is the parts of one checkout's lab.
type stack struct {
	goRoot               string
	tools, jupyter, spec part
	extras               []part // XLA's plugins and ECharts, where this machine can have them
}

func (s stack) parts() []part {
	return slices.Concat([]part{s.tools, s.jupyter}, s.extras, []part{s.spec})
}

func (l *Lab) setup(ctx context.Context) (stack, error) {
	s, err := l.plan(ctx)
	if err != nil {
		return s, err
	}
	if slices.ContainsFunc(s.parts(), func(p part) bool { return !p.installed() }) {
		if err := checkPython(ctx); err != nil {
			return s, err
		}
	}
	// Go's caches may be cleaned at any time, and Go itself is quick to see that they are warm.
	const patience = 2 * time.Second
	download := l.goCommand(ctx, "mod", "download")
	if err := l.report("Downloading Go modules", patience, func() error { return run(download) }); err != nil {
		return s, err
	}
	warm := l.goCommand(ctx, "build", module+"/recnb/...", module+"/datasets/...", module+"/plots/...")
	if err := l.report("Compiling the libraries", patience, func() error { return run(warm) }); err != nil && ctx.Err() == nil {
		l.printf("%v\nCells that use those packages will fail.\n", err)
	}
	for _, p := range s.parts() {
		if err := l.install(ctx, p); err != nil {
			if !p.optional || ctx.Err() != nil {
				return s, err
			}
			l.printf("%v\nThe lab works without %s. The next set-up tries again.\n", err, p.name)
		}
	}
	return s, context.Cause(ctx)
}

// plan names the parts without installing any.
func (l *Lab) plan(ctx context.Context) (s stack, err error) {
	if strings.Contains(l.Root, ",") {
		return s, fmt.Errorf("GoNB cannot use a checkout with a comma in its path: move %s", l.Root)
	}
	if s.goRoot, err = l.checkGo(ctx); err != nil {
		return s, err
	}
	if s.tools, err = l.toolsPart(); err != nil {
		return s, err
	}
	s.jupyter = l.jupyterPart()
	if s.extras, err = l.pluginParts(ctx); err != nil {
		return s, err
	}
	if _, err := exec.LookPath("npm"); err == nil {
		s.extras = append(s.extras, l.echartsPart())
	}
	s.spec = l.specPart(s)
	return s, nil
}

// checkGo returns the root of the pinned toolchain, once it and its C compiler are found.
func (l *Lab) checkGo(ctx context.Context) (string, error) {
	if _, err := exec.LookPath("go"); err != nil {
		return "", errors.New("set-up needs Go 1.27 on the PATH: see https://go.dev/dl")
	}
	printed, err := output(l.goCommand(ctx, "env", "GOROOT", "CGO_ENABLED", "CC"))
	if err != nil {
		return "", fmt.Errorf("getting %s: %w", toolchain, err)
	}
	root, rest, _ := strings.Cut(printed, "\n")
	cgo, compiler, _ := strings.Cut(rest, "\n")
	compiler, _, _ = strings.Cut(compiler, " ")
	if _, err := exec.LookPath(compiler); err != nil {
		return "", fmt.Errorf("set-up needs a C compiler, and %s is not on the PATH (Debian: apt install build-essential)", compiler)
	}
	if cgo != "1" {
		return "", errors.New("set-up needs cgo: unset CGO_ENABLED")
	}
	return root, nil
}

// toolsPart is the kernel and its helpers, as kernelPins has them, with recnb's goimports in front.
func (l *Lab) toolsPart() (part, error) {
	const front = "./internal/lab/goimports"
	pins, pinsErr := os.ReadFile(filepath.Join(l.Root, kernelPins))
	source, sourceErr := os.ReadFile(filepath.Join(l.Root, front, "main.go"))
	return part{
		name: "GoNB, goimports and gopls", dir: l.folder("tools", toolchain, string(pins), string(source)), proof: "gonb",
		fill: func(ctx context.Context, dir string) error {
			build := func(args ...string) error {
				return run(l.goCommand(ctx, append([]string{"build", "-buildvcs=false", "-ldflags=-s -w", "-o", dir}, args...)...))
			}
			if err := build("-modfile="+kernelPins, "tool"); err != nil {
				return err
			}
			if err := os.Rename(filepath.Join(dir, "goimports"), filepath.Join(dir, "goimports-real")); err != nil {
				return err
			}
			return build(front)
		},
	}, errors.Join(pinsErr, sourceErr)
}
