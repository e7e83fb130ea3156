package nextitem

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/testenv"
	"github.com/recnb/recnb/recnb/metrics"
	"github.com/recnb/recnb/recnb/ranking"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func prepared(histories [][]string, limits Limits) *Data {
	data, err := Prepare(testenv.Must(datasets.FromHistories("toy", histories).Load()), datasets.LeaveOneOut{}, limits)
	return testenv.Must(data, err)
}

// randomData has histories without repeats.
func randomData(users, items, length int) *Data {
	random, histories := rand.New(rand.NewPCG(1, 2)), make([][]string, users)
	for user := range histories {
		for len(histories[user]) < length {
			if item := strconv.Itoa(random.IntN(items)); !slices.Contains(histories[user], item) {
				histories[user] = append(histories[user], item)
			}
		}
	}
	return prepared(histories, Limits{})
}

func scoring(data *Data, score func(item int) float32) Scorer {
	return func(questions []ranking.Question, visit func(int, []float32)) error {
		scores := make([]float32, data.Items+1)
		for i := range questions {
			for item := range scores {
				scores[item] = score(item)
			}
			visit(i, scores)
		}
		return nil
	}
}

func TestTiesCountAgainstTheTarget(t *testing.T) {
	data := randomData(200, 100, 5)
	for rules, want := range map[Rules]int32{{}: 100, {RemoveSeen: true}: 96, {Negatives: 20}: 21} {
		ranked := testenv.Must(Evaluate(scoring(data, func(int) float32 { return 3 }), data, data.Test, rules))
		if slices.Min(ranked.Ranks) != want || slices.Max(ranked.Ranks) != want {
			t.Errorf("%+v: a constant scorer ranks from %d to %d, want %d", rules, slices.Min(ranked.Ranks), slices.Max(ranked.Ranks), want)
		}
	}
}

func TestANonFiniteScoreIsAnError(t *testing.T) {
	data := randomData(20, 30, 5)
	for _, bad := range []float64{math.NaN(), math.Inf(1)} {
		one := scoring(data, func(item int) float32 { return map[int]float32{7: float32(bad)}[item] })
		_, err := Evaluate(one, data, data.Test, Rules{})
		testenv.WantError(t, err, "score of", "user")
		_, err = validate(scoring(data, func(int) float32 { return float32(bad) }), data, data.Valid, 10)
		testenv.WantError(t, err, "score of")
	}
}

func TestARandomScorerHitsByChance(t *testing.T) {
	data := randomData(500, 300, 6) // one chunk, so that one goroutine draws the scores
	random, rate := rand.New(rand.NewPCG(5, 6)), 0.0
	for range 20 {
		ranked := testenv.Must(Evaluate(scoring(data, func(int) float32 { return random.Float32() }), data, data.Test, Rules{Negatives: 100}))
		rate += metrics.HR(10).Mean(ranked.Ranks) / 20
	}
	if math.Abs(rate-10.0/101) > 0.01 {
		t.Errorf("HR@10 is %.3f, want about 10/101", rate)
	}
}

func TestRanksAndTopAgreeWithSorting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scores := rapid.SliceOfN(rapid.Map(rapid.IntRange(-20, 20), func(i int) float32 { return float32(i) }), 2, 700).Draw(t, "scores")
		target, limit := rapid.Int32Range(1, int32(len(scores)-1)).Draw(t, "target"), rapid.IntRange(1, 700).Draw(t, "limit")
		RemoveSeen(scores, nil, true)
		order := appendItems(nil, len(scores)-1)
		slices.SortStableFunc(order, func(a, b int32) int { return int(scores[b] - scores[a]) })
		if got := Top(scores, limit); !slices.Equal(got, order[:min(limit, len(order))]) {
			t.Fatalf("top %d is %v", limit, got)
		}
		want := int32(len(slices.DeleteFunc(order, func(item int32) bool { return scores[item] < scores[target] })))
		if int(want) > limit {
			want = metrics.Miss
		}
		if got := rankAmongAll(scores, target, limit); got != want {
			t.Fatalf("the rank is %d, want %d", got, want)
		}
	})
}

func TestSampledNegativesAreDistinctUnseenAndFixed(t *testing.T) {
	data := randomData(60, 40, 12)
	rapid.Check(t, func(t *rapid.T) {
		rules := Rules{Negatives: rapid.IntRange(1, 100).Draw(t, "count"), Popular: rapid.Bool().Draw(t, "popular")}
		c := rapid.SampledFrom(data.Test).Draw(t, "case")
		negatives := SampledNegatives(data, rules)(c)
		if again := SampledNegatives(data, rules)(c); !slices.Equal(negatives, again) {
			t.Fatalf("%v, and then %v", negatives, again)
		}
		all := slices.Concat(negatives, data.Seen(c), []int32{0, data.Target(c)})
		slices.Sort(all)
		if len(negatives) != min(rules.Negatives, 40-12) || len(slices.Compact(all)) != len(negatives)+13 {
			t.Fatalf("the negatives are %v", negatives)
		}
	})
}

func TestHiddenEventsStayRemovedAsSeen(t *testing.T) {
	data := prepared([][]string{{"a", "b", "c", "d", "e"}, {"e", "d", "f", "a", "b"}}, Limits{Newest: 1})
	if got := data.Question(data.Test[0]).History; len(got) != 1 || data.ItemIDs[got[0]] != "d" || len(data.Train.Events) != 2 {
		t.Errorf("a model reads %v and trains on %v", got, data.Train.Events)
	}
	byAlphabet := scoring(data, func(item int) float32 { return -float32(item) })
	if ranks := testenv.Must(Evaluate(byAlphabet, data, data.Test, Rules{RemoveSeen: true})).Ranks; ranks[0] != 1 {
		t.Errorf("e is ranked %d, although all that beats it was seen", ranks[0])
	}
}

func TestEvaluationHoldsNoMatrixOfUsersByItems(t *testing.T) {
	data := randomData(8000, 8000, 6)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	testenv.Must(Evaluate(scoring(data, func(item int) float32 { return -float32(item) }), data, data.Test, Rules{RemoveSeen: true}))
	runtime.ReadMemStats(&after)
	if used, bits := after.TotalAlloc-before.TotalAlloc, uint64(data.Users*data.Items/8); used > bits {
		t.Errorf("evaluation allocated %d bytes; even one bit for each pair is only %d", used, bits)
	}
}

func TestAnEpochHoldsNoCopyOfEachWindow(t *testing.T) {
	train := randomData(500, 1000, 100).Train
	for _, batcher := range []ranking.Batcher{
		ranking.Windows{Length: 200, Slots: 400, Older: 1}, ranking.Sliding{Length: 200, Targets: 1, Examples: 2, Edges: true, Older: 1},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, batches := batcher.Epoch(train, rand.New(rand.NewPCG(1, 2)))
		first(batches)
		runtime.ReadMemStats(&after)
		if perEvent := int(after.TotalAlloc-before.TotalAlloc) / len(train.Events); perEvent > 64 {
			t.Errorf("%T takes %d bytes for each event", batcher, perEvent)
		}
	}
}
