package engine

import (
	"slices"

	"github.com/recnb/recnb/recnb/optimize"
)

// A step's update is split into so many shards, which own different rows and run side by side.
const shards = 2

// gradient sums one tensor's gradient over a step, for the touched rows only. A variable is a single row.
type gradient struct {
	width   int
	batches []batchSums      // apart, so that each batch is summed by the core that ran it
	first   int              // the shard of row 0
	rare    [shards]*booster // may be nil
	rowL2   []float32        // see Vocabulary
	tracked bool             // the sums are of new values, not of gradients
}

// batchSums is one batch's part of a gradient.
type batchSums struct {
	place  []int32 // for each row, 1 + its index in its shard's touched; 0 if untouched
	shards [shards]rowSums
}

// rowSums is one shard's part of a batch's.
type rowSums struct {
	touched []int32
	sums    []float32 // [len(touched), width]
	_       [64]byte  // keeps two cores out of one cache line
}

func newGradient(rows, width, batches int) *gradient {
	g := &gradient{width: width, batches: make([]batchSums, batches)}
	for i := range g.batches {
		g.batches[i].place = makeTable[int32](rows)
	}
	return g
}

// add adds to a row's sum. Shards own runs of 16 rows, which is a cache line of place.
func (g *gradient) add(batch int, row int32, share float32, values []float32) {
	b := &g.batches[batch]
	s := &b.shards[(uint(row)/16+uint(g.first))%shards]
	if place := int(b.place[row]); place > 0 {
		addScaled(s.sums[(place-1)*g.width:], share, values)
		return
	}
	s.touched, s.sums = append(s.touched, row), append(s.sums, values...)
	if b.place[row] = int32(len(s.touched)); share != 1 {
		scale(s.sums[len(s.sums)-g.width:], share)
	}
}

// take visits each touched row of a shard with its sum, and starts a new sum. The batches add up in their order, so the
// result does not depend on which finished first or on the number of cores.
func (g *gradient) take(shard int, visit func(row int32, sum []float32)) {
	for batch := range g.batches {
		s := &g.batches[batch].shards[shard]
		for i, row := range s.touched {
			if g.batches[batch].place[row] == 0 { // taken with an earlier batch
				continue
			}
			g.batches[batch].place[row] = 0
			sum := s.sums[i*g.width : (i+1)*g.width]
			for later := batch + 1; later < len(g.batches); later++ {
				b := &g.batches[later]
				if place := int(b.place[row]); place > 0 {
					addScaled(sum, 1, b.shards[shard].sums[(place-1)*g.width:place*g.width])
					b.place[row] = 0
				}
			}
			visit(row, sum)
		}
		s.touched, s.sums = s.touched[:0], s.sums[:0]
	}
}

// apply updates a shard's touched rows from the sum over so many batches.
func (g *gradient) apply(shard int, update optimize.Update, l2 float32, batches int, weights, first, second []float32) {
	g.take(shard, func(row int32, sum []float32) {
		if g.tracked {
			scale(sum, 1/float32(batches))
			copy(weights, sum)
			return
		}
		from, to, pull := int(row)*g.width, int(row+1)*g.width, l2
		if g.rowL2 != nil {
			pull += g.rowL2[row]
		}
		if pull > 0 {
			addScaled(sum, pull, weights[from:to])
		}
		g.rare[shard].move(row, weights[from:to], func() { update(weights[from:to], sum, first[from:to], second[from:to]) })
	})
	g.rare[shard].endStep()
}

// forget drops a shard's sum.
func (g *gradient) forget(shard int) { g.take(shard, func(int32, []float32) {}) }

// drain writes the sum out in full, and starts a new one.
func (g *gradient) drain(into []float32) {
	clear(into)
	for shard := range shards {
		g.take(shard, func(row int32, sum []float32) { copy(into[int(row)*g.width:], sum) })
	}
}

// gradients holds a gradient for each tensor of a model, by name.
type gradients map[string]*gradient

// startEpoch gives each table a new booster, so that no state of it crosses a checkpoint.
func (all gradients) startEpoch(rareBoost float64) {
	for _, g := range all {
		if rows := len(g.batches[0].place); rareBoost > 1 && rows > 1 {
			last := makeTable[int32](rows)
			for shard := range shards {
				g.rare[shard] = &booster{most: rareBoost, last: last, before: make([]float32, g.width)}
			}
		}
	}
}

func (p *Program[B]) newGradients(weights Weights, batches int) gradients {
	all := gradients{}
	for i, t := range weights {
		if spec, ok := p.tables[t.Name]; ok {
			all[t.Name] = newGradient(spec.rows, spec.Width, batches)
		} else {
			all[t.Name] = newGradient(1, len(t.Floats), batches)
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

// collect adds the gradients that a training program returned for a step's batch of that number. Padding gets none, so it stays zero.
func (p *Program[B]) collect(number int, into gradients, batch B, outputs [][]float32) {
	for i, l := range p.lookups {
		sum := into[l.table]
		for slot, id := range l.ids(batch) {
			values := outputs[i][slot*sum.width : (slot+1)*sum.width]
			if set := l.Sets.Of(id); set != nil {
				for member, row := range set {
					sum.add(number, row, l.Sets.share(id, member), values)
				}
			} else if id > 0 {
				sum.add(number, id, 1, values)
			}
		}
	}
	for i, name := range slices.Concat(p.learned, p.tracked) {
		into[name].add(number, 0, 1, outputs[len(p.lookups)+i])
	}
}
