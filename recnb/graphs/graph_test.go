package graphs

import (
	"bytes"
	"encoding/gob"
	"reflect"
	"slices"
	"testing"
)

func TestResultsSurviveGob(t *testing.T) {
	want := buildAll(newShop(500, false))
	var got allGraphs
	if err := gob.NewDecoder(bytes.NewReader(encoded(t, want))).Decode(&got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("the decoded graphs differ; error %v", err)
	}
}

func TestHeaviestIsPaddedAndBreaksTiesByID(t *testing.T) {
	table := must(graphOf(5, Edge{1, 2, 1}, Edge{1, 3, 1}, Edge{1, 4, 7}).Heaviest(2))
	if want := []int32{0, 0, 4, 2, 1, 0, 1, 0, 1, 0, 0, 0}; !slices.Equal(table.IDs, want) {
		t.Errorf("the ids are %v, want %v", table.IDs, want)
	}
	checkNumbers(t, "weights", table.Weights, []float32{0, 0, 7, 1, 1, 0, 1, 0, 7, 0, 0, 0})
}

func TestShuffleKeepsDegreesAndSides(t *testing.T) {
	s := newShop(4000, false)
	degrees := func(g Graph) map[[2]int]int {
		byTable := map[[2]int]int{}
		for at, owner := range g.Owners() {
			byTable[[2]int{int(owner), stack(g.Tables).tableOf(g.Neighbours[at])}]++
		}
		return byTable
	}
	for name, g := range map[string]Graph{"one table": randomGraph(seeded(1), 100, 0.05), "many": must(s.dual().Union())} {
		shuffled := must(g.Shuffled(1))
		if err := shuffled.check(); err != nil || !reflect.DeepEqual(degrees(g), degrees(shuffled)) {
			t.Errorf("%s: the degrees changed; error %v", name, err)
		}
		stayed := 0
		for e := range shuffled.Edges() {
			if e.From == e.To {
				t.Errorf("%s: node %d has a self-loop", name, e.From)
			}
			if g.Weight(e.From, e.To) > 0 {
				stayed++
			}
		}
		if edges := len(g.Neighbours) / 2; stayed > edges/3 {
			t.Errorf("%s: %d of %d edges stayed", name, stayed, edges)
		}
		if !slices.Equal(slices.Sorted(slices.Values(g.Weights)), slices.Sorted(slices.Values(shuffled.Weights))) {
			t.Errorf("%s: the weights changed", name)
		}
		if reflect.DeepEqual(shuffled, must(g.Shuffled(2))) {
			t.Errorf("%s: two seeds give one graph", name)
		}
	}
}
func checkNumbers[T float32 | float64](t *testing.T, what string, got []float32, want []T) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a float32, b T) bool { return near(a, float64(b), 1e-4) }) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
