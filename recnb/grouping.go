package recnb

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/recnb/recnb/datasets"
)

// Grouping sorts test cases into groups.
type Grouping struct {
	name   string
	groups func(*openTask) ([]caseGroup, error)
}

type caseGroup struct {
	label string
	cases []int // indices of test cases, rising
}

// testCase is what groupings know of a case.
type testCase struct {
	history, popularity int32 // the events before it, and its item's training events
	targets             int32 // the earlier items with the target behaviour; only the ranking tasks have it
	lateness            int32 // the percentage of test cases that are earlier; only a click task with times has it
	newPair             bool  // in training its item never followed its last one
}

// HistoryLength groups cases into quartiles by the number of events before them.
func HistoryLength() Grouping {
	return byNumber("history length", func(c testCase) int32 { return c.history })
}

// Sparsity groups the cases of the multi-behaviour task into quartiles by the user's earlier items with the target behaviour.
func Sparsity() Grouping {
	return byNumber("user's earlier target events", func(c testCase) int32 { return c.targets })
}

// ItemPopularity groups cases into quartiles by their target's number of training events.
func ItemPopularity() Grouping {
	return byNumber("target's training events", func(c testCase) int32 { return c.popularity })
}

// Lateness groups the cases of a click task into quartiles by time. It suits a split by time.
func Lateness() Grouping {
	return byNumber("percent of the test cases that came earlier", func(c testCase) int32 { return c.lateness })
}

// UnseenPairs divides cases by whether training ever had their target, or candidate, right after their last item.
func UnseenPairs() Grouping {
	return Grouping{"pair of last item and target", func(task *openTask) ([]caseGroup, error) {
		cases, err := task.testCases()
		seen, unseen := caseGroup{label: "pair seen in training"}, caseGroup{label: "unseen pair"}
		for i, c := range cases {
			if c.newPair {
				unseen.cases = append(unseen.cases, i)
			} else {
				seen.cases = append(seen.cases, i)
			}
		}
		return slices.DeleteFunc([]caseGroup{seen, unseen}, func(g caseGroup) bool { return g.cases == nil }), err
	}}
}

func byNumber(name string, measure func(testCase) int32) Grouping {
	return Grouping{name, func(task *openTask) ([]caseGroup, error) {
		cases, err := task.testCases()
		values := make([]int32, len(cases))
		for i, c := range cases {
			values[i] = measure(c)
		}
		return quartiles(values), err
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
	return Grouping{name, func(task *openTask) ([]caseGroup, error) {
		log, err := task.source.Load()
		if err != nil {
			return nil, err
		}
		events, items, err := task.testEvents(log)
		if err != nil {
			return nil, err
		}
		valuesOf, err := fieldValues(log, name)
		if err != nil {
			return nil, err
		}
		members := map[string][]int{}
		for i, event := range events {
			for _, value := range valuesOf(int(event), items[i]) {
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

func fieldValues(log *datasets.Log, name string) (func(event int, item int32) []string, error) {
	items, users, context := log.ItemFields.Names(), log.UserFields.Names(), log.Context.Names()
	switch {
	case slices.Contains(items, name):
		return func(_ int, item int32) []string { return log.ItemValues(name, item) }, nil
	case slices.Contains(users, name):
		return func(event int, _ int32) []string { return log.UserValues(name, log.User[event]) }, nil
	case slices.Contains(context, name):
		return func(event int, _ int32) []string { return log.Context.Values(name, event) }, nil
	case name == "behaviour" && log.Behaviour != nil:
		return func(event int, _ int32) []string { return []string{log.Behaviours.ID(log.Behaviour[event])} }, nil
	}
	return nil, fmt.Errorf("the log has no field %q; it has %q", name, slices.Concat(items, users, context))
}
