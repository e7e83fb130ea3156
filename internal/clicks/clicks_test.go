package clicks

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/testenv"
	"github.com/recnb/recnb/recnb/click"
)

func TestMain(m *testing.M) {
	testenv.Must(0, flag.Set("rapid.seed", "1"))
	testenv.Main(m)
}

func logOf(t *testing.T, header string, rows int, row func(i int) string) *datasets.Log {
	t.Helper()
	lines, path := []string{header}, filepath.Join(t.TempDir(), "log.csv")
	for i := range rows {
		lines = append(lines, row(i))
	}
	testenv.Must(0, os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600))
	return testenv.Must(datasets.File(path).Load())
}

func smallShop(seed uint64) *datasets.Log {
	return testenv.Must(datasets.Shop(func(s *datasets.ShopSettings) { s.Shoppers, s.Visits, s.Items, s.Seed = 30, 12, 200, seed }).Load())
}

func field(d *Data, name string) Field {
	return d.Fields[slices.IndexFunc(d.Fields, func(f Field) bool { return f.Name == name })]
}

func TestBatchesHoldEachExampleOnceWithTheClicksStrictlyBeforeIt(t *testing.T) {
	logs := []*datasets.Log{smallShop(1), logOf(t, "user,item,time,label", 600, func(i int) string { // pages of three share a time
		return fmt.Sprintf("%d,%d,%d,%d", i/60, i*7%141, 1700000000+i/3*700, i*i%7/4)
	})}
	rapid.Check(t, func(t *rapid.T) {
		log := logs[rapid.IntRange(0, 1).Draw(t, "log")]
		options := Options{Negatives: rapid.IntRange(0, 3).Draw(t, "negatives"), Popular: rapid.Bool().Draw(t, "popular")}
		shape := Shape{rapid.IntRange(1, 9).Draw(t, "B"), rapid.IntRange(1, 12).Draw(t, "L"), rapid.IntRange(1, 5).Draw(t, "C")}
		d, random := testenv.Must(Prepare(log, datasets.NewestShare{}, options)), rand.New(rand.NewPCG(1, 2))
		for _, examples := range [][]Example{d.Train, d.Valid, d.Test} {
			met := 0
			for rows := range slices.Chunk(cut(d.runs(examples, shape.Length), shape.Candidates), shape.Rows) {
				b := d.batch(shape, examples, rows, random)
				for at, real := range b.Real {
					if real {
						checkCandidate(t, log, b, at, examples[met])
						met++
					}
				}
			}
			if met != len(examples) {
				t.Fatalf("%d of %d examples were batched", met, len(examples))
			}
		}
	})
}

func checkCandidate(t *rapid.T, log *datasets.Log, b *Batch, at int, e Example) {
	d, request := b.data, int(b.data.Row[e.Event])
	var want, got [][2]int32 // the log's row, and the gap
	for row := range request {
		if log.User[row] == log.User[request] && log.Positive(row) && log.Time[row] < log.Time[request] {
			want = append(want, [2]int32{int32(row), gapBucket(log.Time[request] - log.Time[row])})
		}
	}
	for slot := at / b.Candidates * b.Length; slot < (at/b.Candidates+1)*b.Length; slot++ {
		if b.Present[slot] {
			got = append(got, [2]int32{d.Row[b.Slots[slot]], b.Gaps[slot]})
			if decoy := b.Decoys()[slot]; decoy < 1 || decoy == d.Item[b.Slots[slot]] {
				t.Fatalf("the decoy %d is no other item", decoy)
			}
			category := min(1, len(d.Fields)-1)
			if f := d.Fields[category]; f.Of == click.OfItem && b.column(columnKey{category, ofDecoys})[slot] != f.Codes[b.Decoys()[slot]] {
				t.Fatal("a decoy lacks its own item's field")
			}
		}
	}
	if want = want[max(0, len(want)-b.Length):]; !slices.Equal(got, want) || b.Requests[at] != e.Event || (b.Labels[at] == 1) != e.Clicked {
		t.Fatalf("example %+v has the history %v, want %v", e, got, want)
	}
	if _, known := slices.BinarySearch(d.Clicked.Of(d.User[e.Event]), b.Items[at]); known && e.Item != d.Item[e.Event] {
		t.Fatalf("the sampled negative %d is one of the user's clicks", b.Items[at])
	}
}

func TestSessionsEndAtPausesOfOverHalfAnHour(t *testing.T) {
	sessionsOf := func(shift int64, seconds ...int64) (gaps, sessions []int32) {
		d, history := &Data{Schema: Schema{Timed: true}}, make([]int32, len(seconds)-1)
		for i, second := range seconds {
			if d.Time = append(d.Time, (shift+second)*1000); i < len(history) {
				history[i] = int32(i)
			}
		}
		gaps, sessions = slices.Clone(history), slices.Clone(history)
		d.timing(int32(len(history)), history, gaps, sessions, slices.Clone(history))
		return gaps, sessions
	}
	gaps, sessions := sessionsOf(0, 0, 1800, 3601, 4801, 6001, 7201, 7201)
	testenv.Want(t, slices.Equal(sessions, []int32{2, 2, 1, 1, 1, 1}), fmt.Sprint("1800 s stays, 1801 s splits, and only neighbours count: ", sessions))
	testenv.Want(t, slices.Equal(gaps, []int32{12, 12, 11, 11, 10, 0}), fmt.Sprint("gaps are log2(1 + seconds): ", gaps))
	shifted, _ := sessionsOf(123_456_789, 0, 1800, 3601, 4801, 6001, 7201, 7201)
	testenv.Want(t, slices.Equal(shifted, gaps), "shifting all times changes nothing")
	gaps, sessions = sessionsOf(0, 0, 1<<40)
	testenv.Want(t, gaps[0] == click.GapBuckets-1 && sessions[0] == 2, "a huge gap is clamped, and leaves the request's session empty")
	defer func() { testenv.Want(t, recover() != nil, "a click after the request is refused") }()
	sessionsOf(0, 5, 4)
}

