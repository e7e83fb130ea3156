package main

import (
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/recnb/recnb/internal/lab"
)

func siteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export --out DIR",
		Short: "Write the lessons, with their saved outputs, as a web site that works offline",
		Args:  cobra.NoArgs,
	}
	out := cmd.Flags().String("out", "", "`folder` for the site")
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	cmd.RunE = withLab(func(ctx context.Context, l *lab.Lab, cmd *cobra.Command, _ []string) error {
		if err := l.Export(ctx, *out); err != nil {
			return err
		}
		cmd.Printf("Open %s in a browser.\n", filepath.Join(*out, "index.html"))
		return nil
	})
	return cmd
}
