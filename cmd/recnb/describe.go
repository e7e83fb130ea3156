package main

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/recnb/recnb/datasets"
)

// description is what describe prints.
type description struct {
	Name       string             `json:"name"`
	Rows       int                `json:"rows"` // the events, and the rows of their files that were set aside
	Events     int                `json:"events"`
	Users      int                `json:"users"`
	Items      int                `json:"items"`
	Sessions   int                `json:"sessions,omitempty"`
	Clicks     *int               `json:"clicks,omitempty"`
	Behaviours map[string]int     `json:"behaviours"`
	From       time.Time          `json:"from,omitzero"`
	To         time.Time          `json:"to,omitzero"`
	Fields     []fieldDescription `json:"fields"`
	Parts      map[string]int     `json:"parts,omitempty"`
	Overlap    *overlap           `json:"overlap,omitempty"`
	Candidates int                `json:"candidates,omitempty"`
	Reading    string             `json:"reading"`
	Notes      []string           `json:"notes,omitempty"`
	SetAside   []setAside         `json:"set_aside"`
}

type fieldDescription struct {
	Name   string `json:"name"`
	Of     string `json:"of"`
	Values int    `json:"values"`
	Ahead  bool   `json:"ahead,omitempty"`
}

type overlap struct {
	Events   int `json:"events"`
	Pairs    int `json:"pairs"`
	Early    int `json:"early"`
	NewUsers int `json:"new_users"`
	NewItems int `json:"new_items"`
}

type setAside struct {
	File   datasets.FileRole `json:"file"`
	Reason string            `json:"reason"`
	Lines  []int             `json:"lines"`
}

func describeLog(name string, l *datasets.Log) description {
	d := description{
		Name: name, Rows: l.Len(), Events: l.Len(), Users: l.Users.Len(), Items: l.Items.Len(), Sessions: l.Sessions.Len(),
		Behaviours: countBy(l.Behaviour, l.Behaviours.ID), Parts: countBy(l.Supplied, datasets.Part.String),
		Fields:  slices.Concat(describeFields("user", l.UserFields), describeFields("item", l.ItemFields), describeFields("event", l.Context)),
		Reading: l.Reading, Notes: l.Notes, SetAside: []setAside{},
	}
	if d.Fields == nil {
		d.Fields = []fieldDescription{}
	}
	if l.Time != nil {
		d.From, d.To = time.UnixMilli(slices.Min(l.Time)).UTC(), time.UnixMilli(slices.Max(l.Time)).UTC()
	}
	if l.Label != nil {
		d.Clicks = new(len(slices.DeleteFunc(slices.Clone(l.Label), func(clicked bool) bool { return !clicked })))
	}
	if l.Supplied != nil {
		d.Overlap = new(overlap(l.Overlap))
	}
	for _, list := range l.Candidates {
		d.Candidates += len(list)
	}
	for _, s := range l.SetAside {
		if d.SetAside = append(d.SetAside, setAside(s)); s.File.HoldsEvents() {
			d.Rows += len(s.Lines)
		}
	}
	return d
}

// countBy counts codes by their names, and leaves out the one without a name.
func countBy[Code comparable](codes []Code, name func(Code) string) map[string]int {
	counts := map[string]int{}
	for _, code := range codes {
		counts[name(code)]++
	}
	delete(counts, "")
	return counts
}

func describeFields(of string, fields datasets.Fields) (described []fieldDescription) {
	for _, f := range fields {
		described = append(described, fieldDescription{f.Name, of, f.Values.Len(), f.Ahead})
	}
	return described
}

func (d description) print(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	line := func(shown bool, name, format string, values ...any) {
		if shown {
			_, _ = fmt.Fprintf(w, name+"\t"+format+"\n", values...) // Flush reports a failure
		}
	}
	line(true, "data", "%s", d.Name)
	line(d.Rows != d.Events, "rows", "%d", d.Rows)
	line(true, "events", "%d", d.Events)
	line(true, "users", "%d", d.Users)
	line(true, "items", "%d", d.Items)
	line(d.Sessions > 0, "sessions", "%d", d.Sessions)
	if d.Clicks != nil {
		line(true, "clicks", "%d", *d.Clicks)
	}
	line(len(d.Behaviours) > 0, "behaviours", "%s", spellCounts(d.Behaviours))
	line(d.From.IsZero(), "times", "none")
	line(!d.From.IsZero(), "times", "%s to %s UTC", d.From.Format(time.DateTime), d.To.Format(time.DateTime))
	for _, f := range d.Fields {
		line(!f.Ahead, f.Of+" field", "%s (%d values)", f.Name, f.Values)
		line(f.Ahead, f.Of+" field", "%s (%d values, known ahead)", f.Name, f.Values)
	}
	if d.Overlap != nil {
		line(true, "split", "%s", spellCounts(d.Parts))
		line(true, "overlap", "%v", datasets.Overlap(*d.Overlap))
	}
	line(d.Candidates > 0, "candidates", "%d", d.Candidates)
	line(d.Reading != "", "columns", "%s", d.Reading)
	for _, note := range d.Notes {
		line(true, "note", "%s", note)
	}
	line(len(d.SetAside) == 0, "set aside", "nothing")
	for _, s := range d.SetAside {
		line(true, "set aside", "%d from %s (%s): line %s", len(s.Lines), s.File, s.Reason, spellRanges(s.Lines))
	}
	return w.Flush()
}

func spellCounts(counts map[string]int) string {
	var spelled []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		spelled = append(spelled, fmt.Sprint(name, " ", counts[name]))
	}
	return strings.Join(spelled, ", ")
}

// spellRanges writes ascending numbers as "3, 7-9".
func spellRanges(numbers []int) string {
	var ranges []string
	for len(numbers) > 0 {
		spelled, length := fmt.Sprint(numbers[0]), 1
		for length < len(numbers) && numbers[length] == numbers[0]+length {
			length++
		}
		if length > 1 {
			spelled += fmt.Sprint("-", numbers[length-1])
		}
		ranges, numbers = append(ranges, spelled), numbers[length:]
	}
	return strings.Join(ranges, ", ")
}

func describeCommand() *cobra.Command {
	var (
		file   fileFlags
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "describe NAME|FILE",
		Short: "Show how a log is read: counts, times, fields, and every row set aside",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			source := datasets.Open(args[0], file.options()...)
			l, err := source.Load()
			if err != nil {
				return err
			}
			d := describeLog(source.Name(), l)
			if asJSON {
				return json.NewEncoder(cmd.OutOrStdout()).Encode(d)
			}
			return d.print(cmd.OutOrStdout())
		},
	}
	file.addFlags(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the description as one JSON object")
	return cmd
}
