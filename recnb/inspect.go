package recnb

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/plots"
	"github.com/recnb/recnb/recnb/blocks"
)

// Inspection is the recipe of a look inside a trained model. Show it, or call Tensors.
type Inspection struct {
	run        Run
	name       string
	users      []string
	place      string
	newest     int
	field      string
	values     []string
	candidates []string
}

// inspectedUsers is the most users that a mean is taken over when none is named.
const inspectedUsers = 1000

// Inspect shows the tensors that the model exposes under a name, such as "attention", while it reads a history up to
// its last event, which it has to predict. For one user, by raw id, slots are labelled with titles. For several, or
// for none, which means a spread of up to 1,000, it shows the mean by position, over real slots only.
func (r Run) Inspect(name string, users ...string) Inspection {
	return Inspection{run: r, name: name, users: users, newest: 15}
}

// Newest sets how many slots of a history are shown. The model still reads its whole window. The default is 15.
func (i Inspection) Newest(slots int) Inspection {
	i.newest = slots
	return i
}

// Candidates asks a click model about some items, by raw id, in place of the one that the user's last event had.
func (i Inspection) Candidates(items ...string) Inspection {
	i.candidates = items
	return i
}

// In keeps the tensors of one place in the model, such as "block 1".
func (i Inspection) In(place string) Inspection {
	i.place = place
	return i
}

// By takes the mean for some values of an item field, such as By("genre", "Horror", "Romance"), not by position.
// It leaves out a slot's entry for itself, and entries of exactly 0, which a mask has hidden. Each entry is first
// divided by the mean of its row, so 1 means no preference.
func (i Inspection) By(field string, values ...string) Inspection {
	i.field, i.values = field, values
	return i
}

// Tensor is an inspected tensor with a label for every index of every axis.
type Tensor struct {
	Name   string
	Place  string // in the model, such as "block 1/attention"
	Axes   []blocks.Axis
	Labels [][]string
	Values []float64 // the last axis runs fastest; NaN where no history had an entry

	events []int32 // of the first history
}

// Tensors computes the inspection: one tensor for each place in the model that exposes the name.
func (i Inspection) Tensors() ([]Tensor, error) {
	model, trained, err := i.run.openTrained()
	if err != nil {
		return nil, err
	}
	grouping, err := i.grouping(trained, len(i.users) == 1)
	if err != nil {
		return nil, err
	}
	var means []*meanTensor
	_, err = model.inspect(i, model.Model, trained.weights, func(glimpses []engine.Glimpse) {
		for place, glimpse := range glimpses {
			if place == len(means) {
				means = append(means, newMeanTensor(i.name, glimpse, grouping))
			}
			means[place].add(glimpse)
		}
	})
	if err != nil {
		return nil, err
	}
	var tensors []Tensor
	var places []string
	for _, mean := range means {
		if places = append(places, mean.Place); i.place == "" || strings.HasPrefix(mean.Place+"/", i.place+"/") {
			tensors = append(tensors, mean.finish())
		}
	}
	if tensors == nil {
		return nil, fmt.Errorf("the model exposes %q in %q, not in %q", i.name, places, i.place)
	}
	return tensors, nil
}

// whom lists the raw ids of the users to inspect. Element 0 of all is padding.
func (i Inspection) whom(all []string) []string {
	if len(i.users) > 0 {
		return i.users
	}
	return engine.Spread(all[1:], inspectedUsers)
}

// slotGrouping sorts the slots of histories into labelled groups.
type slotGrouping struct {
	labels   func(items []int32) []string
	groups   func(items []int32, slot, count int) []int // of count groups
	relative bool                                       // see By
}

func (i Inspection) grouping(t *Trained, single bool) (slotGrouping, error) {
	byAge := func(items []int32, slot, count int) []int {
		if group := count - len(items) + slot; group >= 0 && (single || items[slot] != 0) {
			return []int{group}
		}
		return nil
	}
	switch {
	case i.field != "":
		return i.groupingByField(t)
	case i.newest < 1:
		return slotGrouping{}, fmt.Errorf("Newest(%d) shows no slot", i.newest)
	case single:
		return slotGrouping{groups: byAge, labels: func(items []int32) []string { return t.titles(items[max(0, len(items)-i.newest):]) }}, nil
	}
	ages := make([]string, i.newest)
	for slot := range ages {
		ages[slot] = strconv.Itoa(slot - i.newest)
	}
	return slotGrouping{groups: byAge, labels: func([]int32) []string { return ages }}, nil
}

func (i Inspection) groupingByField(t *Trained) (slotGrouping, error) {
	log, err := i.run.task.source.Load()
	if err != nil {
		return slotGrouping{}, err
	}
	if names := log.ItemFields.Names(); !slices.Contains(names, i.field) {
		return slotGrouping{}, fmt.Errorf("the items have no field %q; they have %q", i.field, names)
	}
	if len(i.values) == 0 {
		return slotGrouping{}, errors.New("name the values to compare after the field, as in By(\"genre\", \"Horror\", \"Romance\")")
	}
	groups, used := make([][]int, len(t.description.Items)), make([]bool, len(i.values))
	for item, id := range t.description.Items {
		index, _ := log.Items.Index(id)
		for _, value := range log.ItemValues(i.field, index) {
			if group := slices.Index(i.values, value); group >= 0 {
				groups[item], used[group] = append(groups[item], group), true
			}
		}
	}
	if unused := slices.Index(used, false); unused >= 0 {
		return slotGrouping{}, fmt.Errorf("no item has the %s %q", i.field, i.values[unused])
	}
	return slotGrouping{relative: true, labels: func([]int32) []string { return i.values },
		groups: func(items []int32, slot, _ int) []int { return groups[max(items[slot], 0)] }}, nil
}

// Figures draws the last two axes of each tensor as a heat map, or a single axis as bars.
func (i Inspection) Figures() ([]plots.Figure, error) {
	tensors, err := i.Tensors()
	if err != nil {
		return nil, err
	}
	whose, slots, value := "mean over users", "position (-1 is the newest)", i.name
	if len(i.users) == 1 {
		whose, slots = "user "+i.users[0], "history, oldest first"
	}
	if i.field != "" {
		slots, value = i.field, i.name+" relative to even"
	}
	var figures []plots.Figure
	for _, t := range tensors {
		label := func(axis int) string { return strings.Replace(string(t.Axes[axis]), string(blocks.Slot), slots, 1) }
		what := t.Place
		if strings.HasPrefix(t.Name, what) {
			what = t.Name
		} else if !strings.HasSuffix(what, t.Name) {
			what = t.Name + " in " + what
		}
		title := fmt.Sprintf("%s: %s, %s", i.run.title(), what, whose)
		figures = append(figures, t.figures(title, value, label)...)
	}
	return figures, nil
}
