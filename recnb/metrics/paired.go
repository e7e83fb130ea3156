package metrics

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Estimate is a mean over seeds and users, with the uncertainty that each of the two adds.
type Estimate struct {
	Mean float64
	// SeedVariance is the variance of Mean if the same cases were run with other seeds.
	// UserVariance is what drawing other users would add.
	SeedVariance, UserVariance float64
	Seeds, Users               int
}

// Estimated returns the mean of values[seed][case]. users gives each case's user: the cases of one user are not
// independent, so they count as one cluster. A user's cases must be adjacent.
//
// Seeds and users are crossed random effects, and the variances come from the mean squares of that two-way table.
func Estimated(values [][]float64, users []int32) Estimate {
	seeds, cases := len(values), float64(len(users))
	seedMeans := make([]float64, seeds)
	for s, row := range values {
		seedMeans[s] = floats.Sum(row) / cases
	}
	e := Estimate{Mean: stat.Mean(seedMeans, nil), Seeds: seeds}
	var between, within float64 // sums of squares of the users' totals, each less its seed's mean
	totals := make([]float64, seeds)
	for from, to := 0, 0; from < len(users); from = to {
		for to < len(users) && users[to] == users[from] {
			to++
		}
		for s, row := range values {
			totals[s] = floats.Sum(row[from:to]) - float64(to-from)*seedMeans[s]
		}
		mean := stat.Mean(totals, nil)
		if between += mean * mean; seeds > 1 {
			within += stat.Variance(totals, nil)
		}
		e.Users++
	}
	if seeds > 1 {
		e.SeedVariance = stat.Variance(seedMeans, nil) / float64(seeds)
	}
	if e.Users > 1 {
		// The noise of single runs is in SeedVariance already, so it comes out here.
		e.UserVariance = max(0, between-within/float64(seeds)) / (cases * cases) * float64(e.Users) / float64(e.Users-1)
	}
	return e
}

// Paired estimates arm minus base, where both are [seed][case] over the same seeds and cases.
func Paired(base, arm [][]float64, users []int32) Estimate {
	differences := make([][]float64, len(base))
	for s := range base {
		differences[s] = floats.SubTo(make([]float64, len(users)), arm[s], base[s])
	}
	return Estimated(differences, users)
}

// Margin is half the width of the interval that misses the truth with chance alpha at most; 0.05 gives the 95%
// interval. It is infinite with one seed or one user.
//
// Each variance gets the t quantile of its own degrees of freedom (Banerjee's interval). Pooling them by
// Satterthwaite's rule is narrower, but with a few seeds it gives too many false verdicts.
func (e Estimate) Margin(alpha float64) float64 {
	if e.Seeds < 2 || e.Users < 2 {
		return math.Inf(1)
	}
	t := func(count int) float64 {
		return distuv.StudentsT{Sigma: 1, Nu: float64(count - 1)}.Quantile(1 - alpha/2)
	}
	return math.Hypot(t(e.Seeds)*math.Sqrt(e.SeedVariance), t(e.Users)*math.Sqrt(e.UserVariance))
}

// Detectable is about the smallest true difference that a test at level alpha would find in 4 studies out of 5.
func (e Estimate) Detectable(alpha float64) float64 {
	return e.Margin(alpha) + distuv.UnitNormal.Quantile(0.8)*math.Sqrt(e.SeedVariance+e.UserVariance)
}

// Verdict is what a study can say of one arm against its base.
type Verdict string

// The verdicts.
const (
	Better    Verdict = "better"
	Worse     Verdict = "worse"
	Unclear   Verdict = "no clear difference"
	NoVerdict Verdict = "no verdict from one seed"
)

// Verdicts judges several differences from one base. If none is real, the chance of any Better or Worse is at most
// alpha (Holm's method).
func Verdicts(differences []Estimate, alpha float64) []Verdict {
	verdicts := make([]Verdict, len(differences))
	for i, d := range differences {
		if verdicts[i] = Unclear; d.Seeds < 2 {
			verdicts[i] = NoVerdict
		}
	}
	// Each verdict leaves one comparison fewer to correct for, which may settle another.
	for open := len(differences); open > 0; open-- {
		settled := -1
		for i, d := range differences {
			if verdicts[i] == Unclear && math.Abs(d.Mean) > d.Margin(alpha/float64(open)) {
				settled = i
			}
		}
		if settled < 0 {
			break
		}
		if verdicts[settled] = Better; differences[settled].Mean < 0 {
			verdicts[settled] = Worse
		}
	}
	return verdicts
}
