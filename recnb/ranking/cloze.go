package ranking

import (
	"errors"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/recnb/recnb/recnb/optimize"
)

// Hidden is the id of a slot whose item the model has to fill in: the mask token.
const Hidden = -1

// Cloze hides some items of each window and trains a model to fill them in from both sides. To predict, it appends
// one hidden slot to the history. Windows are cut and packed as by Windows, and masks are drawn anew in each epoch.
type Cloze struct {
	Windows
	Mask float64 // the share of a window that is hidden; always at least one item
	// Last is the chance that a window's last item is hidden as well, which is the task that prediction sets.
	Last float64
	// Trim drops, in each epoch, a random number of each history's newest items, up to this share of a window.
	// Otherwise the last slot would have the same few targets in every epoch, and learn them by heart.
	Trim float64
}

// Check implements Batcher.
func (c Cloze) Check() error {
	return errors.Join(c.Windows.Check(), optimize.AtLeast("Window", c.Length, 2), optimize.Share("Mask", c.Mask), chance("Last", c.Last), chance("Trim", c.Trim))
}

// Epoch implements Batcher.
func (c Cloze) Epoch(train Histories, random *rand.Rand) (int, iter.Seq[*Batch]) {
	spare := func(size int) int { return int(random.Float64() * c.Trim * float64(min(size, c.Length))) }
	windows, rows := cutWindows(train, c.Length, spare, c.Older, random)
	// Room for the queries of an ordinary batch, the same in every epoch. A batch that would need more hides fewer.
	slots, windowsPerSlot := c.rows()*c.Length, float64(train.Users())/float64(max(len(train.Events), 1))+1/float64(c.Length)
	queries := min(slots, 1+int(float64(slots)*(c.Mask+windowsPerSlot*(c.Last+0.25))))
	shape := Shape{Rows: c.rows(), Length: c.Length, Queries: queries, Targets: 1}
	return ceilDiv(len(rows), shape.Rows), packedBatches(rows, shape, func(b *Batch, i, slot, query int) (int, int) {
		cut, history := windows[i], train.Of(windows[i].user)
		hide := c.pick(cut.size(), random)
		if hide = hide[:min(len(hide), queries-query)]; len(hide) > 0 {
			b.Lay(slot, history[cut.from:cut.to])
		}
		for q, j := range hide {
			b.Items[slot+j] = Hidden
			b.Query(query+q, slot+j, cut.user, cut.from+j, history[cut.from+j])
		}
		return cut.size(), len(hide)
	})
}

// pick returns the places to hide in a window, in rising order.
func (c Cloze) pick(size int, random *rand.Rand) []int {
	hide := random.Perm(size)[:max(1, int(math.Round(c.Mask*float64(size))))]
	if random.Float64() < c.Last && !slices.Contains(hide, size-1) {
		hide = append(hide, size-1)
	}
	slices.Sort(hide)
	return hide
}

// Ask implements Batcher.
func (c Cloze) Ask(questions []Question) iter.Seq[*Batch] {
	return askPacked(questions, c.Length, func(history []int32) []int32 {
		return slices.Concat(newest(history, c.Length-1), []int32{Hidden})
	})
}
