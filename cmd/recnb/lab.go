package main

import (
	"context"
	"os"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/recnb/recnb/internal/lab"
)

func labCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lab",
		Short: "Set up, then open JupyterLab on the notebooks",
		Args:  cobra.NoArgs,
	}
	serve := serveFlags(cmd)
	cmd.RunE = withLab(func(ctx context.Context, l *lab.Lab, _ *cobra.Command, _ []string) error { return serve(ctx, l) })
	return cmd
}

// serveFlags adds the flags of a command that ends in JupyterLab, and returns that ending.
func serveFlags(cmd *cobra.Command) func(context.Context, *lab.Lab) error {
	port := cmd.Flags().Uint16("port", 8888, "port on 127.0.0.1; a nearby one if it is taken")
	noBrowser := cmd.Flags().Bool("no-browser", false, "only print the address")
	return func(ctx context.Context, l *lab.Lab) error {
		server, err := l.Server(ctx, int(*port), !*noBrowser)
		if err != nil {
			return err
		}
		if err := os.Chdir(server.Dir); err != nil {
			return err
		}
		// Jupyter takes this process's place, so that Ctrl-C and its question reach the terminal.
		return syscall.Exec(server.Path, server.Args, server.Environ())
	}
}
