package metrics

import "math"

// Miss is the rank of a target that the model cannot recommend at all.
const Miss = math.MaxInt32

// HR is the hit rate at k: 1 for a target in the top k. With one target it equals recall.
func HR(k int) Metric { return Metric{"hr", k} }

// NDCG is the normalised discounted cumulative gain at k: 1 / log2(rank + 1).
func NDCG(k int) Metric { return Metric{"ndcg", k} }

// MRR is the mean reciprocal rank at k: 1 / rank.
func MRR(k int) Metric { return Metric{"mrr", k} }

// Gain is a ranking metric for one target, from 0 to 1. Rank 1 is best.
func (m Metric) Gain(rank int32) float64 {
	switch {
	case int(rank) > m.K || rank == Miss:
		return 0
	case m.family == "hr":
		return 1
	case m.family == "mrr":
		return 1 / float64(rank)
	default:
		return 1 / math.Log2(float64(rank)+1)
	}
}

// Mean is a ranking metric over many targets.
func (m Metric) Mean(ranks []int32) float64 {
	sum := 0.0
	for _, rank := range ranks {
		sum += m.Gain(rank)
	}
	return sum / float64(len(ranks))
}

// AtCutoffs returns HR, NDCG and MRR at each k.
func AtCutoffs(ranks []int32, cutoffs ...int) Values {
	values := Values{}
	for _, k := range cutoffs {
		for _, m := range []Metric{HR(k), NDCG(k), MRR(k)} {
			values[m.String()] = m.Mean(ranks)
		}
	}
	return values
}
