package ranking

import (
	"iter"
	"math/rand/v2"
)

// Batcher cuts histories into batches. All batches of one call have one shape, because each shape is a compilation.
type Batcher interface {
	// Check names a setting that is out of range.
	Check() error
	// Epoch returns the number of batches in one pass over the training data, and the batches.
	Epoch(train Histories, random *rand.Rand) (int, iter.Seq[*Batch])
	// Ask lays out questions for prediction, with one query for each.
	Ask(questions []Question) iter.Seq[*Batch]
	// Together is the number of consecutive batches that make one step, and so may run on different cores.
	Together() int
}

// Shape is the size of a batch.
type Shape struct {
	Rows, Length int
	Queries      int
	Targets      int  // for each query; 0 in prediction
	EverySlot    bool // query q is slot q, so picking queries costs nothing
}

// Batch is the host's side of an Input, with the targets.
type Batch struct {
	Shape
	Items, Ages, Segments []int32 // [Rows, Length]
	Starts                []bool  // [Rows, Length]
	Users, Slots          []int32 // [Queries]
	Next                  []int32 // [Queries, Targets]: the items to predict, or 0
	// Places [Queries] is, in training, the index of the first target in the user's history, and in prediction the
	// index of the question. It is -1 for a query that is padding.
	Places []int32
}

// NewBatch returns a batch of padding.
func NewBatch(shape Shape) *Batch {
	slots := shape.Rows * shape.Length
	b := &Batch{
		Shape: shape,
		Items: make([]int32, slots), Ages: make([]int32, slots), Segments: make([]int32, slots), Starts: make([]bool, slots),
		Users: make([]int32, shape.Queries), Slots: make([]int32, shape.Queries), Places: make([]int32, shape.Queries),
		Next: make([]int32, shape.Queries*shape.Targets),
	}
	for q := range b.Places {
		b.Places[q] = -1
	}
	return b
}

// Lay writes a history into a row, from the given slot of the batch on. An empty history takes one slot, with item 0.
func (b *Batch) Lay(slot int, items []int32) {
	segment := int32(slot%b.Length + 1)
	b.Starts[slot], b.Segments[slot] = true, segment
	for i, item := range items {
		b.Items[slot+i], b.Ages[slot+i], b.Segments[slot+i] = item, int32(len(items)-i), segment
	}
}

// Query makes query q read the slot and predict the targets.
func (b *Batch) Query(q, slot int, user int32, place int, targets ...int32) {
	b.Slots[q], b.Users[q], b.Places[q] = int32(slot), user, int32(place)
	copy(b.TargetsOf(q), targets)
}

// TargetsOf is a view of query q's targets.
func (b *Batch) TargetsOf(q int) []int32 { return b.Next[q*b.Targets : (q+1)*b.Targets] }

// halves is the number of batches for a step of so many slots. XLA gains little from a second core on steps this
// small, and two halves side by side gain more. It must not follow the machine, or results would.
func halves(slots int) int {
	if slots < 1024 {
		return 1
	}
	return 2
}

// newest is the last count items.
func newest(history []int32, count int) []int32 { return history[max(0, len(history)-count):] }

// ceilDiv is a / b, rounded up.
func ceilDiv(a, b int) int { return (a + b - 1) / b }

func shuffle[T any](values []T, random *rand.Rand) {
	random.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
}
