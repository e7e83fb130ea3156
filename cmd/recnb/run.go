package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"github.com/recnb/recnb/internal/lab"
)

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run NOTEBOOK... --out DIR",
		Short: "Run notebooks through the kernel, without a browser",
		Args:  cobra.MinimumNArgs(1),
	}
	var options lab.Options
	out := cmd.Flags().String("out", "", "folder for the executed notebooks; it may be their own")
	cmd.Flags().BoolVar(&options.HTML, "html", false, "also write each notebook as a web page")
	cmd.Flags().BoolVar(&options.Solutions, "solutions", false, "also run the exercises' folded solutions")
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	cmd.RunE = withLab(func(ctx context.Context, l *lab.Lab, _ *cobra.Command, notebooks []string) error {
		if err := checkNotebooks(notebooks); err != nil {
			return err
		}
		if err := os.MkdirAll(*out, 0o755); err != nil {
			return err
		}
		return runEach(ctx, l, cmd, notebooks, func(notebook string) error { return runNotebook(ctx, l, notebook, *out, options) })
	})
	return cmd
}

// runEach prints a line for each notebook, and goes on after a failure.
func runEach(ctx context.Context, l *lab.Lab, cmd *cobra.Command, notebooks []string, run func(notebook string) error) error {
	if err := l.Setup(ctx); err != nil {
		return err
	}
	failed := 0
	for _, notebook := range notebooks {
		start := time.Now()
		err := run(notebook)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		state := "ok"
		if err != nil {
			state = "FAIL"
			failed++
			cmd.PrintErrf("%s: %v\n", notebook, err)
		}
		if _, err := fmt.Fprintf(cmd.OutOrStdout(), "%-4s %7.1f s  %s\n", state, time.Since(start).Seconds(), notebook); err != nil {
			return err
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d notebooks failed", failed, len(notebooks))
	}
	return nil
}

// checkNotebooks refuses a missing file or a clash of names before any notebook takes its time.
func checkNotebooks(notebooks []string) error {
	byName := map[string]string{}
	for _, notebook := range notebooks {
		if _, err := os.Stat(notebook); err != nil {
			return err
		}
		name := filepath.Base(notebook)
		if other, taken := byName[name]; taken {
			return fmt.Errorf("%s and %s would both be written as %s", other, notebook, name)
		}
		byName[name] = notebook
	}
	return nil
}

// runNotebook writes nothing unless every cell succeeds.
func runNotebook(ctx context.Context, l *lab.Lab, notebook, out string, options lab.Options) error {
	executed, err := l.Execute(ctx, notebook, options)
	if err != nil {
		return err
	}
	target := filepath.Join(out, filepath.Base(notebook))
	if err := renameio.WriteFile(target, []byte(executed.Notebook), 0o644); err != nil || !options.HTML {
		return err
	}
	return renameio.WriteFile(strings.TrimSuffix(target, ".ipynb")+".html", []byte(executed.HTML), 0o644)
}
