package engine

import "math"

// booster lengthens the moves of a table's rare rows; see optimize.Settings.RareBoost. A nil one changes nothing.
type booster struct {
	most   float64
	steps  int32     // finished in this epoch
	last   []int32   // for each row, the step that last touched it, counted from 1
	before []float32 // room for a row
}

// move calls update, which changes a row's weights, and scales that change.
func (b *booster) move(row int32, weights []float32, update func()) {
	if b == nil {
		update()
		return
	}
	boost := float32(min(b.most, math.Sqrt(float64(b.steps+1-b.last[row]))))
	b.last[row] = b.steps + 1
	copy(b.before, weights)
	update()
	for i, old := range b.before {
		weights[i] += (boost - 1) * (weights[i] - old)
	}
}

func (b *booster) endStep() {
	if b != nil {
		b.steps++
	}
}
