package main

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"github.com/recnb/recnb/internal/lab"
	"github.com/recnb/recnb/internal/store"
)

func packCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pack [NOTEBOOK]... --out FILE",
		Short: "Run the lessons, or these notebooks, and write the runs that they use to one file",
	}
	out := cmd.Flags().String("out", "", "the `file` to hand out, such as class.zip")
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	cmd.RunE = withLab(func(ctx context.Context, l *lab.Lab, cmd *cobra.Command, notebooks []string) error {
		if len(notebooks) == 0 {
			notebooks = l.Lessons()
		}
		if filepath.Ext(*out) == ".ipynb" {
			return fmt.Errorf("--out names the pack, and %s is a notebook", *out)
		}
		s, err := store.Default()
		if err != nil {
			return err
		}
		file, err := renameio.NewPendingFile(*out, renameio.WithTempDir(filepath.Dir(*out)), renameio.WithPermissions(0o644))
		if err != nil {
			return err
		}
		defer func() { _ = file.Cleanup() }()
		used, err := s.Used(func() error {
			return runEach(ctx, l, cmd, notebooks, func(notebook string) error {
				_, err := l.Execute(ctx, notebook, lab.Options{})
				return err
			})
		})
		if err != nil {
			return err
		}
		packed, err := s.Pack(file, used)
		if err != nil {
			return err
		}
		cmd.Printf("Packed %s into %s.\n", describePack(packed), *out)
		return file.CloseAtomicallyReplace()
	})
	return cmd
}

func importPack(s *store.Store, args []string) (string, error) {
	entries, err := s.Import(args[0])
	if err != nil {
		return "", err
	}
	known := len(slices.DeleteFunc(slices.Clone(entries), func(e store.Entry) bool { return !e.Cached }))
	return fmt.Sprintf("Imported %s. The store had %d of them already.\n", describePack(entries), known), nil
}

// describePack names the platforms and back ends too, because a result is found only with its own.
func describePack(entries []store.Entry) string {
	var bytes int64
	needs := map[string]bool{}
	for _, e := range entries {
		bytes += e.Bytes
		for _, part := range e.Step.Parts {
			if part.Name == "Go" || part.Name == "back end" {
				needs[fmt.Sprintf("%q", part.Value)] = true
			}
		}
	}
	return fmt.Sprintf("%d results (%s, for %s)", len(entries), megabytes(bytes), strings.Join(slices.Sorted(maps.Keys(needs)), " and "))
}
