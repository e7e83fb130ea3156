package graphs

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// SelectDiverse picks up to n candidates that are relevant and unlike each other, and returns their positions in the
// order picked. It is greedy MAP inference for a determinantal point process (Chen, Zhang and Zhou, 2018): each pick
// maximises theta*r + (1-theta)*ln q, where r is the relevance over the largest one and q is the share of the
// candidate that earlier picks do not span. Ties go to the lower position.
//
// Theta is at least 0, for diversity alone, and below 1. Similarity is the cosine of two candidates' features.
// Fewer than n are picked when the rest add nothing new.
func SelectDiverse(relevance []float64, similarity func(i, j int) float64, n int, theta float64) ([]int, error) {
	if err := checkTheta(theta); err != nil {
		return nil, err
	}
	if n < 0 {
		return nil, fmt.Errorf("the number to pick is %d, want 0 or more", n)
	}
	if similarity == nil {
		return nil, errors.New("the similarity function is nil")
	}
	for i, r := range relevance {
		if !(r >= 0 && r <= math.MaxFloat64) {
			return nil, fmt.Errorf("candidate %d has relevance %v, want a finite one of 0 or more", i, r)
		}
		if own := similarity(i, i); !(own >= 0 && own <= 1+1e-6) {
			return nil, fmt.Errorf("candidate %d has similarity %v to itself, which is not a cosine", i, own)
		}
	}
	return new(greedyDPP).pick(relevance, similarity, n, theta), nil
}

func checkTheta(theta float64) error {
	if !(theta >= 0 && theta < 1) {
		return fmt.Errorf("theta is %v, want at least 0 and below 1", theta)
	}
	return nil
}

// spanned is the residual at or below which a candidate adds nothing to the picks.
const spanned = 1e-9

// greedyDPP is the space that one selection after another reuses.
type greedyDPP struct {
	candidates []dppCandidate
	factor     []float64 // [candidates, n]: rows of the Cholesky factor
	picks      []int
}

type dppCandidate struct {
	reward   float64 // theta times the scaled relevance
	residual float64
	gain     float64 // as of the picks applied; -Inf once picked or spanned
	applied  int     // picks that its row of the factor has; -1 before its first use
}

// pick is lazy. A gain never rises as picks are added, so a candidate whose old gain cannot win needs no update,
// and most similarities are never computed. The result is valid until the next call.
func (d *greedyDPP) pick(relevance []float64, similarity func(i, j int) float64, n int, theta float64) []int {
	d.candidates, d.picks = d.candidates[:0], d.picks[:0]
	if n = min(n, len(relevance)); n == 0 {
		return d.picks
	}
	largest := max(slices.Max(relevance), math.SmallestNonzeroFloat64)
	for _, r := range relevance {
		reward := theta * (r / largest)
		d.candidates = append(d.candidates, dppCandidate{reward: reward, gain: reward, applied: -1})
	}
	d.factor = slices.Grow(d.factor[:0], len(relevance)*n)[:len(relevance)*n]
	for len(d.picks) < n {
		best, bestGain := -1, math.Inf(-1)
		for i := range d.candidates {
			if c := &d.candidates[i]; c.gain > bestGain {
				d.catchUp(i, n, similarity)
				if c.gain = math.Inf(-1); c.residual > spanned {
					c.gain = c.reward + (1-theta)*math.Log(c.residual)
				}
				if c.gain > bestGain {
					best, bestGain = i, c.gain
				}
			}
		}
		if best < 0 {
			break
		}
		d.picks, d.candidates[best].gain = append(d.picks, best), math.Inf(-1)
	}
	return d.picks
}

// catchUp extends a candidate's row of the factor to all picks so far.
func (d *greedyDPP) catchUp(i, n int, similarity func(i, j int) float64) {
	c, row := &d.candidates[i], d.factor[i*n:]
	if c.applied < 0 {
		c.residual, c.applied = min(similarity(i, i), 1), 0
	}
	for ; c.applied < len(d.picks); c.applied++ {
		j := d.picks[c.applied]
		e := similarity(j, i)
		for k, v := range d.factor[j*n:][:c.applied] {
			e -= v * row[k]
		}
		e /= math.Sqrt(d.candidates[j].residual)
		row[c.applied] = e
		c.residual -= e * e
	}
}