// impressions has a column of each kind: of the item, of the user, a number, and one that only clicks fill in.
func impressions(t *testing.T) *datasets.Log {
	return logOf(t, "user,item,time,label,genre,city,price,dwell,device", 600, func(i int) string {
		item, dwell := i*7%23, ""
		if i%4 == 0 {
			dwell = fmt.Sprint(i % 9)
		}
		return fmt.Sprintf("%d,%d,%d,%t,g%d,c%d,%d.5,%s,d%d", i/60, item, 1700000000+i*100, i%4 == 0, item%3, i/120, i*31%97, dwell, i%7%2)
	})
}

func TestColumnsFindTheirOwnersAndOnlySafeOnesReachTheCandidate(t *testing.T) {
	log := impressions(t)
	d := testenv.Must(Prepare(log, datasets.NewestShare{}, Options{Ahead: []string{"Device"}}))
	for _, want := range []Field{{Name: "genre", Of: click.OfItem, Ahead: true, Values: 3}, {Name: "city", Of: click.OfUser, Ahead: true, Values: 5},
		{Name: "price", Of: click.OfEvent, Values: buckets}, {Name: "dwell", Of: click.OfEvent, Values: 9},
		{Name: "device", Of: click.OfEvent, Ahead: true, Values: 2}, {Name: "hour", Of: click.OfEvent, Ahead: true, Values: 24}} {
		if got := field(d, want.Name); got.Of != want.Of || got.Ahead != want.Ahead || got.Values != want.Values {
			t.Errorf("%s is of the %s, ahead %t, with %d values", got.Name, got.Of, got.Ahead, got.Values)
		}
	}
	for words, options := range map[string]Options{
		"only after a click": {Ahead: []string{"dwell"}}, `no field "colour"`: {Kept: []string{"colour"}},
		"not a number": {Numbers: []string{"genre"}}, "no ratings": {Rated: true}, "too many": {Negatives: 5000},
	} {
		_, err := Prepare(log, datasets.NewestShare{}, options)
		testenv.WantError(t, err, words)
	}
	_, err := Prepare(smallShop(1), datasets.NewestShare{}, Options{Ahead: []string{"behaviour"}})
	testenv.WantError(t, err, "only after a click")
}

func TestAThresholdLabelsRatingsAndKeepsLowOnesOutOfHistories(t *testing.T) {
	log := logOf(t, "user,item,rating", 100, func(i int) string { return fmt.Sprintf("%d,%d,%d", i/20, i%20, 1+(i+i/20)%5) })
	d := testenv.Must(Prepare(log, datasets.NewestShare{}, Options{Rated: true, Threshold: 4}))
	examples := slices.Concat(d.Train, d.Valid, d.Test)
	testenv.Want(t, len(examples) == 100 && !field(d, "rating").Ahead, "each rating is an example, and no candidate has its rating")
	for _, e := range examples {
		low := func(event int32) bool { return log.Rating[d.Row[event]] < 4 }
		testenv.Want(t, e.Clicked != low(e.Event) && !slices.ContainsFunc(d.History(e.Event), low), "ratings of 4 and up are the clicks")
	}
}

func TestAFieldOfSeveralValuesGetsAnIdForEachSet(t *testing.T) {
	log := smallShop(1)
	d := testenv.Must(Prepare(log, datasets.NewestShare{}, Options{}))
	tags := field(d, "tags")
	for item := 1; item <= d.Items; item++ {
		index, _ := log.Items.Index(d.ItemIDs[item])
		if want := len(log.ItemValues("tags", index)); want > 1 && len(tags.Sets.Of(tags.Codes[item])) != want {
			t.Errorf("item %s has %d tags, and the set %v", d.ItemIDs[item], want, tags.Sets.Of(tags.Codes[item]))
		}
	}
	testenv.Want(t, len(tags.Sets.Rows) > 0, "some item has several tags")
}

func TestSampledPairsHoldOnlyItemsThatTrainingSaw(t *testing.T) {
	log := smallShop(1)
	for negatives := range 2 {
		d := testenv.Must(Prepare(log, datasets.NewestShare{}, Options{Negatives: negatives}))
		cold := slices.ContainsFunc(slices.Concat(d.Valid, d.Test), func(e Example) bool { return d.Known(e.Item) == 0 })
		testenv.Want(t, cold == (negatives == 0) && testenv.Must(Summarise(d)).ColdEvents > 0, "new items stay only among logged impressions, and are counted")
	}
}
