package recnb

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/plots"
	"github.com/recnb/recnb/recnb/blocks"
)

// Path draws how a state moves as a model reads one user's history, in its first two principal components. The tensor must
// have a vector for each slot. With Candidates, each gets a line.
func (i Inspection) Path() plots.View { return i.path(nil) }

// PathBy is Path on the click task, with each step coloured by a field of the log's events, such as the shop's Truth.Interest.
func (i Inspection) PathBy(field datasets.Field) plots.View { return i.path(&field) }

func (i Inspection) path(field *datasets.Field) plots.View {
	return lazyFigure(func() (plots.Figure, error) {
		tensors, err := i.Tensors()
		if err != nil {
			return nil, err
		}
		t := tensors[0]
		slotAxis := slices.Index(t.Axes, blocks.Slot)
		if len(i.users) != 1 || slotAxis != len(t.Axes)-2 || slotAxis < 0 || slotAxis > 1 {
			return nil, fmt.Errorf("a path needs one user, and a vector for each slot; %q has the axes %q", i.name, t.Axes)
		}
		slots, units := len(t.Labels[slotAxis]), len(t.Labels[slotAxis+1])
		if slots < 2 {
			return nil, fmt.Errorf("%d states of %d numbers make no path", slots, units)
		}
		x, y, err := principalPlane(t.Values, units)
		if err != nil {
			return nil, err
		}
		figure := plots.Lines{Title: fmt.Sprintf("%s: path of %s, user %s", i.run.title(), i.name, i.users[0]),
			Note: "Each point is the state after a click.",
			X:    plots.Axis{Label: "first principal component"}, Y: plots.Axis{Label: "second principal component"}}
		switch {
		case field != nil && (slotAxis > 0 || t.events == nil || int(slices.Max(t.events)) >= max(len(field.Codes), len(field.Offsets)-1)):
			return nil, fmt.Errorf("to colour a path by %q, it needs the click task, no Candidates, and a field of this log's events", field.Name)
		case field != nil:
			figure.Series = colourSteps(x, y, *field, t.events[len(t.events)-slots:])
			figure.Note += fmt.Sprintf(" A step's colour is the %s at its click.", field.Name)
		case slotAxis == 0:
			figure.Series = []plots.Series{{Name: i.name, X: x, Y: y}}
		default:
			for line, name := range t.Labels[0] {
				figure.Series = append(figure.Series, plots.Series{Name: name, X: x[line*slots:][:slots], Y: y[line*slots:][:slots]})
			}
		}
		figure.Series = append(figure.Series, plots.Series{Name: "first click", X: x[:1], Y: y[:1]})
		return figure, nil
	})
}

// colourSteps makes a series of the steps that end in each value of a field.
func colourSteps(x, y []float64, field datasets.Field, events []int32) (all []plots.Series) {
	for slot, previous := 1, -1; slot < len(x); slot++ {
		name := strings.Join(datasets.Fields{field}.Values(field.Name, int(events[slot])), ", ")
		at := slices.IndexFunc(all, func(s plots.Series) bool { return s.Name == name })
		if at < 0 {
			at, all = len(all), append(all, plots.Series{Name: name})
		}
		s := &all[at]
		if at != previous && s.X != nil {
			s.X, s.Y = append(s.X, math.NaN()), append(s.Y, math.NaN())
		}
		if at != previous {
			s.X, s.Y = append(s.X, x[slot-1]), append(s.Y, y[slot-1])
		}
		s.X, s.Y, previous = append(s.X, x[slot]), append(s.Y, y[slot]), at
	}
	return all
}
