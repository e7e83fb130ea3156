package datasets

import (
	"bytes"
	"cmp"
	"encoding/gob"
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

// GobEncode lets a vocabulary be saved with encoding/gob.
func (v Vocabulary) GobEncode() ([]byte, error) {
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(v.ids)
	return data.Bytes(), err
}

// GobDecode reads what GobEncode wrote.
func (v *Vocabulary) GobDecode(data []byte) error {
	return gob.NewDecoder(bytes.NewReader(data)).Decode(&v.ids)
}

func naturalOrder(a, b string) int {
	if len(a) != len(b) {
		return cmp.Compare(len(a), len(b))
	}
	return strings.Compare(a, b)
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
	slices.SortFunc(old[1:], func(a, b int32) int { return naturalOrder(ids[a-1], ids[b-1]) })
	for _, code := range old[1:] {
		v.ids = append(v.ids, ids[code-1])
		renumbered[code] = int32(len(v.ids))
	}
	for i, code := range codes {
		codes[i] = renumbered[code]
	}
	return v, old
}

// column collects a column of text as codes, numbered by first appearance; "" is code 0.
type column struct {
	codes []int32
	ids   []string
	known map[string]int32
	// byNumber holds the codes of ids that are small numbers, as it is several times faster to look in than known.
	byNumber []int32
}

// add appends a value and reports whether it is a new one.
func (c *column) add(id string) (isNew bool) {
	number, small := smallNumber(id)
	if small && number < len(c.byNumber) && c.byNumber[number] != 0 {
		c.codes = append(c.codes, c.byNumber[number])
		return false
	}
	code, found := c.known[id]
	if isNew = !found && id != ""; isNew {
		if c.known == nil {
			c.known = map[string]int32{}
		}
		id = strings.Clone(id) // or it would keep its whole line alive
		c.ids = append(c.ids, id)
		code = int32(len(c.ids))
		c.known[id] = code
	}
	if small && number < 4*len(c.codes) { // which keeps byNumber in proportion to the column
		c.byNumber = padded(c.byNumber, max(len(c.byNumber), number+1), 0)
		c.byNumber[number] = code
	}
	c.codes = append(c.codes, code)
	return isNew
}

// smallNumber reads up to eight digits without a zero in front, so that no two ids give one number.
func smallNumber(id string) (number int, ok bool) {
	if id == "" || len(id) > 8 || id[0] == '0' && id != "0" {
		return 0, false
	}
	for i := range len(id) {
		digit := id[i] - '0'
		if digit > 9 {
			return 0, false
		}
		number = 10*number + int(digit)
	}
	return number, true
}

func (c *column) has(id string) bool { return c.known[id] != 0 }

// id returns the text of a code.
func (c *column) id(code int32) string { return Vocabulary{c.ids}.ID(code) }

// extend appends the values of another column, or so many empty ones if that has none. A column without rows stays so.
func (c *column) extend(other column, rows int) {
	if c.codes == nil {
		return
	}
	for _, code := range padded(other.codes, rows, 0) {
		c.add(other.id(code))
	}
}

// finish returns the column's vocabulary and its codes in that vocabulary. Nothing may be added after it.
func (c *column) finish() (Vocabulary, []int32) {
	c.known, c.byNumber = nil, nil
	v, _ := compact(c.ids, c.codes)
	return v, c.codes
}
