package clicks

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/testenv"
	"github.com/recnb/recnb/recnb/click"
	"github.com/recnb/recnb/recnb/graphs"
)

// tenClicksEach has 8 training clicks for each user, over items that all occur early.
func tenClicksEach(change func(history []string)) *datasets.Log {
	random, histories := rand.New(rand.NewPCG(1, 2)), make([][]string, 40)
	for user := range histories {
		histories[user] = []string{strconv.Itoa(user)}
		for range 9 {
			histories[user] = append(histories[user], strconv.Itoa(random.IntN(40)))
		}
		change(histories[user])
	}
	return testenv.Must(datasets.FromHistories("ten", histories).Load())
}

func TestOnlyClicksBeforeTheFirstLabelReachAGraph(t *testing.T) {
	for _, c := range []struct {
		labelled  int
		rules     click.GraphRules
		refreshed bool
		past      int
	}{
		{1, click.GraphRules{Past: 0.5}, false, 7}, {0, click.GraphRules{Past: 0.5}, false, 4}, {3, click.GraphRules{}, true, 8},
		{3, click.GraphRules{Leak: click.TrainingLabels}, false, 8}, {3, click.GraphRules{Leak: click.AllLabels}, false, 10},
	} {
		known := func(change func([]string)) click.Known {
			d := testenv.Must(Prepare(tenClicksEach(change), datasets.LeaveOneOut{}, Options{Labelled: c.labelled}))
			if c.rules.Leak == click.NoLeak && !c.refreshed {
				early := func(e Example) bool { return int(d.Before[e.Event]) < c.past }
				labels := d.labels(c.rules.Past)
				testenv.Want(t, len(labels) == 2*40*(8-c.past) && !slices.ContainsFunc(labels, early), "every later training click gives a label")
			}
			return testenv.Must(d.ForGraphs(c.rules, c.refreshed))
		}
		plain := known(func([]string) {})
		for place := 1; place < 10; place++ {
			if same := reflect.DeepEqual(known(func(h []string) { h[place] = "0" }), plain); same != (place >= c.past) {
				t.Errorf("%+v: changing click %d leaves the graphs' input the same: %t", c, place+1, same)
			}
		}
	}
}

func TestABatchHasEachClicksOwnGroupsAsWeightedMeans(t *testing.T) {
	d := testenv.Must(Prepare(tenClicksEach(func([]string) {}), datasets.LeaveOneOut{}, Options{}))
	r := &relation{Relations: click.Relations{Groups: 2, Members: 3, IDs: make([]int32, 6), Weights: slices.Repeat([]float32{1, 2, 1}, 2*41)}}
	for item := range int32(40) {
		r.IDs = append(r.IDs, item+1, 7, 7, 0, 0, 0)
	}
	b, sets := d.batch(Shape{1, 10, 1}, d.Test, []row{{0, 1}}, nil), r.sets(field(d, "item"))
	for at, id := range r.groups(b, click.OfHistory, sets.After+1) {
		rows, shares, item := sets.Of(id), sets.Shares[id-sets.After-1], d.Item[b.Slots[at/2]]
		switch {
		case at%2 == 1 || item == 0:
			testenv.Want(t, rows != nil && len(rows) == 0, "an empty group is an empty set")
		case item != 7:
			testenv.Want(t, slices.Equal(rows, []int32{item, 7}) && slices.Equal(shares, []float32{0.25, 0.75}), "a slot has its own item's group")
		}
	}
}

func TestUnderASplitByTimeNoClickInAGraphIsNewerThanTheCut(t *testing.T) {
	log := testenv.Must(datasets.Shop(func(s *datasets.ShopSettings) { s.Shoppers = 80 }).Load())
	d := testenv.Must(Prepare(log, datasets.ByTime{Test: 0.2}, Options{}))
	cut := d.Time[slices.MinFunc(d.Valid, func(a, b Example) int { return int(d.Time[a.Event] - d.Time[b.Event]) }).Event]
	for _, refreshed := range []bool{false, true} {
		edges := testenv.Must(graphs.UserItem(testenv.Must(d.ForGraphs(click.GraphRules{Past: 0.5}, refreshed)).Past))
		testenv.Want(t, len(edges.Neighbours) > 0, "the graph has edges")
		for e := range edges.Edges() {
			early := func(event int32) bool { return d.Item[event] == e.To-edges.Tables[1] && d.Time[event] < cut }
			testenv.Want(t, slices.ContainsFunc(d.Clicks.Of(e.From), early), "an edge is a click before the cut")
		}
	}
}
