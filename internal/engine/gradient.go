package engine

import (
	"slices"

	"gonum.org/v1/gonum/blas/gonum"

	"github.com/recnb/recnb/recnb/optimize"
)

// A step's work on the host is split into so many shards, which own different rows and run side by side.
const shards = 2

// gradient sums one tensor's gradient over a step, for the touched rows only. A variable is a single row.
type gradient struct {
	width   int
	place   []int32 // for each row, 1 + its index in its shard's touched; 0 if untouched
	first   int     // the shard of row 0
	shards  [shards]rowSums
	rowL2   []float32 // see Vocabulary
	tracked bool      // the sums are of new values, not of gradients
}

// rowSums is one shard's part of a gradient.
type rowSums struct {
	touched []int32
	sums    []float32 // [len(touched), width]
	rare    *booster  // may be nil
	_       [64]byte  // keeps two shards out of one cache line
}

func newGradient(rows, width int) *gradient {
	return &gradient{width: width, place: make([]int32, rows)}
}

// add adds to a row's sum, if the shard owns the row. Shards own runs of 16 rows, which is a cache line of place.
func (g *gradient) add(shard int, row int32, share float32, values []float32) {
	if (uint(row)/16+uint(g.first))%shards != uint(shard) {
		return
	}
	s := &g.shards[shard]
	if g.place[row] == 0 {
		s.touched = append(s.touched, row)
		g.place[row] = int32(len(s.touched))
		s.sums = append(s.sums, make([]float32, g.width)...)
	}
	gonum.Implementation{}.Saxpy(g.width, share, values, 1, s.sums[int(g.place[row]-1)*g.width:], 1)
}

// apply updates a shard's touched rows from the sum over so many batches, and starts a new sum.
func (g *gradient) apply(shard int, update optimize.Update, l2 float32, batches int, weights, first, second []float32) {
	s := &g.shards[shard]
	for i, row := range s.touched {
		from, to := int(row)*g.width, int(row+1)*g.width
		sum := s.sums[i*g.width : (i+1)*g.width]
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
		s.rare.move(row, weights[from:to], func() { update(weights[from:to], sum, first[from:to], second[from:to]) })
	}
	s.rare.endStep()
	g.forget(shard)
}

// forget starts a shard's sum anew.
func (g *gradient) forget(shard int) {
	s := &g.shards[shard]
	for _, row := range s.touched {
		g.place[row] = 0
	}
	s.touched, s.sums = s.touched[:0], s.sums[:0]
}

// drain writes the sum out in full, and starts a new one.
func (g *gradient) drain(into []float32) {
	clear(into)
	for shard, s := range g.shards {
		for i, row := range s.touched {
			copy(into[int(row)*g.width:], s.sums[i*g.width:(i+1)*g.width])
		}
		g.forget(shard)
	}
}

// gradients holds a gradient for each tensor of a model, by name.
type gradients map[string]*gradient

// startEpoch gives each table a new booster, so that no state of it crosses a checkpoint.
func (all gradients) startEpoch(rareBoost float64) {
	for _, g := range all {
		if rareBoost > 1 && len(g.place) > 1 {
			last := make([]int32, len(g.place))
			for shard := range shards {
				g.shards[shard].rare = &booster{most: rareBoost, last: last, before: make([]float32, g.width)}
			}
		}
	}
}

func (p *Program[B]) newGradients(weights Weights) gradients {
	all := gradients{}
	for i, t := range weights {
		if spec, ok := p.tables[t.Name]; ok {
			all[t.Name] = newGradient(spec.rows, spec.Width)
		} else {
			all[t.Name] = newGradient(1, len(t.Floats))
		}
		all[t.Name].first = i / 2 // a layer has a matrix and a bias, so this gives the shards layers in turn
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

// collect adds a shard's part of the gradients that a training program returned for a batch. Padding gets none, so it stays zero.
func (p *Program[B]) collect(shard int, into gradients, batch B, outputs [][]float32) {
	for i, l := range p.lookups {
		sum := into[l.table]
		for slot, id := range l.ids(batch) {
			values := outputs[i][slot*sum.width : (slot+1)*sum.width]
			if set := l.Sets.Of(id); set != nil {
				for member, row := range set {
					sum.add(shard, row, l.Sets.share(id, member), values)
				}
			} else if id > 0 {
				sum.add(shard, id, 1, values)
			}
		}
	}
	for i, name := range slices.Concat(p.learned, p.tracked) {
		into[name].add(shard, 0, 1, outputs[len(p.lookups)+i])
	}
}
