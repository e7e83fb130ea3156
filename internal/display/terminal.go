package display

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"golang.org/x/term"

	"github.com/recnb/recnb/plots"
)

const (
	figureFolder = "figures"
	clearLine    = "\r\x1b[K"
	// logInterval is the time between lines of progress when stderr is a file or a pipe.
	logInterval = 10 * time.Second
)

// saveChart names a file after the chart's title. It adds a number rather than replace a different picture.
func saveChart(f plots.Figure) (string, error) {
	picture, err := plots.Render(f, plots.SVG)
	if err != nil {
		return "", err
	}
	name := filepath.Join(figureFolder, fileName(plots.ChartTitle(f)))
	for path, n := name+".svg", 2; ; path, n = fmt.Sprintf("%s-%d.svg", name, n), n+1 {
		existing, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			return path, plots.Save(path, f)
		}
		if err != nil || bytes.Equal(existing, picture) {
			return path, err
		}
	}
}

func fileName(title string) string {
	words := strings.FieldsFunc(strings.ToLower(title), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return cmp.Or(strings.TrimRight(fmt.Sprintf("%.60s", strings.Join(words, "-")), "-"), "figure")
}

func stderrIsTerminal() bool { return term.IsTerminal(int(os.Stderr.Fd())) }

// printable keeps control characters in a name from commanding the terminal.
func printable(text string) string {
	line, _ := plots.Render(plots.Note(text), plots.Plain) // a note always renders as plain text
	return strings.TrimSuffix(string(line), "\n")
}

// printLine writes to stderr, in place of a bar if there is one. The bar's next frame comes below.
func printLine(text string) {
	if text = printable(text); stderrIsTerminal() {
		text = clearLine + text
	}
	fmt.Fprintln(os.Stderr, text)
}

// terminalBar redraws one line.
type terminalBar struct{}

func (terminalBar) draw(f frame) {
	const length = 20
	filled := int(f.done * length)
	line := fmt.Sprintf("%s [%s%s] %3.0f%% %s", f.title, strings.Repeat("=", filled), strings.Repeat(" ", length-filled), 100*f.done, f.status)
	// With wrapping off (?7l), the terminal cuts a long line short, so the next frame can erase all of it.
	fmt.Fprint(os.Stderr, clearLine+"\x1b[?7l"+strings.ReplaceAll(printable(line), "\n", " ")+"\x1b[?7h")
}

func (terminalBar) finish(summary string) {
	fmt.Fprint(os.Stderr, clearLine)
	logLines{}.finish(summary)
}

// logLines writes each frame on a line of its own.
type logLines struct{}

func (logLines) draw(f frame) { printLine(f.line()) }

func (logLines) finish(summary string) {
	if summary != "" {
		printLine(summary)
	}
}
