package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/recnb"
)

// sample is the flags that shrink a large log.
type sample struct {
	users    int
	from, to time.Time
}

func (s *sample) addFlags(cmd *cobra.Command) {
	flags, day := cmd.Flags(), []string{time.DateOnly}
	flags.IntVar(&s.users, "users", 0, "use a sample of `N` users")
	flags.TimeVar(&s.from, "from", time.Time{}, day, "use events from this day on (`YYYY-MM-DD`, UTC)")
	flags.TimeVar(&s.to, "to", time.Time{}, day, "use events before this day (`YYYY-MM-DD`, UTC)")
}

func (s *sample) of(source datasets.Source) datasets.Source {
	if !s.from.IsZero() || !s.to.IsZero() {
		source = source.Between(s.from, s.to)
	}
	if s.users != 0 {
		source = source.SampleUsers(s.users, 1)
	}
	return source
}

func ablateCommand() *cobra.Command {
	var (
		chosen experiment
		part   sample
		seeds  int
		tuned  bool
		out    string
	)
	cmd := &cobra.Command{
		Use:   "ablate --data NAME|FILE --model NAME",
		Short: "Run the ablation of a model's paper over seeds, and write a table and a plot",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			task, model, err := chosen.open(part.of(chosen.source()))
			if err != nil {
				return err
			}
			study := recnb.Ablate(task, model).Paper().Seeds(seeds)
			if tuned {
				study = study.Tuned()
			}
			result, err := study.Result()
			if err != nil {
				return err
			}
			if err := errors.Join(recnb.Show(result.Table()), result.Export(out)); err != nil {
				return err
			}
			cmd.PrintErrf("The table and the plot are in %s.\n", out)
			for _, arm := range result.Arms {
				if arm.Err != nil {
					return fmt.Errorf("the arm %q failed: %w", arm.Name, arm.Err)
				}
			}
			return nil
		},
	}
	chosen.addFlags(cmd)
	part.addFlags(cmd)
	cmd.Flags().IntVar(&seeds, "seeds", 5, "seeds for each arm")
	cmd.Flags().BoolVar(&tuned, "tuned", false, "give every arm the same small search first")
	cmd.Flags().StringVar(&out, "out", "ablation", "`folder` for study.md, .csv, .tex, .svg, .png and .pdf")
	return cmd
}
