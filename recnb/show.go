package recnb

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/display"
	"github.com/recnb/recnb/internal/fingerprint"
	"github.com/recnb/recnb/internal/slurm"
	"github.com/recnb/recnb/plots"
)

// Show computes what the views lack and shows them: in a notebook as live charts and tables, and in a terminal as
// text, with charts saved to files.
//
// In a program it prints and returns the first error. In a notebook an error ends the cell with its message, except that a data
// set which is missing is only named, so that the rest of a lesson runs.
func Show(views ...plots.View) error {
	for _, view := range views {
		err := show(view)
		switch {
		case err == nil:
		case !display.InNotebook():
			fmt.Fprintln(os.Stderr, err) // a cell pasted into a program does not look at the result
			return err
		case errors.Is(err, datasets.ErrMissing):
			display.Notice(err.Error())
			return err
		default:
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
	return nil
}

func show(view plots.View) error {
	figures, err := view.Figures()
	if err != nil || slurm.InTask() { // a task only passes through what the program showed before its study
		return err
	}
	for _, figure := range figures {
		if err := display.Show(figure); err != nil {
			return err
		}
	}
	return nil
}

// Source shows the source of a function or method, such as blocks.Dropout or (*models.SASRec).Encode.
func Source[Function any](function Function) plots.View {
	return lazyFigure(func() (plots.Figure, error) {
		text, err := fingerprint.Source(function)
		return plots.Code(strings.ReplaceAll(text, "\t", "    ")), err // a page draws a tab twice as wide
	})
}

// lazyFigure is a view of one figure that is made when it is shown.
type lazyFigure func() (plots.Figure, error)

func (build lazyFigure) Figures() ([]plots.Figure, error) {
	figure, err := build()
	if err != nil {
		return nil, err
	}
	return []plots.Figure{figure}, nil
}
