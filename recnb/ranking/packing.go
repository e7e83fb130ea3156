package ranking

import (
	"iter"
	"math/rand/v2"
	"slices"
)

// askSlots is the size of a batch in prediction: large enough to hide a call's overhead, small enough for the cache.
const askSlots = 2048

// pack puts pieces into rows of a fixed length, each into the fullest row that has room, which leaves almost no
// padding. It returns the indices of each row's pieces.
func pack(pieces, length int, size func(piece int) int) [][]int {
	var rows [][]int
	withRoom := make([][]int, length+1) // rows by their free slots
	for piece := range pieces {
		room := size(piece)
		for room < length && len(withRoom[room]) == 0 {
			room++
		}
		row := len(rows)
		if open := withRoom[room]; len(open) > 0 {
			row, withRoom[room] = open[len(open)-1], open[:len(open)-1]
		} else {
			rows = append(rows, nil)
		}
		rows[row] = append(rows[row], piece)
		room -= size(piece)
		withRoom[room] = append(withRoom[room], row)
	}
	return rows
}

// packedBatches fills batches with packed rows. lay writes a piece from a slot on, where the batch has used so many
// queries, and returns the slots and queries that it took.
func packedBatches(rows [][]int, shape Shape, lay func(b *Batch, piece, slot, query int) (int, int)) iter.Seq[*Batch] {
	return func(yield func(*Batch) bool) {
		for group := range slices.Chunk(rows, shape.Rows) {
			b, query := NewBatch(shape), 0
			for r, row := range group {
				slot := r * shape.Length
				for _, piece := range row {
					slots, queries := lay(b, piece, slot, query)
					slot, query = slot+slots, query+queries
				}
			}
			if !yield(b) {
				return
			}
		}
	}
}

// askPacked packs what read takes from each history, and puts the query on its last slot.
func askPacked(questions []Question, length int, read func(history []int32) []int32) iter.Seq[*Batch] {
	inputs := make([][]int32, len(questions))
	for i, question := range questions {
		inputs[i] = read(question.History)
	}
	size := func(i int) int { return max(1, len(inputs[i])) }
	shape := Shape{Rows: ceilDiv(askSlots, length), Length: length}
	shape.Queries = shape.Rows * length
	return packedBatches(pack(len(questions), length, size), shape, func(b *Batch, i, slot, query int) (int, int) {
		b.Lay(slot, inputs[i])
		b.Query(query, slot+size(i)-1, questions[i].User, i)
		return size(i), 1
	})
}

// window is items from to to of a user's history.
type window struct {
	user     int32
	from, to int
}

func (w window) size() int { return w.to - w.from }

// cutWindows cuts each history, less its last spare(size) items, into windows from the newest item back. The window k
// places back is drawn with chance older^k. It returns them shuffled, and their packing into shuffled rows.
func cutWindows(train Histories, length int, spare func(size int) int, older float64, random *rand.Rand) ([]window, [][]int) {
	var windows []window
	for user := int32(1); int(user) <= train.Users(); user++ {
		size, chance := len(train.Of(user)), 1.0
		for to := size - spare(size); to > 0; to -= length {
			if random.Float64() < chance {
				windows = append(windows, window{user, max(0, to-length), to})
			}
			chance *= older
		}
	}
	shuffle(windows, random)
	rows := pack(len(windows), length, func(i int) int { return windows[i].size() })
	shuffle(rows, random)
	return windows, rows
}
