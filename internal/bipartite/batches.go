package bipartite

import (
	"cmp"
	"errors"
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/internal/nextitem"
	"github.com/recnb/recnb/recnb/behaviour"
	"github.com/recnb/recnb/recnb/ranking"
)

// shape is the size of a batch.
type shape struct{ rows, sample int }

// eventsShape has a query for each behaviour and row.
func (e *edges) eventsShape(s shape) ranking.Shape {
	return ranking.Shape{Queries: len(e.histories) * s.rows, Targets: 1}
}

// batch is the host's side of a behaviour.Batch.
type batch struct {
	graph                    subgraph
	dropped                  [2]subgraph
	users                    []int32
	events                   *nextitem.Example
	sampleUsers, sampleItems []int32
	through                  float32 // 1 lets a gradient through Hold

	// For the steps ahead of the ordinary one: the same rows with other samples, and the meta batch.
	first, meta *batch
	direction   engine.Weights // of a slope
}

// batcher makes the batches of one run. It is not safe for concurrent use.
type batcher struct {
	*edges
	plan     behaviour.Plan
	seed     uint64
	sampler  *nextitem.Sampler
	labels   []pair        // an epoch's rows
	meta     [][]pair      // what meta batches draw from, by user
	held     map[pair]bool // for meta batches alone
	training subgraph      // without those
}

func newBatcher(e *edges, plan behaviour.Plan, seed uint64) (*batcher, error) {
	b := &batcher{edges: e, plan: plan, seed: seed, sampler: nextitem.NewSampler(plan.Negatives, e.stacked), held: map[pair]bool{}}
	bilevel, random := plan.Meta != nil && plan.Meta.Mode == behaviour.Bilevel, engine.Stream(seed, "meta events", 0)
	var held []pair
	for user := int32(1); user < e.rows; user++ {
		var labels, meta []pair
		for i, item := range e.histories[0].Of(user) {
			if p := (pair{user, item}); bilevel && i > 0 && random.Float64() < plan.Meta.Held {
				meta, b.held[p] = append(meta, p), true
			} else {
				labels = append(labels, p)
			}
		}
		if held = append(held, meta...); !bilevel {
			meta = labels
		}
		if b.labels = append(b.labels, labels...); meta != nil {
			b.meta = append(b.meta, meta)
		}
	}
	b.training = e.without(e.whole, held)
	switch {
	case len(b.labels) == 0:
		return nil, errors.New("there is nothing to train on: no training event has the target behaviour")
	case len(b.meta) == 0:
		return nil, errors.New("bilevel training held out no event; it needs users with two training targets, and a higher Meta.Held")
	}
	return b, nil
}

func (e *edges) trainingShape(plan behaviour.Plan) shape {
	return shape{min(plan.Batch, len(e.histories[0].Events)), min(plan.Sample, int(e.rows))}
}

func (e *edges) metaShape(plan behaviour.Plan) shape {
	return shape{min(plan.Meta.Users*plan.Meta.Events, len(e.histories[0].Events)), min(plan.Sample, plan.Meta.Users)}
}

// epoch is engine.Job.Epoch. Its batches are equally full, since each costs a whole propagation and counts as much.
func (b *batcher) epoch(epoch int) (int, iter.Seq[*batch]) {
	size, random, forMeta := b.trainingShape(b.plan), engine.Stream(b.seed, "batches", epoch), engine.Stream(b.seed, "meta batches", epoch)
	labels := someOf(b.labels, len(b.labels), random)
	count := (len(labels) + size.rows - 1) / size.rows
	return count, func(yield func(*batch) bool) {
		for i := range count {
			rows := labels[i*len(labels)/count : (i+1)*len(labels)/count]
			next := b.draw(rows, size, random)
			if b.plan.Meta != nil {
				next.first = new(*next)
				next.first.drawSamples(rows, size, forMeta)
				next.meta = b.draw(b.metaRows(forMeta), b.metaShape(b.plan), forMeta)
			}
			if !yield(next) {
				return
			}
		}
	}
}

func (b *batcher) metaRows(random *rand.Rand) (rows []pair) {
	for _, own := range someOf(b.meta, b.plan.Meta.Users, random) {
		rows = append(rows, someOf(own, b.plan.Meta.Events, random)...)
	}
	return rows
}

// draw gives each row an event of every other behaviour that its user has, and each event its negatives. A row's item may be 0.
func (b *batcher) draw(rows []pair, size shape, random *rand.Rand) *batch {
	next := &batch{users: make([]int32, size.rows), graph: b.training}
	slices.SortStableFunc(rows, func(a, b pair) int { return cmp.Compare(a.user, b.user) }) // which a Sampler is faster for
	var positives []pair
	events := ranking.NewBatch(b.eventsShape(size))
	for k, h := range b.histories {
		for row, p := range rows {
			own := h.Of(p.user)
			if next.users[row] = p.user; k > 0 {
				if p.item = pickOne(own, random); b.held[p] {
					continue
				}
			}
			if p.item > 0 {
				events.Query(k*size.rows+row, 0, int32(k)*b.rows+p.user, len(own), p.item)
				positives = append(positives, p)
			}
		}
	}
	next.events = b.sampler.Sample(events, random)
	if b.plan.Mask {
		next.graph = b.without(next.graph, positives)
	}
	for i := 0; i < len(next.dropped) && b.plan.Dropped > 0; i++ {
		next.dropped[i] = b.without(next.graph, b.somePairs(b.plan.Dropped, random))
	}
	next.drawSamples(rows, size, random)
	return next
}

func (b *batch) drawSamples(rows []pair, size shape, random *rand.Rand) {
	distinct := func(id func(pair) int32) []int32 {
		ids := make([]int32, len(rows))
		for i, p := range rows {
			ids[i] = id(p)
		}
		slices.Sort(ids)
		sample := make([]int32, size.sample)
		copy(sample, someOf(slices.Compact(ids), size.sample, random))
		return sample
	}
	b.sampleUsers, b.sampleItems = distinct(func(p pair) int32 { return p.user }), distinct(func(p pair) int32 { return p.item })
}

// someOf draws up to count of the values, in random order.
func someOf[T any](values []T, count int, random *rand.Rand) []T {
	drawn := slices.Clone(values)
	random.Shuffle(len(drawn), func(i, j int) { drawn[i], drawn[j] = drawn[j], drawn[i] })
	return drawn[:min(count, len(drawn))]
}

// pickOne draws an item, or 0 from none.
func pickOne(items []int32, random *rand.Rand) int32 {
	if len(items) == 0 {
		return 0
	}
	return items[random.IntN(len(items))]
}
