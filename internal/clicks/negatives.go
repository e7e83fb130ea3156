package clicks

import (
	"hash/fnv"
	"math/rand/v2"
	"slices"
)

// redraws bounds the search for a negative. For a user who has clicked nearly every item, a click then goes without.
const redraws = 64

// popularItem draws an item in proportion to its training clicks.
func (d *Data) popularItem(random *rand.Rand) int32 {
	return d.Clicked.Events[random.IntN(len(d.Clicked.Events))]
}

// negative draws an item that the user has not clicked in training and that is not among others, or returns 0.
func (d *Data) negative(user int32, random *rand.Rand, others ...[]int32) int32 {
	for try := 0; try < redraws && len(d.Clicked.Events) > 0; try++ {
		item := 1 + random.Int32N(int32(d.Items))
		if d.Popular {
			item = d.popularItem(random)
		}
		_, clicked := slices.BinarySearch(d.Clicked.Of(user), item)
		if !clicked && !slices.ContainsFunc(others, func(list []int32) bool { return slices.Contains(list, item) }) {
			return item
		}
	}
	return 0
}

// heldOutNegatives returns the function that draws distinct negatives for one user's held-out events. They depend on the
// case alone, so they are the same for every model and seed. Validation's ignore the test events, which could otherwise
// change the weights that are kept.
func (p *preparation) heldOutNegatives(from, to int) func(event int32, count int) []int32 {
	var clicked [3][]int32 // by part; Train's are in p.Clicked
	for event := from; event < to; event++ {
		clicked[p.parts[event]] = append(clicked[p.parts[event]], p.Item[event])
	}
	name := fnv.New64a()
	_, _ = name.Write([]byte(p.UserIDs[p.User[from]])) // a hash never fails
	return func(event int32, count int) (drawn []int32) {
		random, heldOut := rand.New(rand.NewPCG(name.Sum64(), uint64(int(event)-from))), clicked[1:p.parts[event]+1]
		for range count {
			if item := p.negative(p.User[event], random, append(slices.Clip(heldOut), drawn)...); item > 0 {
				drawn = append(drawn, item)
			}
		}
		return drawn
	}
}
