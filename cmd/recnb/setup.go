package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/recnb/recnb/internal/lab"
)

func setupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "setup",
		Short: "Install the kernel, JupyterLab and XLA into recnb's private folder",
		Args:  cobra.NoArgs,
		RunE: withLab(func(ctx context.Context, l *lab.Lab, cmd *cobra.Command, _ []string) error {
			if err := l.Setup(ctx); err != nil {
				return err
			}
			cmd.Println("The lab is set up.")
			return nil
		}),
	}
}
