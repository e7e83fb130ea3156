package datasets

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
)

// Vocabulary maps raw ids, kept exactly as typed, to dense indices 1..Len().
// Index 0 stands for padding or for no value. Ids are in natural order: shorter
// first, so "2" precedes "10", whatever the order of the rows that they came from.
type Vocabulary struct {
	ids []string // index i is ids[i-1]
}

// Len is the number of real ids.
func (v Vocabulary) Len() int { return len(v.ids) }

// ID returns the raw id at an index, and "" for index 0.
func (v Vocabulary) ID(index int32) string {
	if index == 0 {
		return ""
	}
	return v.ids[index-1]
}

// Index returns the index of a raw id, or 0 and false for an unknown one.
func (v Vocabulary) Index(id string) (int32, bool) {
	at, found := slices.BinarySearchFunc(v.ids, id, naturalOrder)
	if !found {
		return 0, false
	}
	return int32(at + 1), true
}

// IDs returns a new slice of the raw ids by index; element 0 is "".
func (v Vocabulary) IDs() []string { return append([]string{""}, v.ids...) }

// GobEncode lets a vocabulary be saved with encoding/gob: the count, and then each id after its length.
func (v Vocabulary) GobEncode() ([]byte, error) {
	data := binary.AppendUvarint(nil, uint64(len(v.ids)))
	for _, id := range v.ids {
		data = append(binary.AppendUvarint(data, uint64(len(id))), id...)
	}
	return data, nil
}

var errDamagedIDs = errors.New("a list of ids is damaged")

// GobDecode reads what GobEncode wrote. The ids share one string, which is several times faster than making each.
func (v *Vocabulary) GobDecode(data []byte) error {
	count, at := binary.Uvarint(data)
	if at <= 0 || count > uint64(len(data)) {
		return errDamagedIDs
	}
	text := string(data)
	v.ids = slices.Grow([]string(nil), int(count))
	for range count {
		length, size := binary.Uvarint(data[at:])
		if at += size; size <= 0 || length > uint64(len(data)-at) {
			return errDamagedIDs
		}
		v.ids = append(v.ids, text[at:at+int(length)])
		at += int(length)
	}
	return nil
}

func naturalOrder(a, b string) int {
	if len(a) != len(b) {
		return cmp.Compare(len(a), len(b))
	}
	return strings.Compare(a, b)
}

// sortNaturally sorts codes by their ids. It keeps each id's length and first bytes beside its code, so that few comparisons
// wait for memory.
func sortNaturally(codes []int32, ids []string) {
	type keyed struct {
		start        uint64
		length, code int32
	}
	keys := make([]keyed, len(codes))
	for i, code := range codes {
		var start [8]byte
		copy(start[:], ids[code-1])
		keys[i] = keyed{binary.BigEndian.Uint64(start[:]), int32(len(ids[code-1])), code}
	}
	slices.SortFunc(keys, func(a, b keyed) int {
		if order := cmp.Or(cmp.Compare(a.length, b.length), cmp.Compare(a.start, b.start)); order != 0 {
			return order
		}
		return naturalOrder(ids[a.code-1], ids[b.code-1])
	})
	for i, key := range keys {
		codes[i] = key.code
	}
}

// compact renumbers codes in place over the ids that they use, in natural order.
// It returns the new vocabulary and, for each new index, the old one.
func compact(ids []string, codes []int32) (v Vocabulary, old []int32) {
	renumbered := make([]int32, len(ids)+1)
	old = []int32{0}
	for _, code := range codes {
		if code != 0 {
			renumbered[code] = 1
		}
	}
	// In this order, ids that come from a Vocabulary are sorted already.
	for code, used := range renumbered {
		if used != 0 {
			old = append(old, int32(code))
		}
	}
	sortNaturally(old[1:], ids)
	v.ids = slices.Grow(v.ids, len(old)-1)
	for _, code := range old[1:] {
		v.ids = append(v.ids, ids[code-1])
		renumbered[code] = int32(len(v.ids))
	}
	for i, code := range codes {
		codes[i] = renumbered[code]
	}
	return v, old
}
