package engine

import (
	"slices"

	"gonum.org/v1/gonum/blas/gonum"

	"github.com/recnb/recnb/recnb/optimize"
)

// gradient sums one tensor's gradient over a step, for the touched rows only. A variable is a single row.
type gradient struct {
	width   int
	place   []int32 // for each row, 1 + its index in touched; 0 if untouched
	touched []int32
	sums    []float32 // [len(touched), width]
	rowL2   []float32 // see Vocabulary
	tracked bool      // sums holds new values, not gradients
	rare    *booster  // may be nil
}

func newGradient(rows, width int) *gradient {
	return &gradient{width: width, place: make([]int32, rows)}
}

func (g *gradient) add(row int32, share float32, values []float32) {
	if g.place[row] == 0 {
		g.touched = append(g.touched, row)
		g.place[row] = int32(len(g.touched))
		g.sums = append(g.sums, make([]float32, g.width)...)
	}
	gonum.Implementation{}.Saxpy(g.width, share, values, 1, g.sums[int(g.place[row]-1)*g.width:], 1)
}

// apply updates the touched rows from the sum over so many batches, and starts a new sum.
func (g *gradient) apply(update optimize.Update, l2 float32, batches int, weights, first, second []float32) {
	for i, row := range g.touched {
		from, to := int(row)*g.width, int(row+1)*g.width
		sum := g.sums[i*g.width : (i+1)*g.width]
		g.place[row] = 0
		if g.tracked {
			gonum.Implementation{}.Sscal(g.width, 1/float32(batches), sum, 1)
			copy(weights, sum)
			continue
		}
		pull := l2
		if g.rowL2 != nil {
			pull += g.rowL2[row]
		}
		if pull > 0 {
			gonum.Implementation{}.Saxpy(g.width, pull, weights[from:to], 1, sum, 1)
		}
		g.rare.move(row, weights[from:to], func() { update(weights[from:to], sum, first[from:to], second[from:to]) })
	}
	g.rare.endStep()
	g.touched, g.sums = g.touched[:0], g.sums[:0]
}

// drain writes the sum out in full, and starts a new one.
func (g *gradient) drain(into []float32) {
	clear(into)
	for i, row := range g.touched {
		copy(into[int(row)*g.width:], g.sums[i*g.width:(i+1)*g.width])
		g.place[row] = 0
	}
	g.touched, g.sums = g.touched[:0], g.sums[:0]
}

// gradients holds a gradient for each tensor of a model, by name.
type gradients map[string]*gradient

// startEpoch gives each table a new booster, so that no state of it crosses a checkpoint.
func (all gradients) startEpoch(rareBoost float64) {
	for _, g := range all {
		if rareBoost > 1 && len(g.place) > 1 {
			g.rare = &booster{most: rareBoost, last: make([]int32, len(g.place)), before: make([]float32, g.width)}
		}
	}
}

func (p *Program[B]) newGradients(weights Weights) gradients {
	all := gradients{}
	for _, t := range weights {
		if spec, ok := p.tables[t.Name]; ok {
			all[t.Name] = newGradient(spec.rows, spec.Width)
		} else {
			all[t.Name] = newGradient(1, len(t.Floats))
		}
	}
	for _, l := range p.lookups {
		if l.L2 != nil {
			all[l.table].rowL2 = l.L2
		}
	}
	for _, name := range p.tracked {
		all[name].tracked = true
	}
	return all
}

// collect adds the gradients that a training program returned for a batch. Padding gets none, so it stays zero.
func (p *Program[B]) collect(into gradients, batch B, outputs [][]float32) {
	for i, l := range p.lookups {
		sum := into[l.table]
		for slot, id := range l.ids(batch) {
			values := outputs[i][slot*sum.width : (slot+1)*sum.width]
			if set := l.Sets.Of(id); set != nil {
				for member, row := range set {
					sum.add(row, l.Sets.share(id, member), values)
				}
			} else if id > 0 {
				sum.add(id, 1, values)
			}
		}
	}
	for i, name := range slices.Concat(p.learned, p.tracked) {
		into[name].add(0, 1, outputs[len(p.lookups)+i])
	}
}
