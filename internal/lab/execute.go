package lab

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

//go:embed execute.py
var executeScript string

// Options says what Execute does besides running the code cells.
type Options struct {
	Solutions bool // also run the go fences inside <details> in Markdown cells, after the last cell
	HTML      bool // also render a web page
}

// Executed is a notebook that ran to its end. It holds no cell that the source lacks.
type Executed struct {
	Notebook    string    `json:"notebook"`
	HTML        string    `json:"html"`
	CellSeconds []float64 `json:"cell_seconds"` // for each code cell that ran, solutions last
}

// Execute sets up, then runs a notebook in its own folder through a new kernel. It stops at
// the first cell that fails and returns that cell's message. It does not change the file.
func (l *Lab) Execute(ctx context.Context, notebook string, options Options) (Executed, error) {
	var reply struct {
		Executed
		Failure string `json:"failure"`
	}
	notebook, err := filepath.Abs(notebook)
	if err != nil {
		return Executed{}, err
	}
	if _, err := os.Stat(notebook); err != nil {
		return Executed{}, err
	}
	s, err := l.setup(ctx)
	if err != nil {
		return Executed{}, err
	}
	cmd, err := l.jupyterCommand(ctx, s, filepath.Dir(notebook), "-c", executeScript,
		notebook, kernelName, fmt.Sprint(options.Solutions), fmt.Sprint(options.HTML))
	if err != nil {
		return Executed{}, err
	}
	printed, err := output(cmd)
	if ctx.Err() != nil {
		return Executed{}, context.Cause(ctx)
	}
	if err != nil {
		return Executed{}, err
	}
	if err := json.Unmarshal([]byte(printed), &reply); err != nil {
		return Executed{}, err
	}
	if reply.Failure != "" {
		return Executed{}, errors.New(reply.Failure)
	}
	return reply.Executed, nil
}
