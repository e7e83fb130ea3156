package lab

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

//go:embed export.py
var exportScript string

// Lessons lists the notebooks whose names start with a number, in order. Any others there are the user's own.
func (l *Lab) Lessons() []string {
	names, _ := fs.Glob(os.DirFS(l.notebooks()), "[0-9][0-9]-*.ipynb") // the pattern is well formed
	for i, name := range names {
		names[i] = filepath.Join(l.notebooks(), name)
	}
	return names
}

// Export writes the lessons with their saved outputs as web pages, the syllabus as their index, and the scripts
// that they need. It runs no cell.
func (l *Lab) Export(ctx context.Context, out string) error {
	if _, err := exec.LookPath("npm"); err != nil && (!l.echartsPart().installed() || !l.mathJaxPart().installed()) {
		return errors.New("a site needs ECharts and MathJax, which come from npm, and npm is not on the PATH")
	}
	if err := checkPython(ctx); err != nil {
		return err
	}
	s := stack{jupyter: l.jupyterPart()}
	for _, p := range []part{s.jupyter, l.echartsPart(), l.mathJaxPart()} {
		if err := l.install(ctx, p); err != nil {
			return err
		}
	}
	charts, chartsErr := echarts.copy(l.echartsPart().dir, out)
	formulas, formulasErr := mathJax.copy(l.mathJaxPart().dir, out)
	if err := errors.Join(chartsErr, formulasErr); err != nil {
		return err
	}
	args := []string{"-c", exportScript, charts, formulas, filepath.Join(l.notebooks(), "README.md")}
	cmd, err := l.jupyterCommand(ctx, s, out, append(args, l.Lessons()...)...)
	if err != nil {
		return err
	}
	return l.report(fmt.Sprintf("Writing %d lessons", len(l.Lessons())), 0, func() error { return run(cmd) })
}

// copy puts the installed script with its licence into a site, and returns its address there.
func (s script) copy(installed, site string) (string, error) {
	folder := strings.ToLower(s.name)
	err := os.MkdirAll(filepath.Join(site, folder), 0o755)
	for _, file := range s.files {
		var content []byte
		if err == nil {
			content, err = os.ReadFile(filepath.Join(installed, filepath.Base(file)))
		}
		if err == nil {
			err = os.WriteFile(filepath.Join(site, folder, filepath.Base(file)), content, 0o644)
		}
	}
	return folder + "/" + s.file(), err
}
