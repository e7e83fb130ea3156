// Recnb sets up the lab, runs notebooks, trains models and looks after the store.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/recnb/recnb/internal/lab"
)

func main() {
	if err := rootCommand().Execute(); err != nil {
		fmt.Fprintln(os.Stderr, "recnb:", err)
		os.Exit(1)
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:               "recnb",
		Short:             "Recommender papers as Go notebooks",
		SilenceUsage:      true,
		SilenceErrors:     true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.AddCommand(
		setupCommand(),
		labCommand(),
		initCommand(),
		doctorCommand(),
		runCommand(),
		siteCommand(),
		fetchCommand(),
		describeCommand(),
		trainCommand(),
		ablateCommand(),
		recommendCommand(),
		vectorsCommand(),
		storeCommand(),
	)
	return root
}

// withLab gives a command the checkout's lab, and a context that ends on an interrupt.
func withLab(run func(context.Context, *lab.Lab, *cobra.Command, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		found, err := lab.Find(cmd.ErrOrStderr())
		if err != nil {
			return err
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		return run(ctx, found, cmd, args)
	}
}
