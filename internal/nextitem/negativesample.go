package nextitem

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/sampleuv"
)

// SampledNegatives returns the function that draws a case's negatives: distinct items that are neither the target
// nor in the history, or all of those if too few are left. They depend on the case alone, so they are the same for
// every model, seed and batch size. Supplied ones are taken as they are, but for the target.
func SampledNegatives(data *Data, rules Rules) func(Case) []int32 {
	if rules.Supplied {
		return func(c Case) []int32 {
			return slices.DeleteFunc(slices.Clone(data.Supplied[c.User]), func(item int32) bool { return item == data.Target(c) })
		}
	}
	power := 0.0
	if rules.Popular {
		power = 1
	}
	chances, size := newWeighted(data.Counts, power), min(rules.Negatives, data.Items)
	return func(c Case) []int32 {
		random := rand.New(rand.NewPCG(uint64(c.User), uint64(c.Place)))
		taken := map[int32]bool{data.Target(c): true}
		for _, item := range data.Taken(c, rules) {
			taken[item] = true
		}
		negatives := make([]int32, 0, size)
		for try := 0; try < 8*size && len(negatives) < size; try++ {
			if item := chances.at(random.Float64()); !taken[item] {
				taken[item], negatives = true, append(negatives, item)
			}
		}
		if len(negatives) == size {
			return negatives
		}
		// Rejection stalls when most of the chance is taken, so the rest comes from a list of what is left.
		left := slices.DeleteFunc(appendItems(nil, data.Items), func(item int32) bool { return taken[item] })
		return append(negatives, drawDistinct(left, size-len(negatives), chances, random)...)
	}
}

func drawDistinct(items []int32, count int, chances weighted, random *rand.Rand) []int32 {
	if len(items) <= count {
		return items
	}
	weights := make([]float64, len(items))
	for i, item := range items {
		weights[i] = chances.chance(item)
	}
	urn, drawn := sampleuv.NewWeighted(weights, random), make([]int32, count)
	for i := range drawn {
		index, _ := urn.Take() // every item has a chance above 0, so the urn cannot run out
		drawn[i] = items[index]
	}
	return drawn
}
