package recnb

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/recnb/recnb/recnb/metrics"
)

// alpha is the chance that a study gives any verdict when no arm differs from the base.
const alpha = 0.05

// StudyResult is a finished study.
type StudyResult struct {
	Title    string
	Protocol Protocol
	Metric   metrics.Metric
	Seeds    int
	Arms     []Arm // the base first

	// Popularity is the test metric of each item's click rate alone, on the click task.
	Popularity float64

	grid []gridAxis
}

// Arm is one row of a study.
type Arm struct {
	Name string
	Err  error     // why it failed; then no other field is set
	Runs []*Result // by seed

	Mean, Spread float64 // of the test metric over seeds; Spread is the standard deviation
	Valid        float64 // the mean on validation data: choose by this, not by Mean
	Parameters   int
	Seconds      float64 // the mean of a run, while others ran beside it
	Tuning       string  // what Tuned changed

	// Difference is the arm less the base, paired by seed and case. Verdict is corrected for the number of arms.
	// Both are empty for the base, and where the base has failed.
	Difference metrics.Estimate
	Verdict    metrics.Verdict
	// Detectable is about the smallest true difference that the study would have found 4 times in 5.
	Detectable float64
	// SameAs names an earlier arm that answers every case exactly alike, so that this variant changes nothing.
	SameAs string

	cases [][]float64 // the metric's value for each test case: [seed][case]
}

func (p studyPlan) judge(arms []*openArm) *StudyResult {
	r := &StudyResult{Title: p.title, Protocol: arms[0].task.protocol(), Metric: p.metric, Seeds: p.seeds, grid: p.grid}
	for _, a := range arms {
		r.Arms = append(r.Arms, r.summarise(a))
	}
	if p.ranked {
		slices.SortStableFunc(r.Arms, r.byValidation)
	}
	if r.Arms[0].Err != nil {
		return r
	}
	var compared []*Arm
	var differences []metrics.Estimate
	for i := 1; i < len(r.Arms); i++ {
		if a := &r.Arms[i]; a.Err == nil {
			a.Difference = metrics.Paired(r.Arms[0].cases, a.cases, a.Runs[0].TestUsers)
			gain := a.Difference
			gain.Mean *= r.Metric.Sign()
			compared, differences = append(compared, a), append(differences, gain)
		}
	}
	for i, verdict := range metrics.Verdicts(differences, alpha) {
		compared[i].Verdict, compared[i].Detectable = verdict, differences[i].Detectable(alpha/float64(len(differences)))
	}
	return r
}

// summarise fills in what an arm shows without a comparison. r.Arms holds the arms before it.
func (r *StudyResult) summarise(open *openArm) Arm {
	if open.err != nil {
		return Arm{Name: open.name, Err: open.err}
	}
	a, seeds := Arm{Name: open.name, Tuning: open.tuning}, float64(r.Seeds)
	var tests []float64
	for _, t := range open.trials {
		if t.err != nil {
			return Arm{Name: open.name, Err: fmt.Errorf("seed %d: %w", t.seed, t.err)}
		}
		cases, testErr := r.Metric.PerCase(t.result.test)
		valid, validErr := r.Metric.Of(t.result.valid)
		if err := cmp.Or(testErr, validErr); err != nil {
			return Arm{Name: open.name, Err: err}
		}
		a.Runs, a.cases, tests = append(a.Runs, t.result), append(a.cases, cases), append(tests, stat.Mean(cases, nil))
		a.Valid += valid / seeds
		a.Seconds += t.result.Seconds / seeds
	}
	r.Popularity = a.Runs[0].Popularity[r.Metric.String()]
	a.Mean, a.Parameters = stat.Mean(tests, nil), a.Runs[0].Parameters
	if r.Seeds > 1 {
		a.Spread = stat.StdDev(tests, nil)
	}
	alike := func(x, y *Result) bool {
		return slices.Equal(x.TestRanks, y.TestRanks) && slices.Equal(x.ValidRanks, y.ValidRanks) && slices.Equal(x.TestLogits, y.TestLogits)
	}
	if twin := slices.IndexFunc(r.Arms, func(earlier Arm) bool { return slices.EqualFunc(earlier.Runs, a.Runs, alike) }); twin >= 0 {
		a.SameAs = r.Arms[twin].Name
	}
	return a
}

// lacksPopularity reports whether a click study's figures must add popularity, which none of its arms is.
func (r *StudyResult) lacksPopularity() bool {
	finished := r.finished()
	return r.Protocol.Click && len(finished) > 0 && !slices.ContainsFunc(finished, func(a Arm) bool { return a.Runs[0].isPopularity() })
}

// finished lists the arms that did not fail.
func (r *StudyResult) finished() []Arm {
	return slices.DeleteFunc(slices.Clone(r.Arms), func(a Arm) bool { return a.Err != nil })
}
