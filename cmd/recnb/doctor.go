package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/recnb/recnb/internal/lab"
)

func doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check the prerequisites, the installed parts and the back end",
		Args:  cobra.NoArgs,
		RunE: withLab(func(ctx context.Context, l *lab.Lab, cmd *cobra.Command, _ []string) error {
			var verdict error
			for _, finding := range l.Examine(ctx) {
				state, detail := "ok", finding.Detail
				if finding.Problem != nil {
					state, detail = "FAIL", finding.Problem.Error()
					verdict = errors.New("the lab is not ready")
				}
				if _, err := fmt.Fprintf(cmd.OutOrStdout(), "%-4s  %-25s  %s\n", state, finding.Subject, detail); err != nil {
					return err
				}
			}
			return verdict
		}),
	}
}
