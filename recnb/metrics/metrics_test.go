package metrics_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/recnb/recnb/recnb/metrics"
)

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) < 1e-9) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func ExampleAtCutoffs() {
	values := metrics.AtCutoffs([]int32{1, 3, 11, metrics.Miss}, 10)
	fmt.Printf("%.3f %.3f %.3f\n", values["hr@10"], values["ndcg@10"], values["mrr@10"])
	// Output: 0.500 0.375 0.333
}

func TestAUC(t *testing.T) {
	labels := []bool{true, false, true, false}
	for want, scores := range map[float64][]float64{0.5: {7, 7, 7, 7}, 1: {2, 1, 3, 0}, 0.875: {1, 1, 2, 0}} {
		got, err := metrics.AUC(scores, labels)
		if err != nil {
			t.Fatal(err)
		}
		near(t, fmt.Sprint("AUC of ", scores), got, want)
	}
	if _, err := metrics.AUC([]float64{1, math.NaN(), 0, 0}, labels); err == nil {
		t.Error("a NaN score gave no error")
	}
	if _, err := metrics.AUC([]float64{1, 2}, []bool{true, true}); err == nil || !strings.Contains(err.Error(), "negatives") {
		t.Errorf("labels of one class gave %v", err)
	}
}

func TestDescribeLists(t *testing.T) {
	// Two lists, {a, b} and {a, c}, over four items with 4, 2, 1 and 1 events.
	got := metrics.DescribeLists(2, []int32{2, 1, 1, 0}, []int32{4, 2, 1, 1})
	near(t, "coverage", got.Coverage, 0.75)
	near(t, "novelty", got.Novelty, (1+1+2+3)/4.0)
	near(t, "diversity", got.Diversity, 0.5)
}

// noise is how an arm's score departs from the truth: by seed, by user, and by single case.
type noise struct{ seed, user, single float64 }

// simulate returns [seed][case] for an arm whose true mean is mean.
func (n noise) simulate(random *rand.Rand, mean float64, seeds int, users []int32) [][]float64 {
	byUser := make([]float64, users[len(users)-1]+1)
	for user := range byUser {
		byUser[user] = n.user * random.NormFloat64()
	}
	values := make([][]float64, seeds)
	for s := range values {
		bySeed := n.seed * random.NormFloat64()
		for _, user := range users {
			values[s] = append(values[s], mean+bySeed+byUser[user]+n.single*random.NormFloat64())
		}
	}
	return values
}

// studies returns the share of simulated studies of a base and three arms that gave any verdict, and the share that
// found the first arm better. That arm truly gains `planted`.
func (n noise) studies(count, seeds, casesPerUser int, planted float64) (anyVerdict, found float64) {
	random := rand.New(rand.NewPCG(uint64(seeds), uint64(casesPerUser)))
	users := make([]int32, 120)
	for i := range users {
		users[i] = int32(i / casesPerUser)
	}
	for range count {
		base := n.simulate(random, 0, seeds, users)
		var differences []metrics.Estimate
		for _, gain := range []float64{planted, 0, 0} {
			differences = append(differences, metrics.Paired(base, n.simulate(random, gain, seeds, users), users))
		}
		verdicts := metrics.Verdicts(differences, 0.05)
		if slices.Contains(verdicts, metrics.Better) || slices.Contains(verdicts, metrics.Worse) {
			anyVerdict++
		}
		if verdicts[0] == metrics.Better {
			found++
		}
	}
	return anyVerdict / float64(count), found / float64(count)
}

var simulations = flag.Int("simulations", 1000, "simulated studies for each kind of noise and design")

func TestNoTrueDifferenceRarelyGetsAVerdict(t *testing.T) {
	// Where seeds dominate, the true rate is just under 5%, so a single estimate of it may land above.
	limit := 0.05 + 3*math.Sqrt(0.05*0.95/float64(*simulations))
	var rates []float64
	for _, n := range []noise{{0, 0, 0.2}, {0.02, 0, 0.2}, {0.1, 0, 0.2}, {0, 0.2, 0.05}, {0.02, 0.2, 0.2}} {
		for _, design := range [][2]int{{2, 1}, {3, 1}, {5, 1}, {5, 6}} {
			rate, _ := n.studies(*simulations, design[0], design[1], 0)
			t.Logf("noise %+v, %d seeds, %d cases a user: %.2f%%", n, design[0], design[1], 100*rate)
			if rates = append(rates, rate); rate > limit {
				t.Errorf("that is above %.2f%%", 100*limit)
			}
		}
	}
	if mean := stat.Mean(rates, nil); mean > 0.05 {
		t.Errorf("%.2f%% of all studies got a verdict", 100*mean)
	}
}

func TestADetectableDifferenceIsFound(t *testing.T) {
	n, users := noise{0.01, 0.1, 0.2}, 120.0
	truth := metrics.Estimate{Seeds: 5, Users: 120,
		SeedVariance: 2 * (n.seed*n.seed + n.single*n.single/users) / 5, UserVariance: 2 * n.user * n.user / users}
	planted := truth.Detectable(0.05 / 3)
	_, found := n.studies(1000, 5, 1, planted)
	t.Logf("a difference of %.3f was found in %.1f%% of studies", planted, 100*found)
	if found < 0.75 || found > 0.9 {
		t.Errorf("a difference of %.3f was found in %.1f%% of studies, want about 80%%", planted, 100*found)
	}
}

func TestOneSeedGivesNoVerdict(t *testing.T) {
	d := metrics.Paired([][]float64{{0, 0, 0}}, [][]float64{{1, 1, 1}}, []int32{1, 2, 3})
	if got := metrics.Verdicts([]metrics.Estimate{d}, 0.05); got[0] != metrics.NoVerdict || d.Mean != 1 {
		t.Errorf("got %v with a mean of %v", got, d.Mean)
	}
}

func TestMarginWithoutUserNoiseIsThePairedTInterval(t *testing.T) {
	e := metrics.Estimated([][]float64{{1, 1}, {2, 2}, {3, 3}}, []int32{1, 2})
	near(t, "margin", e.Margin(0.05), 4.302652729749464/math.Sqrt(3))
}
