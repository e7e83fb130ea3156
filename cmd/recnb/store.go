package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/recnb/recnb/internal/store"
)

func storeCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "store",
		Short: "List, measure, prune, pack and import stored results",
		Args:  cobra.NoArgs,
		RunE:  func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(
		&cobra.Command{Use: "list", Short: "List the stored results, newest first", Args: cobra.NoArgs, RunE: withStore(listStore)},
		&cobra.Command{Use: "size", Short: "Show how much disk the store takes", Args: cobra.NoArgs, RunE: withStore(measureStore)},
		pruneCommand(),
		packCommand(),
		&cobra.Command{Use: "import FILE", Short: "Add the runs of a pack to the store", Args: cobra.ExactArgs(1), RunE: withStore(importPack)},
	)
	return command
}

// withStore opens the store for an action, and prints the action's report even if it failed part way.
func withStore(action func(s *store.Store, args []string) (string, error)) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		s, err := store.Default()
		if err != nil {
			return err
		}
		report, err := action(s, args)
		table := tabwriter.NewWriter(command.OutOrStdout(), 0, 0, 2, ' ', 0)
		_, _ = io.WriteString(table, report) // Flush reports a failure
		return errors.Join(err, table.Flush())
	}
}

func listStore(s *store.Store, _ []string) (string, error) {
	entries, err := s.List()
	if err != nil {
		return "", err
	}
	if len(entries) == 0 {
		return fmt.Sprintf("No results in %s.\n", s.Dir()), nil
	}
	return "KEY\tKIND\tCREATED\tSIZE\tNAME\n" + entryRows(entries), nil
}

func measureStore(s *store.Store, _ []string) (string, error) {
	results, unfinished, err := s.Size()
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%s in %s: %s of results, %s of unfinished work.\n",
		megabytes(results+unfinished), s.Dir(), megabytes(results), megabytes(unfinished)), nil
}

func pruneCommand() *cobra.Command {
	var selection store.Selection
	var age string
	command := &cobra.Command{
		Use:   "prune [KEY]...",
		Short: "Remove abandoned work, or the results that keys and flags select",
		Long: `With no key and no flag, prune removes only what interrupted runs left behind; they then start afresh.
Otherwise it removes the results that meet every condition. Whatever a running program uses is kept.`,
	}
	command.RunE = withStore(func(s *store.Store, keys []string) (string, error) {
		flags := command.Flags()
		if flags.Changed("older-than") {
			var err error
			if selection.OlderThan, err = parseAge(age); err != nil {
				return "", err
			}
		}
		if flags.Changed("kind") && !slices.Contains(resultKinds, strings.ToLower(selection.Kind)) {
			return "", fmt.Errorf("--kind takes one of %s, not %q", strings.Join(resultKinds, ", "), selection.Kind)
		}
		selection.Keys = keys
		selection.Abandoned = len(keys) == 0 && age == "" && selection.Kind == "" && !selection.All
		pruned, err := s.Prune(selection)
		if err != nil && len(pruned.Removed)+pruned.Abandoned == 0 {
			return "", err
		}
		return prunedReport(pruned, selection), err
	})
	command.Flags().StringVar(&age, "older-than", "", "remove results older than an `age` such as 30d or 12h")
	command.Flags().StringVar(&selection.Kind, "kind", "", "remove results of one `kind`: "+strings.Join(resultKinds, ", "))
	command.Flags().BoolVar(&selection.All, "all", false, "remove every result")
	return command
}

var resultKinds = []string{"log", "task", "run", "scores"}

func prunedReport(pruned store.Pruned, selection store.Selection) string {
	if selection.Abandoned {
		return fmt.Sprintf("Abandoned work removed: %d (%s). Results are untouched.\n", pruned.Abandoned, megabytes(pruned.AbandonedBytes))
	}
	var freed int64
	for _, entry := range pruned.Removed {
		freed += entry.Bytes
	}
	report := fmt.Sprintf("Results removed: %d (%s).\n%s", len(pruned.Removed), megabytes(freed), entryRows(pruned.Removed))
	if len(pruned.InUse) > 0 {
		report += "Kept, because a running program uses them:\n" + entryRows(pruned.InUse)
	}
	return report
}

// parseAge is time.ParseDuration with days.
func parseAge(text string) (time.Duration, error) {
	number, inDays := strings.CutSuffix(strings.ToLower(text), "d")
	unit := int64(1)
	if inDays {
		number, unit = number+"h", 24
	}
	age, err := time.ParseDuration(number)
	if err != nil || age <= 0 || int64(age) > math.MaxInt64/unit {
		return 0, fmt.Errorf("--older-than takes an age such as 30d or 12h, not %q", text)
	}
	return time.Duration(int64(age) * unit), nil
}

func entryRows(entries []store.Entry) string {
	var rows []string
	for _, e := range entries {
		quoted := strconv.Quote(e.Step.Name) // a file's name may hold control characters
		rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%s\t%s\n",
			e.ShortKey(), e.Step.Kind, e.Created.Local().Format("2006-01-02 15:04"), megabytes(e.Bytes), quoted[1:len(quoted)-1]))
	}
	return strings.Join(rows, "")
}

func megabytes(bytes int64) string { return fmt.Sprintf("%.2f MB", float64(bytes)/1e6) }
