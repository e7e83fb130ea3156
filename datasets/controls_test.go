package datasets

import (
	"math"
	"slices"
	"testing"

	"github.com/recnb/recnb/internal/testenv"
)

func TestShuffleLabelsMovesOnlyLabelsAndWhatFollowsFromThem(t *testing.T) {
	before, after := testenv.Must(smallShop().Load()), testenv.Must(smallShop().ShuffleLabels(1).Load())
	same(t, "events", spell(after), spell(before))
	var clicks, clicksBefore, both float64
	for event, clicked := range after.Label {
		same(t, "a behaviour exactly on clicks", after.Behaviour[event] != 0, clicked)
		if clicked {
			clicks++
		}
		if before.Label[event] {
			if clicksBefore++; clicked {
				both++
			}
		}
	}
	same(t, "clicks", clicks, clicksBefore)
	if rate := clicks / float64(after.Len()); math.Abs(both/clicks-rate) > 0.05 {
		t.Errorf("%.2f of the old clicks are still clicks, and chance is %.2f", both/clicks, rate)
	}
	same(t, "another seed deals alike", slices.Equal(testenv.Must(smallShop().ShuffleLabels(2).Load()).Label, after.Label), false)
	_, err := Beauty().ShuffleLabels(1).Load()
	testenv.WantError(t, err, "no labels")
}

func TestMatchingFieldsPlantsItsRule(t *testing.T) {
	source := MatchingFields(5)
	l := testenv.Must(source.Load())
	same(t, "fields", l.Context.Names(), []string{"field 1", "field 2", "field 3", "field 4"})
	same(t, "simulated and known ahead", source.Simulated() && l.Context[2].Ahead, true)
	clicked := map[int32][]string{}
	for event, user := range l.User {
		recent := clicked[user][max(len(clicked[user])-8, 0):]
		same(t, "label", l.Label[event], len(recent) < 8 || slices.Contains(recent, l.Context.Values("field 3", event)[0]))
		if l.Label[event] {
			clicked[user] = append(clicked[user], l.Context.Values("field 1", event)...)
		}
	}
	_, err := MatchingFields(3).Load()
	testenv.WantError(t, err, "from 4 to 100")
}

func TestBehavioursNamed(t *testing.T) {
	l := testenv.Must(File("../testdata/clicks.csv").Load())
	same(t, "flags for none, buy, cart and view", testenv.Must(l.BehavioursNamed([]string{"view", "buy"})), []bool{false, true, false, true})
	same(t, "no names", testenv.Must(l.BehavioursNamed(nil)), nil)
	_, err := l.BehavioursNamed([]string{"like"})
	testenv.WantError(t, err, `"like"`, `"cart"`)
	_, err = testenv.Must(Beauty().Load()).BehavioursNamed([]string{"view"})
	testenv.WantError(t, err, "no behaviours")
}
