package datasets

import (
	"fmt"

	"github.com/recnb/recnb/plots"
)

// Gaps is the histogram of the time from each positive event to its user's next one.
// Showing it fails for a log without times.
func (s Source) Gaps() plots.View { return gapsView{s} }

type gapsView struct{ source Source }

// Figures draws the histogram.
func (v gapsView) Figures() ([]plots.Figure, error) {
	l, err := v.source.Load()
	if err != nil {
		return nil, err
	}
	if l.Time == nil {
		return nil, fmt.Errorf("%s has no times, so it has no gaps", v.source.Name())
	}
	c := countPositives(l, nil)
	if len(c.gaps) == 0 {
		return nil, fmt.Errorf("%s has no gaps: no user has positive events at two different times", v.source.Name())
	}
	return gapHistogram(v.source.Name(), c).Figures()
}

func gapHistogram(note string, c counts) plots.Histogram {
	if c.ties > 0 {
		note += fmt.Sprintf(". Not drawn: the %s of gaps that are zero", percent(c.ties, c.ties+len(c.gaps)))
	}
	return plots.Histogram{Title: "Time gaps", Note: note, CountLabel: "events",
		X: plots.Axis{Label: "seconds since the user's previous event", Log: true}, Values: c.gaps}
}
