package recnb

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/nextitem"
)

// Grouping sorts test cases into groups.
type Grouping struct {
	name   string
	groups func(Task) ([]caseGroup, error)
}

type caseGroup struct {
	label string
	cases []int // indices of test cases, rising
}

// HistoryLength groups cases into quartiles by the number of events before them.
func HistoryLength() Grouping {
	return byNumber("history length", func(_ *nextitem.Data, c nextitem.Case) int32 { return c.Place })
}

// ItemPopularity groups cases into quartiles by their target's number of training events.
func ItemPopularity() Grouping {
	return byNumber("target's training events", func(data *nextitem.Data, c nextitem.Case) int32 { return data.Counts[data.Target(c)] })
}

func byNumber(name string, measure func(*nextitem.Data, nextitem.Case) int32) Grouping {
	return Grouping{name, func(task Task) ([]caseGroup, error) {
		o, err := task.open()
		if err != nil {
			return nil, err
		}
		data, err := o.data()
		if err != nil {
			return nil, err
		}
		values := make([]int32, len(data.Test))
		for i, c := range data.Test {
			values[i] = measure(data, c)
		}
		return quartiles(values), nil
	}}
}

// quartiles makes up to four groups of about equal size. Equal values stay together.
func quartiles(values []int32) (groups []caseGroup) {
	sorted := slices.Sorted(slices.Values(values))
	for quarter, from := 1, 0; from < len(sorted); quarter++ {
		low, high := sorted[from], sorted[max(from, quarter*len(sorted)/4-1)]
		group := caseGroup{label: fmt.Sprintf("%d to %d", low, high)}
		if low == high {
			group.label = fmt.Sprint(low)
		}
		for i, value := range values {
			if value >= low && value <= high {
				group.cases = append(group.cases, i)
			}
		}
		groups, from = append(groups, group), from+len(group.cases)
	}
	return groups
}

// mostGroups keeps a breakdown readable.
const mostGroups = 12

// Field groups cases by a field of the target, the user or the event, such as "genre", and keeps the 12 largest groups.
// A case with several values counts in each.
func Field(name string) Grouping {
	return Grouping{name, func(task Task) ([]caseGroup, error) {
		log, data, events, err := task.prepare()
		if err != nil {
			return nil, err
		}
		valuesOf, err := fieldValues(log, name)
		if err != nil {
			return nil, err
		}
		members := map[string][]int{}
		for i, event := range events[len(data.Valid):] {
			for _, value := range valuesOf(int(event)) {
				members[value] = append(members[value], i)
			}
		}
		var groups []caseGroup
		for _, value := range slices.Sorted(maps.Keys(members)) {
			groups = append(groups, caseGroup{value, members[value]})
		}
		slices.SortStableFunc(groups, func(a, b caseGroup) int { return cmp.Compare(len(b.cases), len(a.cases)) })
		return groups[:min(len(groups), mostGroups)], nil
	}}
}

func fieldValues(log *datasets.Log, name string) (func(event int) []string, error) {
	items, users, context := log.ItemFields.Names(), log.UserFields.Names(), log.Context.Names()
	switch {
	case slices.Contains(items, name):
		return func(event int) []string { return log.ItemValues(name, log.Item[event]) }, nil
	case slices.Contains(users, name):
		return func(event int) []string { return log.UserValues(name, log.User[event]) }, nil
	case slices.Contains(context, name):
		return func(event int) []string { return log.Context.Values(name, event) }, nil
	case name == "behaviour" && log.Behaviour != nil:
		return func(event int) []string { return []string{log.Behaviours.ID(log.Behaviour[event])} }, nil
	}
	return nil, fmt.Errorf("the log has no field %q; it has %q", name, slices.Concat(items, users, context))
}
