package datasets

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/recnb/recnb/plots"
)

// Figures summarises the log: a table of counts, the items' long tail, the lengths
// of histories and, where there are times, the gaps between a user's events.
// The three plots count positive events only.
func (s Source) Figures() ([]plots.Figure, error) {
	l, data, err := s.load()
	if err != nil {
		return nil, err
	}
	parts, err := s.DefaultSplit().Assign(l)
	if err != nil {
		return nil, err
	}
	c := countPositives(l, parts)
	figures := []plots.Figure{summaryTable(s, l, c, data.about)}
	if c.positives == 0 {
		return figures, nil
	}

	popularity := slices.DeleteFunc(c.byItem, func(n float64) bool { return n == 0 })
	slices.Sort(popularity)
	slices.Reverse(popularity)
	var tail plots.Series
	// On logarithmic axes, a point for every 1% of rank draws any catalogue smoothly.
	for rank := 1; ; rank = min(rank+1+rank/100, len(popularity)) {
		tail.X, tail.Y = append(tail.X, float64(rank)), append(tail.Y, popularity[rank-1])
		if rank == len(popularity) {
			break
		}
	}
	figures = append(figures,
		plots.Lines{Title: "The long tail", Note: s.Name(), Series: []plots.Series{tail},
			X: plots.Axis{Label: "item's rank by popularity", Log: true}, Y: plots.Axis{Label: "events", Log: true}},
		plots.Histogram{Title: "History lengths", Note: s.Name(), CountLabel: "users",
			X: plots.Axis{Label: "events per user", Log: true}, Values: slices.DeleteFunc(c.byUser, func(n float64) bool { return n == 0 })})
	if len(c.gaps) > 0 {
		figures = append(figures, gapHistogram(s.Name(), c))
	}
	return figures, nil
}

// counts are taken over positive events.
type counts struct {
	positives, repeats   int
	byUser, byItem       []float64
	gaps                 []float64 // seconds; those above zero
	ties                 int       // gaps of zero
	heldOut, heldOutTied int
}

func countPositives(l *Log, parts []Part) counts {
	c := counts{byUser: make([]float64, l.Users.Len()+1), byItem: make([]float64, l.Items.Len()+1)}
	lastUser := make([]int32, l.Items.Len()+1) // by item
	tied := make([]bool, l.Len())
	previous := -1
	for event, user := range l.User {
		if !l.Positive(event) {
			continue
		}
		item := l.Item[event]
		c.positives++
		c.byUser[user]++
		c.byItem[item]++
		if lastUser[item] == user {
			c.repeats++
		}
		lastUser[item] = user
		if l.Time != nil && previous >= 0 && l.User[previous] == user {
			if gap := l.Time[event] - l.Time[previous]; gap > 0 {
				c.gaps = append(c.gaps, float64(gap)/1000)
			} else {
				c.ties++
				tied[event], tied[previous] = true, true
			}
		}
		previous = event
	}
	for event, part := range parts {
		if l.Positive(event) && (part == Valid || part == Test) {
			c.heldOut++
			if tied[event] {
				c.heldOutTied++
			}
		}
	}
	return c
}

func summaryTable(s Source, l *Log, c counts, about []fact) plots.Table {
	table := plots.Table{Title: s.Name(), Columns: []string{"Fact", "Value"}}
	text := func(name string, values ...string) {
		if value := strings.Join(values, ", "); value != "" {
			table.Rows = append(table.Rows, []plots.Cell{plots.Text(name), plots.Text(value)})
		}
	}
	count := func(name string, n int) { text(name, plots.Count(n).String()) }
	count("Users", l.Users.Len())
	count("Items", l.Items.Len())
	count("Events", l.Len())
	if l.Label != nil {
		count("Positive events (clicked)", c.positives)
	}
	if l.Session != nil {
		count("Sessions", l.Sessions.Len())
	}
	count("Duplicate rows dropped", l.Duplicates())
	text("Repeats of a user's earlier item", percent(c.repeats, c.positives))
	if l.Time == nil {
		text("Times", "none")
	} else {
		day := func(millis int64) string { return time.UnixMilli(millis).UTC().Format(time.DateOnly) }
		text("Times", day(slices.Min(l.Time))+" to "+day(slices.Max(l.Time))+" (UTC)")
		text(fmt.Sprintf("Held-out targets tied in time (%v)", s.DefaultSplit()), percent(c.heldOutTied, c.heldOut))
	}
	if l.Behaviours.Len() > 10 {
		count("Behaviours", l.Behaviours.Len())
	} else {
		text("Behaviours", l.Behaviours.ids...)
	}
	text("Item fields", l.ItemFields.Names()...)
	text("User fields", l.UserFields.Names()...)
	text("Context fields", l.Context.Names()...)
	text("Read as", l.Reading)
	if slices.ContainsFunc(l.SetAside, func(s SetAside) bool { return s.Reason != asideDuplicate }) {
		text("Set aside", strings.Join(asideCounts(l), "; "))
	}
	text("Overlap", overlapNote(l)...)
	text("Notes", strings.Join(l.Notes, "; "))
	for _, f := range about {
		text(f.name, f.value)
	}
	return table
}

func asideCounts(l *Log) (counts []string) {
	for _, s := range l.SetAside {
		counts = append(counts, fmt.Sprintf("rows set aside from %s: %d (%s)", s.File, len(s.Lines), s.Reason))
	}
	return counts
}

func overlapNote(l *Log) []string {
	if l.Supplied == nil {
		return nil
	}
	return []string{l.Overlap.String()}
}

// percent is empty where there is nothing to take a share of.
func percent(part, whole int) string {
	if whole == 0 {
		return ""
	}
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(whole))
}
