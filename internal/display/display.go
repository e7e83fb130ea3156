// Package display sends figures, notices and progress to a GoNB notebook or a terminal.
package display

import (
	"errors"
	"fmt"
	"os"

	"github.com/janpfeifer/gonb/gonbui"

	"github.com/recnb/recnb/plots"
)

// InNotebook reports whether the program is a cell of a GoNB notebook.
func InNotebook() bool { return gonbui.IsNotebook }

// Show puts a figure in the cell's output. In a terminal it prints text and tables, and saves a chart
// as an SVG file in the folder "figures" and prints its path.
func Show(f plots.Figure) error {
	if InNotebook() {
		return showInNotebook("", f)
	}
	text, err := plots.Render(f, plots.Plain)
	if errors.Is(err, plots.ErrFormat) {
		var path string
		path, err = saveChart(f)
		text = fmt.Appendf(nil, "Saved %s\n", path)
	}
	if err != nil {
		return err
	}
	if _, isNote := f.(plots.Note); !isNote {
		text = append(text, '\n') // sets it apart from what follows
	}
	_, err = os.Stdout.Write(text)
	return err
}

// Notice gives one line of status: in a notebook as an output in order with the figures, in a terminal on stderr.
func Notice(text string) {
	if InNotebook() && showInNotebook("", plots.Note(text)) == nil {
		return
	}
	printLine(text)
}
