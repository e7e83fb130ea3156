package datasets

import (
	"encoding/binary"
	"hash/maphash"
	"iter"
	"strings"
)

// column collects a column of text as codes, numbered by first appearance; "" is code 0.
//
// Finding an id's code is most of the work of reading a large log, and nearly all of that is waiting for memory. A map
// waits three times, for its group, its slot and the key's bytes. The tables here mostly wait once.
type column struct {
	codes []int32
	ids   []string

	slots    []slot  // open addressing; its length is a power of two
	byNumber []int32 // the codes of ids that are small numbers, in a quarter of the room

	coming []*int32 // room for warm
	warmed int32    // keeps warm's reads from being optimised away
}

// idKey is a short id's length and bytes, or longID and a hash.
type idKey [12]byte

const longID = 255

type slot struct {
	key  idKey
	code int32 // 0 for a free slot
}

// idSeed decides where ids lie in a table, and so has no effect on their codes.
var idSeed = maphash.MakeSeed()

// add appends a value and reports whether it is a new one.
func (c *column) add(id string) (isNew bool) {
	if id == "" {
		c.codes = push(c.codes, 0)
		return false
	}
	number, small := smallNumber(id)
	if small && number < len(c.byNumber) && c.byNumber[number] != 0 {
		c.codes = push(c.codes, c.byNumber[number])
		return false
	}
	s := c.slotOf(id)
	if isNew = s.code == 0; isNew {
		c.ids = append(c.ids, strings.Clone(id)) // or it would keep its whole line alive
		s.code = int32(len(c.ids))
	}
	if small && number < 4*len(c.codes) { // which keeps byNumber in proportion to the column
		c.byNumber = padded(c.byNumber, max(len(c.byNumber), number+1), 0)
		c.byNumber[number] = s.code
	}
	c.codes = push(c.codes, s.code)
	return isNew
}

// warm brings into the cache what add will read for these ids. Reads in a tight loop wait side by side, where add's wait in turn.
func (c *column) warm(ids iter.Seq[string]) {
	if len(c.slots) < 1<<15 { // it is in the cache already
		return
	}
	c.coming = c.coming[:0]
	for id := range ids {
		if number, small := smallNumber(id); small && number < len(c.byNumber) {
			c.coming = append(c.coming, &c.byNumber[number])
		} else {
			c.coming = append(c.coming, &c.slots[maphash.String(idSeed, id)&uint64(len(c.slots)-1)].code)
		}
	}
	for _, code := range c.coming {
		c.warmed += *code
	}
}

func (c *column) has(id string) bool { return c.slotOf(id).code != 0 }

// slotOf returns the id's slot, or the free one that it would take.
func (c *column) slotOf(id string) *slot {
	if 3*len(c.ids) >= 2*len(c.slots) {
		c.slots = make([]slot, max(2*len(c.slots), 16))
		for i, known := range c.ids {
			c.slotOf(known).code = int32(i + 1)
		}
	}
	hash, key := maphash.String(idSeed, id), idKey{byte(len(id))}
	if len(id) < len(key) {
		copy(key[1:], id)
	} else {
		key[0] = longID
		binary.LittleEndian.PutUint64(key[1:], hash)
	}
	for ; ; hash++ {
		s := &c.slots[hash&uint64(len(c.slots)-1)]
		if s.code == 0 {
			s.key = key
			return s
		}
		if s.key == key && (key[0] != longID || c.ids[s.code-1] == id) {
			return s
		}
	}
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
	c.slots, c.byNumber, c.coming = nil, nil, nil
	v, _ := compact(c.ids, c.codes)
	return v, c.codes
}

// push is append for a column of numbers. append grows a long slice by a quarter, and so copies each value five times.
func push[T int32 | int64 | float32](values []T, value T) []T {
	if len(values) == cap(values) {
		values = append(make([]T, 0, 2*len(values)+8), values...)
	}
	return append(values, value)
}
