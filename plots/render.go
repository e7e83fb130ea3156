package plots

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

// Format is a file format, named by its extension.
type Format string

// Charts take SVG, PNG, PDF and HTML. Tables take HTML, Markdown, CSV, TeX and Plain.
// Notes and code take HTML, Markdown and Plain.
const (
	SVG      Format = ".svg"
	PNG      Format = ".png"
	PDF      Format = ".pdf"
	HTML     Format = ".html"
	Markdown Format = ".md"
	CSV      Format = ".csv"
	TeX      Format = ".tex"
	Plain    Format = ".txt"
)

// ErrFormat is wrapped by the error for a format that a figure does not take.
var ErrFormat = errors.New("unsupported format")

func formatError(format Format, kind, choices string) error {
	return fmt.Errorf("%w %q: %s takes %s", ErrFormat, format, kind, choices)
}

// Render returns the content of a file that holds the figure.
func Render(f Figure, format Format) ([]byte, error) {
	r, err := prepare(f)
	if err != nil {
		return nil, err
	}
	return r.render(format)
}

// Save writes the figure in the [Format] that the path's extension names, making missing folders.
// If it fails, a file already at that path is left as it was.
func Save(path string, f Figure) error {
	content, err := Render(f, Format(strings.ToLower(filepath.Ext(path))))
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o755)
	}
	if err == nil {
		err = renameio.WriteFile(path, content, 0o644)
	}
	if err != nil {
		return fmt.Errorf("saving %s: %w", path, err)
	}
	return nil
}

// Output is a figure as alternative forms of one notebook output. Forms that do not apply are empty.
type Output struct {
	HTML     string // a fragment of a page; a chart's shows its still picture until the live one is ready
	Markdown string
	Plain    string
	SVG      string
}

// Embed returns the figure ready to be placed in a notebook or a page.
func Embed(f Figure) (Output, error) {
	r, err := prepare(f)
	if err != nil {
		return Output{}, err
	}
	return r.embed()
}

// ChartTitle returns a chart's title, and "" for anything but a valid chart.
func ChartTitle(f Figure) string {
	r, _ := prepare(f) // an invalid figure has no renderer
	if s, ok := r.(*scene); ok {
		return s.title
	}
	return ""
}

func prepare(f Figure) (renderer, error) {
	if f == nil {
		return nil, errors.New("the figure is nil")
	}
	return f.prepare()
}
