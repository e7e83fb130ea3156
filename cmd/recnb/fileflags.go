package main

import (
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/recnb/recnb/datasets"
	_ "github.com/recnb/recnb/datasets/parquet" // every command reads every format
	_ "github.com/recnb/recnb/datasets/xlsx"
)

// fileFlags are the options of datasets.File as flags.
type fileFlags struct {
	columns              datasets.Columns
	dayFirst, monthFirst bool
	users, items         string
	split                datasets.SplitFiles
	candidates           string
}

func (f *fileFlags) addFlags(cmd *cobra.Command) {
	flags, c := cmd.Flags(), &f.columns
	for role, column := range f.roles() {
		flags.StringVar(column, role+"-column", "", "the `name` of the "+role+" column")
	}
	flags.StringSliceVar(&c.Context, "context-columns", nil, "`names` of columns that are context, whatever they look like")
	flags.StringSliceVar(&c.Ignore, "ignore-columns", nil, "`names` of columns to leave out")
	flags.BoolVar(&f.dayFirst, "day-first", false, "read 01/02/2024 as 1 February")
	flags.BoolVar(&f.monthFirst, "month-first", false, "read 01/02/2024 as 2 January")
	flags.StringVar(&f.users, "user-table", "", "a `file` of user attributes")
	flags.StringVar(&f.items, "item-table", "", "a `file` of item attributes")
	flags.StringVar(&f.split.Valid, "valid-file", "", "a `file` of validation events")
	flags.StringVar(&f.split.Test, "test-file", "", "a `file` of test events")
	flags.StringVar(&f.candidates, "candidate-file", "", "a `file` of each user's candidates")
	cmd.MarkFlagsMutuallyExclusive("day-first", "month-first")
}

func (f *fileFlags) roles() map[string]*string {
	c := &f.columns
	return map[string]*string{"user": &c.User, "item": &c.Item, "time": &c.Time, "order": &c.Order,
		"session": &c.Session, "behaviour": &c.Behaviour, "label": &c.Label, "rating": &c.Rating}
}

func (f *fileFlags) options() (options []datasets.Option) {
	add := func(given bool, option datasets.Option) {
		if given {
			options = append(options, option)
		}
	}
	named := slices.ContainsFunc(slices.Collect(maps.Values(f.roles())), func(name *string) bool { return *name != "" })
	add(named || f.columns.Context != nil || f.columns.Ignore != nil, f.columns)
	add(f.dayFirst, datasets.DayFirst)
	add(f.monthFirst, datasets.MonthFirst)
	add(f.users != "", datasets.UserTable{Path: f.users})
	add(f.items != "", datasets.ItemTable{Path: f.items})
	add(f.split != datasets.SplitFiles{}, f.split)
	add(f.candidates != "", datasets.CandidateFile(f.candidates))
	return options
}
