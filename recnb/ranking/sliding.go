package ranking

import (
	"errors"
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/recnb/recnb/recnb/optimize"
)

// Sliding gives each example a row of its own: Length items, padded on the left, and the Targets items after them.
// Query q is row q.
type Sliding struct {
	Length, Targets int
	Examples        int // in one step
	// Edges also makes the examples at both ends of a history, which lack some inputs or targets. Without it a history
	// of n items gives n - Length - Targets + 1 examples, or a single padded one if it is shorter.
	Edges bool
	Older float64 // the chance of drawing an example, relative to one that is 50 events newer
}

// Check implements Batcher.
func (s Sliding) Check() error {
	return errors.Join(optimize.AtLeast("Window", s.Length, 1), optimize.AtLeast("Targets", s.Targets, 1),
		optimize.AtLeast("Batch", s.Examples, 1), chance("Older", s.Older))
}

// Together implements Batcher.
func (s Sliding) Together() int { return halves(s.Examples) }

// Epoch implements Batcher.
func (s Sliding) Epoch(train Histories, random *rand.Rand) (int, iter.Seq[*Batch]) {
	type example struct{ user, place int32 } // place is that of the first target
	var examples []example
	for user := int32(1); int(user) <= train.Users(); user++ {
		size := len(train.Of(user))
		first, last := 1, size-1
		if !s.Edges {
			last = min(max(size-s.Targets, 1), last)
			first = max(min(s.Length, last), 1)
		}
		for place := max(first, last+1-reach(size, s.Older, random)); place <= last; place++ {
			examples = append(examples, example{user, int32(place)})
		}
	}
	shuffle(examples, random)
	rows := ceilDiv(s.Examples, s.Together())
	return ceilDiv(len(examples), rows), func(yield func(*Batch) bool) {
		for group := range slices.Chunk(examples, rows) {
			b := NewBatch(Shape{Rows: rows, Length: s.Length, Queries: rows, Targets: s.Targets})
			for row, e := range group {
				history := train.Of(e.user)
				b.Query(row, s.lay(b, row, history[:e.place]), e.user, int(e.place), history[e.place:]...)
			}
			if !yield(b) {
				return
			}
		}
	}
}

// Ask implements Batcher.
func (s Sliding) Ask(questions []Question) iter.Seq[*Batch] {
	const rows = 256
	return func(yield func(*Batch) bool) {
		for from := 0; from < len(questions); from += rows {
			b := NewBatch(Shape{Rows: rows, Length: s.Length, Queries: rows})
			for row, question := range questions[from:min(from+rows, len(questions))] {
				b.Query(row, s.lay(b, row, question.History), question.User, from+row)
			}
			if !yield(b) {
				return
			}
		}
	}
}

// lay puts the newest items at the end of a row, and returns its last slot.
func (s Sliding) lay(b *Batch, row int, history []int32) int {
	items, end := newest(history, s.Length), (row+1)*s.Length
	b.Lay(end-max(len(items), 1), items)
	return end - 1
}

// reach draws how many of a history's newest events an epoch uses: 50, and each further 50 with chance older.
func reach(size int, older float64, random *rand.Rand) int {
	const stretch = 50
	events := stretch
	for events < size && random.Float64() < older {
		events += stretch
	}
	return events
}
