package recnb

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/plots"
)

// UserTensor is an inspected tensor of one user, by raw id.
type UserTensor struct {
	User string
	Tensor
}

// PerUser computes the inspection for each user apart, not their mean. It is for a name that the model exposes in one place.
// On the click task it leaves out users without a history.
func (i Inspection) PerUser() (all []UserTensor, err error) {
	model, trained, err := i.run.openTrained()
	if err != nil {
		return nil, err
	}
	grouping, err := i.grouping(trained, true)
	if err != nil {
		return nil, err
	}
	i.users = i.whom(trained.description.Users)
	places := 1
	users, err := model.inspect(i, model.Model, trained.weights, func(glimpses []engine.Glimpse) {
		own := newMeanTensor(i.name, glimpses[0], grouping)
		own.add(glimpses[0])
		all, places = append(all, UserTensor{Tensor: own.finish()}), len(glimpses)
	})
	if places > 1 {
		return nil, fmt.Errorf("the model exposes %q in %d places; a user's own tensor needs one", i.name, places)
	}
	if err != nil {
		return nil, err
	}
	for at := range all {
		all[at].User = users[at]
	}
	return all, nil
}

// perUser is PerUser for a figure of tensors with so many axes.
func (i Inspection) perUser(axes int) ([]UserTensor, error) {
	all, err := i.PerUser()
	if err == nil && len(all[0].Axes) != axes {
		err = fmt.Errorf("this figure needs a tensor of rank %d, and %q has the axes %q", axes, i.name, all[0].Axes)
	}
	return all, err
}

// ByUser draws a tensor of one axis as a heat map with a row for each user.
func (i Inspection) ByUser() plots.View {
	return lazyFigure(func() (plots.Figure, error) {
		all, err := i.perUser(1)
		if err != nil {
			return nil, err
		}
		heat := plots.HeatMap{Title: i.run.title() + ": " + i.name, ValueLabel: i.name, RowLabel: "user",
			ColumnLabel: string(all[0].Axes[0]), Columns: all[0].Labels[0], Note: "A cell is empty where the user has no such entry."}
		for _, t := range all {
			heat.Rows, heat.Values = append(heat.Rows, t.User), append(heat.Values, t.Values)
		}
		return heat, nil
	})
}

// Projected draws a tensor that holds several vectors of each user, such as CML's "views", in the two directions in which they
// vary most. Vectors are scaled to length 1, and coloured by their place on the first axis.
func (i Inspection) Projected() plots.View {
	return lazyFigure(func() (plots.Figure, error) {
		all, err := i.perUser(2)
		if err != nil {
			return nil, err
		}
		vectors := unitVectors(all)
		var values []float64
		for _, v := range vectors {
			values = append(values, v.values...)
		}
		x, y, err := principalPlane(values, len(all[0].Labels[1]))
		if err != nil {
			return nil, err
		}
		own, others := meanCosines(vectors)
		figure := plots.Scatter{Title: i.run.title() + ": " + i.name, X: plots.Axis{Label: "first principal component"}, Y: plots.Axis{Label: "second"},
			Note: fmt.Sprintf("Mean cosine between vectors of different colours: %.2f of one user, %.2f of different users.", own, others)}
		for at, v := range vectors {
			figure.Points = append(figure.Points, plots.Point{X: x[at], Y: y[at], Label: v.user, Group: v.group})
		}
		return figure, nil
	})
}

type userVector struct {
	user, group string
	values      []float64
}

// unitVectors leaves out missing vectors and zeros.
func unitVectors(all []UserTensor) (vectors []userVector) {
	for _, t := range all {
		for at, values := range slices.Collect(slices.Chunk(t.Values, len(t.Labels[1]))) {
			if length := floats.Norm(values, 2); length > 0 && !math.IsNaN(length) {
				floats.Scale(1/length, values)
				vectors = append(vectors, userVector{t.User, t.Labels[0][at], values})
			}
		}
	}
	return vectors
}

// meanCosines averages over the pairs of vectors of different groups: those of one user, and those of two.
func meanCosines(vectors []userVector) (own, others float64) {
	var ownPairs, otherPairs float64
	for i, a := range vectors {
		for _, b := range vectors[:i] {
			switch {
			case a.group == b.group:
			case a.user == b.user:
				own, ownPairs = own+floats.Dot(a.values, b.values), ownPairs+1
			default:
				others, otherPairs = others+floats.Dot(a.values, b.values), otherPairs+1
			}
		}
	}
	return own / ownPairs, others / otherPairs
}
