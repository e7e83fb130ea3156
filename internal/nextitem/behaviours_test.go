package nextitem

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/testenv"
	"github.com/recnb/recnb/recnb/metrics"
	"github.com/recnb/recnb/recnb/ranking"
)

// behaviourLog reads histories such as "view:a buy:a", in which each event is a second after the one before.
func behaviourLog(t *testing.T, histories ...string) *datasets.Log {
	text := "user,item,behaviour,time\n"
	for user, history := range histories {
		for at, event := range strings.Fields(history) {
			behaviour, item, _ := strings.Cut(event, ":")
			text += fmt.Sprintf("u%d,%s,%s,%d\n", user, item, behaviour, 1_600_000_000+at)
		}
	}
	path := filepath.Join(t.TempDir(), "log.csv")
	testenv.Must(0, os.WriteFile(path, []byte(text), 0o600))
	return testenv.Must(datasets.File(path).Load())
}

// spellPairs lists user 1's training items under each behaviour.
func spellPairs(d *Data) (text string) {
	for k, h := range d.ByBehaviour() {
		text += d.BehaviourNames[k] + ":"
		for _, item := range h.Of(1) {
			text += d.ItemIDs[item]
		}
		text += " "
	}
	return strings.TrimSpace(text)
}

const browser = "view:a view:b view:c view:d view:e view:f"

func TestT1AHeldOutPairIsInNoBehaviourAndChangesNoGraph(t *testing.T) {
	endingIn := func(item string, limits Limits) *Data {
		history := strings.ReplaceAll("view:a cart:a buy:a view:b view:? cart:b buy:b view:b view:c cart:? buy:? buy:a view:f", "?", item)
		return testenv.Must(Prepare(behaviourLog(t, history, browser), datasets.LeaveOneOut{}, limits))
	}
	one, other := endingIn("d", Limits{Target: "buy"}), endingIn("e", Limits{Target: "buy"})
	if got := spellPairs(one); got != "buy:a cart:a view:ac" || !reflect.DeepEqual(one.ByBehaviour(), other.ByBehaviour()) {
		t.Errorf("training has %q, and with another test item %q", got, spellPairs(other))
	}
	testenv.Want(t, one.ItemIDs[one.Target(one.Valid[0])] == "b" && one.ItemIDs[one.Target(one.Test[0])] == "d", "b validates and d tests")
	testenv.Want(t, testenv.Must(Summarise(one)).TrainingHash == testenv.Must(Summarise(other)).TrainingHash, "another test item retrains nothing")

	for want, limits := range map[string]Limits{
		"buy:a cart:abd view:abdc": {Target: "buy", KeepFunnel: true},
		"buy:a cart:a":             {Target: "buy", Without: []string{"view"}},
		"buy: cart: view:c":        {Target: "buy", Newest: 1},
	} {
		if got := spellPairs(endingIn("d", limits)); got != want {
			t.Errorf("with %+v training has %q, want %q", limits, got, want)
		}
	}

	// The rule "carted but not bought" is right every time if the funnel is kept, and never otherwise.
	carted := func(questions []ranking.Question, visit func(int, []float32)) error {
		for i, q := range questions {
			scores := make([]float32, one.Items+1)
			for _, item := range q.History {
				scores[item] = 1
			}
			visit(i, scores)
		}
		return nil
	}
	for _, keep := range []bool{true, false} {
		d := endingIn("d", Limits{Target: "buy", KeepFunnel: keep, Without: []string{"view"}})
		ranks := testenv.Must(Evaluate(carted, d, d.Test, Rules{RemoveSeen: true})).Ranks
		testenv.Want(t, (ranks[0] == 1) == keep, fmt.Sprintf("with KeepFunnel %v the rule's rank is %d", keep, ranks[0]))
	}
}

func TestT8TiesLoseAndNegativesAreDistinctItemsThatWereNotBought(t *testing.T) {
	random, histories := rand.New(rand.NewPCG(1, 2)), make([]string, 60)
	for user := range histories {
		for event := range 30 {
			histories[user] += fmt.Sprintf("%s:%d ", []string{"view", "view", "buy"}[event%3], random.IntN(150))
		}
	}
	d := testenv.Must(Prepare(behaviourLog(t, histories...), datasets.LeaveOneOut{}, Limits{Target: "buy"}))
	rules, viewed := Rules{RemoveSeen: true, Negatives: 99}, 0
	for _, c := range d.Test {
		negatives := SampledNegatives(d, rules)(c)
		testenv.Want(t, len(slices.Compact(slices.Sorted(slices.Values(negatives)))) == 99, "99 distinct negatives")
		for _, item := range negatives {
			testenv.Want(t, item != d.Target(c) && !slices.Contains(d.Targeted(c), item), "no negative is the target or was bought")
			if slices.Contains(d.Seen(c), item) {
				viewed++
			}
		}
	}
	testenv.Want(t, viewed > 0, "an item that was only viewed can be a negative")
	constant := func(questions []ranking.Question, visit func(int, []float32)) error {
		for i := range questions {
			visit(i, make([]float32, d.Items+1))
		}
		return nil
	}
	for _, rules := range []Rules{rules, {RemoveSeen: true}} {
		testenv.Want(t, metrics.HR(10).Mean(testenv.Must(Evaluate(constant, d, d.Test, rules)).Ranks) == 0, "a constant scorer has no hit")
	}
}

func TestOtherSplitsHoldOutTargetEventsOnly(t *testing.T) {
	log := behaviourLog(t, "view:a buy:a view:d view:b buy:b view:c buy:d buy:a", browser+" view:a view:a")
	d := testenv.Must(Prepare(log, datasets.NewestShare{Valid: 0.25, Test: 0.25}, Limits{Target: "buy"}))
	if got := spellPairs(d); got != "buy:a view:a" || len(d.Valid) != 1 || len(d.Test) != 1 {
		t.Errorf("training has %q, with the cases %v and %v", got, d.Valid, d.Test)
	}

	// A supplied validation part of views goes back to training, and the newest purchase takes its place.
	log.Supplied = make([]datasets.Part, log.Len())
	log.Supplied[5], log.Supplied[6], log.Supplied[7] = datasets.Valid, datasets.Test, datasets.Unused
	d = testenv.Must(Prepare(log, datasets.AsSupplied{}, Limits{Target: "buy"}))
	if got := spellPairs(d); got != "buy:a view:ac" || d.ItemIDs[d.Target(d.Valid[0])] != "b" {
		t.Errorf("as supplied, training has %q, with the validation cases %v", got, d.Valid)
	}
}

func TestTheMultiBehaviourTaskRefusesWhatItCannotDo(t *testing.T) {
	log, many := behaviourLog(t, "view:a buy:a buy:b", browser), "buy:a"
	for i := range mostBehaviours {
		many += fmt.Sprintf(" kind%d:a", i)
	}
	for want, c := range map[string]struct {
		log    *datasets.Log
		limits Limits
	}{
		`no behaviour "like"`:              {log, Limits{Target: "like"}},
		"cannot be hidden":                 {log, Limits{Target: "buy", Without: []string{"buy"}}},
		`3 items with the behaviour "buy"`: {log, Limits{Target: "buy"}},
		"at most 31":                       {behaviourLog(t, many), Limits{Target: "buy"}},
		"a behaviour column":               {testenv.Must(datasets.FromHistories("plain", [][]string{{"a", "b", "c"}}).Load()), Limits{Target: "buy"}},
	} {
		_, err := Prepare(c.log, datasets.LeaveOneOut{}, c.limits)
		testenv.WantError(t, err, want)
	}
}
