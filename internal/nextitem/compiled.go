package nextitem

import (
	"sync"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/graph"

	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/ranking"
)

// compiled holds a network's programs, each built on first use. They hold no weights, so all seeds of a model on one
// task share it, also at the same time.
type compiled struct {
	network ranking.Network
	sizes   Sizes
	backend compute.Backend

	encoder    func() (*engine.Program[*Example], error)
	catalog    func() (*engine.Program[[]int32], error)
	multiplier programs[int, factors]
	trainer    programs[ranking.Shape, *Example]
}

// programs keeps a program for each shape.
type programs[Shape comparable, B any] struct {
	mutex  sync.Mutex
	traced map[Shape]*engine.Program[B]
}

func (p *programs[Shape, B]) get(shape Shape, trace func() (*engine.Program[B], error)) (*engine.Program[B], error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if program := p.traced[shape]; program != nil {
		return program, nil
	}
	if p.traced == nil {
		p.traced = map[Shape]*engine.Program[B]{}
	}
	program, err := trace()
	p.traced[shape] = program
	return program, err
}

// factors are the two sides of a block of scores.
type factors struct{ queries, items []float32 }

// compile prepares a network for a back end.
func compile(network ranking.Network, sizes Sizes, backend compute.Backend) *compiled {
	c := &compiled{network: network, sizes: sizes, backend: backend}
	c.encoder = sync.OnceValues(func() (*engine.Program[*Example], error) {
		return engine.Trace(backend, func(t *engine.Tracer[*Example]) []*graph.Node {
			return []*graph.Node{encode(t, network, sizes, c.askShape())}
		})
	})
	c.catalog = sync.OnceValues(func() (*engine.Program[[]int32], error) {
		return engine.Trace(backend, func(t *engine.Tracer[[]int32]) []*graph.Node {
			items := blocks.IDs{Node: t.Ints(func(tile []int32) []int32 { return tile }, c.tileItems()), Count: sizes.Items}
			return []*graph.Node{network.Candidates(t.Scope(), items)}
		})
	})
	return c
}

func (c *compiled) askShape() ranking.Shape {
	return first(c.network.Batcher().Ask([]ranking.Question{{}})).Shape
}

// blockRows is the number of queries scored at once, so that a block of scores is about 8 MB unless the catalogue is huge.
func (c *compiled) blockRows() int { return min(max((2<<20)/(c.sizes.Items+1), 16), 256) }

// mostTileItems bounds the item vectors that one call copies to the device, which otherwise holds the catalogue again for each core.
const mostTileItems = 16384

// tileItems divides the items, padding included, evenly.
func (c *compiled) tileItems() int { return c.sizes.Items/(c.sizes.Items/mostTileItems+1) + 1 }

// tiles yields the first item of each tile. The last may overlap the one before, so that all have one shape.
func (c *compiled) tiles(yield func(first int) bool) {
	for first := 0; first <= c.sizes.Items; first += c.tileItems() {
		if !yield(min(first, c.sizes.Items+1-c.tileItems())) {
			return
		}
	}
}

func (c *compiled) training(shape ranking.Shape, s *Sampler) (*engine.Program[*Example], error) {
	return c.trainer.get(shape, func() (*engine.Program[*Example], error) {
		return engine.TraceTraining(c.backend, func(t *engine.Tracer[*Example]) *graph.Node {
			return meanLoss(t, c.network, c.sizes, shape, s)
		})
	})
}

func (c *compiled) product(width int) (*engine.Program[factors], error) {
	return c.multiplier.get(width, func() (*engine.Program[factors], error) {
		return engine.Trace(c.backend, func(t *engine.Tracer[factors]) []*graph.Node {
			queries := t.Floats(func(f factors) []float32 { return f.queries }, c.blockRows(), width)
			items := t.Floats(func(f factors) []float32 { return f.items }, c.tileItems(), width)
			return []*graph.Node{graph.Einsum("qd,nd->qn", queries, items)}
		})
	})
}

// first returns the first value of a sequence, or the zero value.
func first[T any](values func(yield func(T) bool)) (value T) {
	for value = range values {
		break
	}
	return value
}
