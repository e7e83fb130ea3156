package ranking

import (
	"errors"
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/recnb/recnb/recnb/optimize"
)

// Lanes are session-parallel mini-batches. Each row is a lane in which one history advances from batch to batch;
// when it ends, the next waiting one takes the lane. The model carries its state along with Input.Carry, and zeroes
// it where Input.Starts is true.
type Lanes struct {
	Lanes int
	Steps int // that every lane advances in one batch
	// Shuffle takes the histories in a new random order in each epoch, not in the order of their first event.
	Shuffle bool
	Older   float64 // the chance of drawing an event, relative to one that is 50 events newer
	Window  int     // the most items that a prediction reads
}

// Check implements Batcher.
func (l Lanes) Check() error {
	return errors.Join(optimize.AtLeast("Lanes", l.Lanes, 1), optimize.AtLeast("Steps", l.Steps, 1),
		optimize.AtLeast("Window", l.Window, 1), chance("Older", l.Older))
}

// Together implements Batcher.
func (l Lanes) Together() int { return min(halves(l.Lanes*l.Steps), l.Lanes) }

// Epoch implements Batcher.
func (l Lanes) Epoch(train Histories, random *rand.Rand) (int, iter.Seq[*Batch]) {
	var sessions []window // the inputs: all but the last item
	for user := int32(1); int(user) <= train.Users(); user++ {
		if to := len(train.Of(user)) - 1; to > 0 {
			sessions = append(sessions, window{user, max(0, to-reach(to, l.Older, random)), to})
		}
	}
	if l.Shuffle {
		// Longest first, so that all lanes end together; each lane's own order is shuffled below.
		shuffle(sessions, random)
		slices.SortStableFunc(sessions, func(a, b window) int { return b.size() - a.size() })
	}
	rows := ceilDiv(l.Lanes, l.Together())
	shape := Shape{Rows: rows, Length: l.Steps, Queries: rows * l.Steps, Targets: 1, EverySlot: true}
	size := func(i int) int { return sessions[i].size() }
	queues := assignLanes(len(sessions), size, l.Together()*rows)
	if l.Shuffle {
		for _, queue := range queues {
			shuffle(queue, random)
		}
	}
	return laneBatches(queues, size, shape, func(b *Batch, slot, i, step int) {
		history, place := train.Of(sessions[i].user), sessions[i].from+step
		b.Items[slot] = history[place]
		b.Query(slot, slot, sessions[i].user, place+1, history[place+1])
	})
}

// Ask implements Batcher.
func (l Lanes) Ask(questions []Question) iter.Seq[*Batch] {
	const rows, steps = 64, 8
	shape := Shape{Rows: rows, Length: steps, Queries: rows * steps, EverySlot: true}
	size := func(i int) int { return max(1, min(len(questions[i].History), l.Window)) }
	_, batches := laneBatches(assignLanes(len(questions), size, rows), size, shape, func(b *Batch, slot, i, step int) {
		if items := newest(questions[i].History, l.Window); len(items) > 0 {
			b.Items[slot] = items[step]
		}
		if step == size(i)-1 {
			b.Query(slot, slot, questions[i].User, i)
		}
	})
	return batches
}

// assignLanes gives each session in turn to the lane that is free first, and returns each lane's sessions.
func assignLanes(sessions int, size func(session int) int, lanes int) [][]int {
	queues, ends := make([][]int, lanes), make([]int, lanes)
	for session := range sessions {
		lane := slices.Index(ends, slices.Min(ends))
		queues[lane], ends[lane] = append(queues[lane], session), ends[lane]+size(session)
	}
	return queues
}

// laneBatches calls lay for each step of each session. Lanes beyond a batch's rows go to the batch after it.
func laneBatches(queues [][]int, size func(session int) int, shape Shape, lay func(b *Batch, slot, session, step int)) (int, iter.Seq[*Batch]) {
	longest := 0
	for _, queue := range queues {
		steps := 0
		for _, session := range queue {
			steps += size(session)
		}
		longest = max(longest, steps)
	}
	parts := len(queues) / shape.Rows
	count := parts * ceilDiv(longest, shape.Length)
	return count, func(yield func(*Batch) bool) {
		waiting, steps := slices.Clone(queues), make([]int, len(queues))
		for i := range count {
			b := NewBatch(shape)
			for slot := range b.Items {
				lane := i%parts*shape.Rows + slot/shape.Length
				if len(waiting[lane]) == 0 {
					continue
				}
				session := waiting[lane][0]
				b.Starts[slot], b.Segments[slot] = steps[lane] == 0, int32(session+1)
				lay(b, slot, session, steps[lane])
				if steps[lane]++; steps[lane] == size(session) {
					waiting[lane], steps[lane] = waiting[lane][1:], 0
				}
			}
			if !yield(b) {
				return
			}
		}
	}
}
