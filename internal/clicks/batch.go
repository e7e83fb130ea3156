package clicks

import (
	"math/rand/v2"
	"slices"

	"github.com/recnb/recnb/recnb/click"
)

// Shape is B, L and C.
type Shape struct{ Rows, Length, Candidates int }

// row is the examples from up to to of a list. They share a history, and when each of its clicks happened.
type row struct{ from, to int32 }

// runs groups neighbouring examples that look alike to a model which reads so many clicks.
func (d *Data) runs(examples []Example, length int) (runs []row) {
	var now, before []int32
	for i, e := range examples {
		if i > 0 && e.Event == examples[i-1].Event {
			runs[len(runs)-1].to++
			continue
		}
		history := newest(d.History(e.Event), length)
		n := len(history)
		now = append(append(now[:0], make([]int32, 3*n)...), d.User[e.Event], d.Before[e.Event])
		d.timing(e.Event, history, now[:n], now[n:2*n], now[2*n:3*n])
		if !slices.Equal(now, before) {
			runs = append(runs, row{int32(i), int32(i)})
		}
		runs[len(runs)-1].to++
		now, before = before, now
	}
	return runs
}

// mostCandidates is the widest row.
const mostCandidates = 16

// candidateSlots is about how many slots of a history cost as much as a candidate. A longer history counts as no dearer, since
// attention spends on it for each candidate.
const candidateSlots = 10

// bestWidth is the C that makes an epoch cheapest, with histories of a length. Wider rows share more work and hold more padding.
func bestWidth(runs []row, length int) int {
	var costs [mostCandidates]int
	for _, run := range runs {
		for i := range costs {
			costs[i] += (int(run.to-run.from) + i) / (i + 1) * ((i+1)*candidateSlots + min(length, candidateSlots))
		}
	}
	return 1 + slices.Index(costs[:], slices.Min(costs[:]))
}

// cut splits runs into rows of at most width examples.
func cut(runs []row, width int) (rows []row) {
	for _, run := range runs {
		for from := run.from; from < run.to; from += int32(width) {
			rows = append(rows, row{from, min(from+int32(width), run.to)})
		}
	}
	return rows
}

// Batch is rows of examples.
type Batch struct {
	Shape
	// Each slot's click, as an event, and its timing: [B, L].
	Slots, Gaps, Sessions, Logged []int32
	Present                       []bool
	// Each candidate's event, item, label and index among the examples: [B, C].
	Requests, Items, Places []int32
	Labels                  []float32
	Real                    []bool

	data    *Data
	random  *rand.Rand
	decoys  []int32
	columns map[columnKey][]int32
	groups  map[groupsKey][]int32
}

// batch lays out rows. random draws the negatives that the examples leave open; it may be nil if there is none.
func (d *Data) batch(shape Shape, examples []Example, rows []row, random *rand.Rand) *Batch {
	slots, candidates := shape.Rows*shape.Length, shape.Rows*shape.Candidates
	b := &Batch{Shape: shape, data: d, columns: map[columnKey][]int32{}, groups: map[groupsKey][]int32{},
		Slots: make([]int32, slots), Gaps: make([]int32, slots), Sessions: make([]int32, slots), Logged: make([]int32, slots),
		Present: make([]bool, slots), Requests: make([]int32, candidates), Items: make([]int32, candidates),
		Places: make([]int32, candidates), Labels: make([]float32, candidates), Real: make([]bool, candidates)}
	if random != nil { // a stream of its own, because another goroutine draws the decoys
		b.random = rand.New(rand.NewPCG(random.Uint64(), random.Uint64()))
	}
	for r, row := range rows {
		request := examples[row.from].Event
		history := newest(d.History(request), shape.Length)
		from, to := (r+1)*shape.Length-len(history), (r+1)*shape.Length
		copy(b.Slots[from:], history)
		d.timing(request, history, b.Gaps[from:to], b.Sessions[from:to], b.Logged[from:to])
		for slot := from; slot < to; slot++ {
			b.Present[slot] = true
		}
		for place, at := row.from, r*shape.Candidates; place < row.to; place, at = place+1, at+1 {
			e := examples[place]
			if e.Item == 0 {
				e.Item = d.negative(d.User[e.Event], b.random)
			}
			if e.Item > 0 {
				b.Requests[at], b.Items[at], b.Places[at], b.Real[at] = e.Event, e.Item, place, true
			}
			if e.Clicked {
				b.Labels[at] = 1
			}
		}
	}
	return b
}

// side says whose ids a column holds.
type side int

const (
	ofHistory side = iota
	ofCandidates
	ofDecoys
)

type columnKey struct {
	field int
	side  side
}

// column returns a field's ids. A model asks for few of the columns, and for each several times.
func (b *Batch) column(key columnKey) []int32 {
	if ids, ok := b.columns[key]; ok {
		return ids
	}
	field, events := &b.data.Fields[key.field], b.Slots
	if key.side == ofCandidates {
		events = b.Requests
	}
	owners := events
	switch {
	case field.Of == click.OfUser:
		owners = lookUp(b.data.User, events)
	case field.Of == click.OfEvent:
	case key.side == ofCandidates:
		owners = b.Items
	case key.side == ofDecoys:
		owners = b.Decoys()
	default:
		owners = lookUp(b.data.Item, events)
	}
	b.columns[key] = lookUp(field.Codes, owners)
	return b.columns[key]
}

func lookUp[T any](values []T, indices []int32) []T {
	found := make([]T, len(indices))
	for i, index := range indices {
		found[i] = values[index]
	}
	return found
}

// Decoys returns, for each slot that is present, a popular item other than the slot's own: [B, L].
func (b *Batch) Decoys() []int32 {
	if b.decoys != nil {
		return b.decoys
	}
	b.decoys = make([]int32, len(b.Slots))
	for slot, event := range b.Slots {
		for try := 0; try < redraws && b.random != nil && b.Present[slot] && b.decoys[slot] == 0; try++ {
			if item := b.data.popularItem(b.random); item != b.data.Item[event] {
				b.decoys[slot] = item
			}
		}
	}
	return b.decoys
}
