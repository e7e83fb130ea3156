package graphs

import (
	"iter"
	"slices"
)

// lists holds one list for each row, end to end.
type lists[T any] struct {
	offsets []int // [rows+1]
	values  []T
}

func (l lists[T]) rows() int { return len(l.offsets) - 1 }

func (l lists[T]) row(r int32) []T { return l.values[l.offsets[r]:l.offsets[r+1]] }

// collect sorts values into their rows, keeping their order within a row. It reads the sequence twice.
func collect[T any](rows int, entries iter.Seq2[int32, T]) lists[T] {
	offsets := make([]int, rows+1)
	for row := range entries {
		offsets[row+1]++
	}
	accumulate(offsets)
	values, next := make([]T, offsets[rows]), slices.Clone(offsets)
	for row, value := range entries {
		values[next[row]] = value
		next[row]++
	}
	return lists[T]{offsets, values}
}

// accumulate turns lengths into running totals.
func accumulate(lengths []int) {
	for i := 1; i < len(lengths); i++ {
		lengths[i] += lengths[i-1]
	}
}

// sortedSets makes each row the sorted, distinct ids that add appends for it.
func sortedSets(rows int, add func(ids []int32, row int32) []int32) lists[int32] {
	sets := lists[int32]{offsets: make([]int, rows+1)}
	var ids []int32
	for row := range int32(rows) {
		ids = add(ids[:0], row)
		slices.Sort(ids)
		sets.values = append(sets.values, slices.Compact(ids)...)
		sets.offsets[row+1] = len(sets.values)
	}
	return sets
}

// countShared is the size of the intersection of two sorted sets. Its cost follows the first.
func countShared(few, many []int32) (shared int32) {
	for _, id := range few {
		at, found := slices.BinarySearch(many, id)
		if many = many[at:]; found {
			shared++
		}
	}
	return shared
}
