package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/recnb/recnb/recnb"
)

// tableCommand completes a command that trains a model, unless the store has it, and saves a table of it.
func tableCommand(cmd *cobra.Command, save func(run recnb.Run, path string) error) *cobra.Command {
	var chosen experiment
	chosen.addFlags(cmd)
	seed := cmd.Flags().Int("seed", 1, "of the run")
	out := cmd.Flags().String("out", "", "the `file` to write: .csv or .jsonl")
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	cmd.Args = cobra.NoArgs
	cmd.RunE = func(*cobra.Command, []string) error {
		f := chosen.file
		if err := refuseToReplace(*out, chosen.data, f.users, f.items, f.split.Valid, f.split.Test, f.candidates); err != nil {
			return err
		}
		task, model, err := chosen.open(chosen.source())
		if err != nil {
			return err
		}
		return save(recnb.Train(task, model).Seed(*seed), *out)
	}
	return cmd
}

func refuseToReplace(out string, inputs ...string) error {
	target, _ := os.Stat(out) // a missing file is the same as no other
	for _, path := range inputs {
		if input, err := os.Stat(path); err == nil && os.SameFile(target, input) {
			return fmt.Errorf("--out would replace the input %s", path)
		}
	}
	return nil
}

func recommendCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "recommend --data NAME|FILE --model NAME --out FILE",
		Short: "Write every user's best items, with raw ids",
	}
	top := cmd.Flags().Int("top", 10, "the length of each list")
	return tableCommand(cmd, func(run recnb.Run, path string) error { return run.RecommendAll(*top).Save(path) })
}

func vectorsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "vectors --data NAME|FILE --model NAME --out FILE",
		Short: "Write the embeddings of items or users, with raw ids",
	}
	users := cmd.Flags().Bool("of-users", false, "write the users' vectors, not the items'")
	return tableCommand(cmd, func(run recnb.Run, path string) error {
		if *users {
			return run.UserVectors().Save(path)
		}
		return run.ItemVectors().Save(path)
	})
}
