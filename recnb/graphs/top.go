package graphs

import (
	"math"
	"math/bits"
)

// ranked is something with a score, which is not negative. Of equal scores, the lower key comes first.
type ranked struct {
	score float32
	key   [3]int32 // not negative
}

// head and tail are the halves of a 128-bit number that is lower for what comes first.
func (r ranked) head() uint64 { return uint64(^math.Float32bits(r.score))<<32 | uint64(r.key[0]) }

func (r ranked) tail() uint64 { return uint64(r.key[1])<<32 | uint64(r.key[2]) }

// precedes is 1 if r comes before other, and 0 if not. As a number it can steer a loop without a branch.
func (r ranked) precedes(other ranked) int {
	_, borrow := bits.Sub64(r.tail(), other.tail(), 0)
	_, borrow = bits.Sub64(r.head(), other.head(), borrow)
	return int(borrow)
}

// notAfter reports whether r is last or comes before it.
func (r ranked) notAfter(last ranked) bool { return last.precedes(r) == 0 }

// top keeps the first k of the distinct things that it is given.
type top struct {
	k     int
	floor ranked // what comes after it cannot be among the first k
	kept  []ranked
}

func (t *top) reset(k int) {
	*t = top{k, ranked{0, [3]int32{math.MaxInt32, math.MaxInt32, math.MaxInt32}}, t.kept[:0]}
}

func (t *top) add(r ranked) {
	if !r.notAfter(t.floor) {
		return
	}
	if t.kept = append(t.kept, r); len(t.kept)/2 >= t.k {
		sortRange(t.kept, t.k-1, t.k)
		t.kept, t.floor = t.kept[:t.k], t.kept[t.k-1]
	}
}

// sorted returns the first k in order. The slice is valid until the next reset.
func (t *top) sorted() []ranked {
	sortRange(t.kept, 0, t.k)
	return t.kept[:min(len(t.kept), t.k)]
}

// sortRange puts in place what a full sort would put from one position up to another, with all that is earlier before
// it. It is quicksort without the parts that are not needed, and without the mispredicted branches that made
// slices.SortFunc a third of the cost of a triangle index.
func sortRange(all []ranked, from, to int) {
	for len(all) > 1 && from < len(all) && to > 0 {
		last := len(all) - 1
		drawn, _ := bits.Mul64(mix(0, all[0].head()^all[last].tail()), uint64(len(all)))
		pivot := all[drawn]
		all[drawn] = all[last]
		split := 0
		for i, r := range all[:last] {
			all[i], all[split] = all[split], r
			split += r.precedes(pivot)
		}
		all[last], all[split] = all[split], pivot
		sortRange(all[:split], from, to)
		all, from, to = all[split+1:], from-split-1, to-split-1
	}
}
