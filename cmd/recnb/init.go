package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	sources "github.com/recnb/recnb"
	"github.com/recnb/recnb/docs"
	"github.com/recnb/recnb/internal/lab"
	"github.com/recnb/recnb/notebooks"
)

func initCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init DIR",
		Short: "Put the lessons, the manual and the library in a new folder, set up, and open JupyterLab there",
		Args:  cobra.ExactArgs(1),
	}
	serve := serveFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if lab.IsRoot(args[0]) {
			cmd.PrintErrf("%s is a lab already. Its files stay as they are.\n", args[0])
		} else if err := writeLab(args[0]); err != nil {
			return err
		}
		l, err := lab.At(args[0], cmd.ErrOrStderr())
		if err != nil {
			return err
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		return serve(ctx, l)
	}
	return cmd
}

// writeLab fills a new or empty folder from the files that this program carries.
func writeLab(dir string) error {
	if found, _ := os.ReadDir(dir); len(found) > 0 { // CopyFS reports a folder that cannot be used
		return fmt.Errorf("%s is not empty; name a new folder", dir)
	}
	for _, part := range []struct {
		folder string
		files  fs.FS
	}{{"notebooks", notebooks.Files}, {"docs", docs.Files}, {".", sources.Files}, {".", sources.Rest}} { // the file that marks a lab comes last
		if err := os.CopyFS(filepath.Join(dir, part.folder), part.files); err != nil {
			return err
		}
	}
	return nil
}
