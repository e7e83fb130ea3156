package graphs

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sort"
)

// overlapIndex finds the sets that have elements in common with a given one, within a budget. A set meets the others
// through the lists of its elements' holders. Of a list longer than window, it reads only the part around itself, so
// sets that are likely to be alike should have nearby rows.
type overlapIndex struct {
	sets, holders lists[int32]
	window        int
	exact         bool      // no list is longer than window
	inverseLength []float64 // by set: 1 over the root of its size, or 0
	// The 64 longest lists that are cut only propose sets. What two sets share of them is counted from a bit each.
	isHub   []bool   // by element
	hubBits []uint64 // by set
	seed    uint64
}

// fewestEntries gives small data the budget of this many entries, since an exact search of it is quick anyway.
const fewestEntries = 320_000

// newOverlapIndex takes the widest window that reads, over all sets, at most effort holders for each entry.
func newOverlapIndex(sets lists[int32], elements, effort int, seed uint64) *overlapIndex {
	x := &overlapIndex{
		sets: sets, seed: seed, isHub: make([]bool, elements),
		hubBits: make([]uint64, sets.rows()), inverseLength: make([]float64, sets.rows()),
	}
	x.holders = collect(elements, func(yield func(int32, int32) bool) {
		for set := range int32(sets.rows()) {
			for _, element := range sets.row(set) {
				if !yield(element, set) {
					return
				}
			}
		}
	})
	for set := range int32(sets.rows()) {
		if size := len(sets.row(set)); size > 0 {
			x.inverseLength[set] = 1 / math.Sqrt(float64(size))
		}
	}
	holderCount := func(element int32) int { return len(x.holders.row(element)) }
	budget := min(effort, sets.rows()) * max(len(sets.values), fewestEntries)
	x.window = sort.Search(sets.rows(), func(narrower int) bool {
		reads := 0
		for element := range int32(elements) {
			reads += holderCount(element) * min(holderCount(element), narrower+1)
		}
		return reads > budget
	})
	var cut []int32
	for element := range int32(elements) {
		if holderCount(element) > x.window {
			cut = append(cut, element)
		}
	}
	x.exact = len(cut) == 0
	slices.SortStableFunc(cut, func(a, b int32) int { return cmp.Compare(holderCount(b), holderCount(a)) })
	for bit, element := range cut[:min(len(cut), 64)] {
		x.isHub[element] = true
		for _, set := range x.holders.row(element) {
			x.hubBits[set] |= 1 << bit
		}
	}
	return x
}

// overlapSearch serves one goroutine.
type overlapSearch struct {
	*overlapIndex
	tally []int32 // by set: 0 if not met, else 1 plus twice the elements counted; all zero between uses
	met   []int32
	best  top
}

func (x *overlapIndex) newSearch() *overlapSearch {
	return &overlapSearch{overlapIndex: x, tally: make([]int32, x.sets.rows()), met: make([]int32, x.sets.rows()+1)}
}

// scoring scores another set as weight times the cosine of the two, plus a bonus.
type scoring struct {
	weight float64
	bonus  func(other int32) float64
	// The sets from firstPeer up to endPeers have peerBonus, and no other has more than ceiling. Most sets can
	// therefore be dismissed without asking for their bonus.
	firstPeer, endPeers int32
	peerBonus, ceiling  float64
}

// byCosine scores without a bonus.
var byCosine = scoring{weight: 1, bonus: func(int32) float64 { return 0 }}

// nearest returns the k other sets of highest positive score, among those met and the extra ones.
// The result is valid until the next call; read it with otherSet.
func (s *overlapSearch) nearest(set int32, k int, extra []int32, by scoring) []ranked {
	met, partial := s.meet(set, extra)
	s.best.reset(k)
	tally, inverseLength, hubBits := s.tally, s.inverseLength, s.hubBits
	scale, hubs := by.weight*inverseLength[set], hubBits[set]
	for _, other := range met {
		shared := int(tally[other]>>1) + bits.OnesCount64(hubs&hubBits[other])
		tally[other] = 0
		overlap := scale * float64(shared) * inverseLength[other]
		if uint32(other-by.firstPeer) < uint32(by.endPeers-by.firstPeer) { // one test for both ends
			s.consider(set, other, overlap+by.peerBonus)
		} else if float32(overlap+by.ceiling) >= s.best.floor.score {
			s.consider(set, other, overlap+by.bonus(other))
		}
	}
	nearest := s.best.sorted()
	if partial { // count again, in full
		for i, r := range nearest {
			other := otherSet(r)
			shared := countShared(s.sets.row(set), s.sets.row(other))
			nearest[i].score = float32(scale*float64(shared)*inverseLength[other] + by.bonus(other))
		}
		sortRange(nearest, 0, k)
	}
	return nearest
}

// consider breaks ties by a hash of the pair, since ties by id would make hubs of the first rows.
func (s *overlapSearch) consider(set, other int32, score float64) {
	if float32(score) >= s.best.floor.score && score > 0 && other != set {
		s.best.add(ranked{float32(score), [3]int32{int32(mix(s.seed, pairKey(set, other)) >> 33), other}})
	}
}

func otherSet(r ranked) int32 { return r.key[1] }

// meet fills the tally and lists the sets in it. The counts are partial if a list that is not a hub's was cut.
func (s *overlapSearch) meet(set int32, extra []int32) (met []int32, partial bool) {
	count := s.note(extra, 0, 0)
	for _, element := range s.sets.row(set) {
		holders, step := s.holders.row(element), int32(2)
		if len(holders) > s.window {
			at, _ := slices.BinarySearch(holders, set)
			holders = holders[min(max(at-s.window/2, 0), len(holders)-s.window):][:s.window]
			if s.isHub[element] {
				step = 0
			} else {
				partial = true
			}
		}
		count = s.note(holders, step, count)
	}
	return s.met[:count], partial
}

// note adds step to the tally of some sets, and returns the new number of sets met. Whether a set is new cannot be
// predicted, so it is always written down and then kept or not, which needs no branch.
func (s *overlapSearch) note(sets []int32, step int32, count int) int {
	tally, met := s.tally, s.met
	for _, other := range sets {
		before := tally[other]
		met[count] = other
		count += int(^before & 1)
		tally[other] = (before + step) | 1
	}
	return count
}
