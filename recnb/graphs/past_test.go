package graphs

import (
	"bytes"
	"runtime"
	"slices"
	"testing"
)

// allGraphs is everything that clicks can reach.
type allGraphs struct {
	Cooccurrence Graph
	Index        TriangleIndex
	Dual         Dual
	ItemCF       Graph
}

func buildAll(s shop) allGraphs {
	settings := DefaultIndex()
	settings.Orders, settings.Search.Pool, settings.Search.Fanout = []int{0, 1, 2}, 20, 10
	return allGraphs{must(Cooccurrence(s.past, DefaultCooccurrence())), s.index(settings), s.dual(), must(ItemCFTransitions(s.past, 5))}
}

func TestNoLabelChangesAnyGraph(t *testing.T) {
	const users, items, length, labels = 60, 40, 9, 3
	r := seeded(1)
	histories := uniformHistories(r, users, items, length)
	s := shop{userFields: []Field{randomField(r, users, 3, 1, 1)}, itemFields: []Field{randomField(r, items, 5, 1, 2)}}
	build := func(histories [][]int32) []byte {
		s.past = must(NewPast(histories, labelsAtEnd(histories, labels), items))
		return encoded(t, buildAll(s))
	}
	want := build(histories)
	for back, name := range []string{"test label", "validation label", "training label", "last click before the labels"} {
		changed := [][]int32{nil}
		for _, history := range histories[1:] {
			history = slices.Clone(history)
			history[length-1-back] = history[length-1-back]%items + 1
			changed = append(changed, history)
		}
		if same := bytes.Equal(build(changed), want); same != (back < labels) {
			t.Errorf("after a change to each %s, the graphs are the same: %t", name, same)
		}
	}
}

func TestPastIsACopy(t *testing.T) {
	history := []int32{1, 2}
	past := pastOf(3, history)
	history[1] = 3
	checkEdges(t, must(Transitions(past)), Edge{1, 2, 1})
}

// Clicks are uniformly random, so a rule that finds a label can only have been told it.
func TestOnlyLeakedLabelsCanBeFoundInTheGraphs(t *testing.T) {
	const users, items, length, labels = 600, 3000, 7, 3
	r := seeded(2)
	histories, negatives := uniformHistories(r, users, items, length), uniformHistories(r, users, items, 1)
	for _, leaked := range []int{0, 1, 3} {
		past := must(NewPastLeakingLabels(histories, labelsAtEnd(histories, labels), items, func(_ int32, label int) bool { return label < leaked }))
		settings := DefaultIndex()
		settings.Orders = []int{0}
		index, clicked := shop{past: past}.index(settings), must(UserItem(past))
		for name, rule := range map[string]func(user, last, candidate int32) bool{
			"in the last click's triangles": func(_, last, candidate int32) bool {
				return slices.ContainsFunc(index.Of(last, 0), func(items [3]int32) bool { return slices.Contains(items[:], candidate) })
			},
			"joined to the user": func(user, _, candidate int32) bool { return clicked.Weight(user, clicked.Tables[1]+candidate) > 0 },
		} {
			for label := range labels {
				auc, at := 0.5, length-labels+label
				for user := int32(1); user <= users; user++ {
					if rule(user, histories[user][at-1], histories[user][at]) {
						auc += 0.5 / users
					}
					if rule(user, histories[user][at-1], negatives[user][0]) {
						auc -= 0.5 / users
					}
				}
				if label < leaked && auc < 0.95 || label >= leaked && !near(auc, 0.5, 0.02) {
					t.Errorf("with %d labels leaked, the rule %q has AUC %.3f on label %d", leaked, name, auc, label)
				}
			}
		}
	}
}

func TestResultsDoNotDependOnTheCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	s := newShop(6000, true)
	build := func(cores int) []byte {
		runtime.GOMAXPROCS(cores)
		all := buildAll(s)
		g, random := all.Cooccurrence, DefaultIndex()
		random.Selection, random.Orders = Random, []int{0}
		return slices.Concat(encoded(t, all), encoded(t, s.index(random)), encoded(t, must(g.Shuffled(1))),
			encoded(t, must(MeasureSharing(g, s.itemFields, 1))))
	}
	if !bytes.Equal(build(1), build(5)) {
		t.Error("one core and five give different results")
	}
}
