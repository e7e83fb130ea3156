package ranking

import (
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"

	"github.com/recnb/recnb/recnb/optimize"
)

// Windows trains a causal model at every position: each slot predicts the item after it. Long histories are cut into
// windows and short ones share a row, so no event is lost and almost no slot is padding.
type Windows struct {
	Length int // slots in a row, and the most items that a prediction reads
	Slots  int // in one step
	// Older is the chance of drawing a window, relative to the next newer one of its user. With 1 every event is a
	// target in every epoch; with 0 only each user's newest window is used.
	Older float64
}

// longestWindow bounds attention, whose memory grows with the square of the window.
const longestWindow = 4096

// Check implements Batcher.
func (w Windows) Check() error {
	if w.Length > longestWindow {
		return fmt.Errorf("the setting Window is %d; it must be %d or less", w.Length, longestWindow)
	}
	return errors.Join(optimize.AtLeast("Window", w.Length, 1), optimize.AtLeast("Batch", w.Slots, 1), chance("Older", w.Older))
}

func chance(setting string, value float64) error {
	if !(value >= 0 && value <= 1) {
		return fmt.Errorf("the setting %s is %v; it must be from 0 to 1", setting, value)
	}
	return nil
}

// Together implements Batcher.
func (w Windows) Together() int { return halves(w.Slots) }

func (w Windows) rows() int { return ceilDiv(w.Slots, w.Length*w.Together()) }

// Epoch implements Batcher.
func (w Windows) Epoch(train Histories, random *rand.Rand) (int, iter.Seq[*Batch]) {
	windows, rows := cutWindows(train, w.Length, func(int) int { return 1 }, w.Older, random)
	shape := Shape{Rows: w.rows(), Length: w.Length, Queries: w.rows() * w.Length, Targets: 1, EverySlot: true}
	return ceilDiv(len(rows), shape.Rows), packedBatches(rows, shape, func(b *Batch, i, slot, _ int) (int, int) {
		cut, history := windows[i], train.Of(windows[i].user)
		b.Lay(slot, history[cut.from:cut.to])
		for j := range cut.size() {
			b.Query(slot+j, slot+j, cut.user, cut.from+j+1, history[cut.from+j+1])
		}
		return cut.size(), cut.size()
	})
}

// Ask implements Batcher.
func (w Windows) Ask(questions []Question) iter.Seq[*Batch] {
	return askPacked(questions, w.Length, func(history []int32) []int32 { return newest(history, w.Length) })
}
