package bipartite

import (
	"slices"
	"strings"
	"sync"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/internal/nextitem"
	"github.com/recnb/recnb/recnb/behaviour"
	"github.com/recnb/recnb/recnb/blocks"
)

type (
	tracer  = engine.Tracer[*batch]
	program = engine.Program[*batch]
)

// programs holds a network's programs on one graph, each traced on first use. All seeds share them.
type programs struct {
	*edges
	network behaviour.Network

	training func() (*program, error) // the objective, by all variables
	vectors  func() (*program, error) // of all users and items
	weighing func() (*program, error) // the objective on a meta batch, by the outer variables
	heldOut  func() (*program, error) // the unweighted loss of a meta batch's targets, by the inner variables
	slope    func() (*program, error) // the objective's slope along a direction in the inner variables, by the outer ones
}

// isOuter tells the variables that weigh the loss from those of the vectors.
func isOuter(name string) bool { return strings.HasPrefix(name, "/"+behaviour.MetaScope+"/") }

func isInner(name string) bool { return !isOuter(name) }

func newPrograms(network behaviour.Network, e *edges, on compute.Backend) *programs {
	p, plan := &programs{edges: e, network: network}, network.Plan()
	gradient := func(by func(string) bool, build func(*tracer) *Node) func() (*program, error) {
		return sync.OnceValues(func() (*program, error) { return engine.TraceGradient(on, by, build) })
	}
	p.training = sync.OnceValues(func() (*program, error) {
		return engine.TraceTraining(on, func(t *tracer) *Node {
			through := Reshape(t.Floats(func(b *batch) []float32 { return []float32{b.through} }, 1))
			return p.objective(t, e.trainingShape(plan), func(x *Node) *Node {
				return IdentityWithCustomGradient(x, func(_, gradient *Node) *Node { return Mul(gradient, through) })
			})
		})
	})
	p.vectors = sync.OnceValues(func() (*program, error) {
		return engine.Trace(on, func(t *tracer) []*Node {
			g := p.traceGraph(t, func(b *batch) subgraph { return b.graph })
			v := network.Embed(t.Scope(), g)
			return []*Node{v.Users, v.Items(Iota(t.Graph, shapes.Make(dtypes.Int32, g.Items), 0))}
		})
	})
	p.weighing = gradient(isOuter, func(t *tracer) *Node { return MulScalar(p.objective(t, e.metaShape(plan), StopGradient), 0.5) })
	p.heldOut = gradient(isInner, func(t *tracer) *Node {
		_, b := p.traceBatch(t, e.metaShape(plan))
		return behaviour.PerRow(SliceAxis(b.Losses, 0, AxisElem(0)), SliceAxis(b.Present, 0, AxisElem(0)), b.Users)
	})
	p.slope = gradient(isOuter, func(t *tracer) *Node {
		return t.Slope(p.objective(t, e.trainingShape(plan), StopGradient), isInner, func(b *batch) engine.Weights { return b.direction })
	})
	return p
}

func (p *programs) objective(t *tracer, size shape, hold func(*Node) *Node) *Node {
	v, b := p.traceBatch(t, size)
	b.Hold = hold
	return p.network.Objective(t.Scope(), v, b)
}

func (p *programs) traceGraph(t *tracer, get func(*batch) subgraph) behaviour.Edges {
	l, tables := p.layout, p.graph.Tables
	return behaviour.Edges{Behaviours: len(p.histories), Users: int(p.rows), Items: int(tables[2] - tables[1]), Adjacency: blocks.FedAdjacency(
		t.Ints(func(*batch) []int32 { return l.To }, len(l.To)),
		t.Ints(func(*batch) []int32 { return l.From }, len(l.From)),
		ConvertDType(t.Bools(func(b *batch) []bool { return get(b).present }, len(l.From)), dtypes.Float32),
		t.Floats(func(b *batch) []float32 { return get(b).degrees }, len(l.Degrees)), tables)}
}

// traceBatch traces all that an Objective gets, but for Hold.
func (p *programs) traceBatch(t *tracer, size shape) (behaviour.Vectors, behaviour.Batch) {
	plan := p.network.Plan()
	in := behaviour.Batch{Edges: p.traceGraph(t, func(b *batch) subgraph { return b.graph }), Users: t.Ints(func(b *batch) []int32 { return b.users }, size.rows)}
	if size.sample > 0 {
		in.SampleUsers = t.Ints(func(b *batch) []int32 { return b.sampleUsers }, size.sample)
		in.SampleItems = t.Ints(func(b *batch) []int32 { return b.sampleItems }, size.sample)
	}
	for i := 0; i < len(batch{}.dropped) && plan.Dropped > 0; i++ {
		in.Dropped = append(in.Dropped, p.network.Embed(t.Scope(), p.traceGraph(t, func(b *batch) subgraph { return b.dropped[i] })))
	}
	v := p.network.Embed(t.Scope(), in.Edges)
	in.Losses, in.Present, in.Squares = p.rankEvents(t, size, v, blocks.GatherRows(v.Users, in.Users))
	return v, in
}

// rankEvents scores each event of the rows' users [B, D] against its negatives. All items are fetched at once, since each fetch
// costs a table of gradients.
func (p *programs) rankEvents(t *tracer, size shape, v behaviour.Vectors, users *Node) (losses, present, squares *Node) {
	plan, events, width := p.network.Plan(), p.eventsShape(size), users.Shape().Dim(1)
	ids := t.Ints(func(b *batch) []int32 { return b.events.Next }, events.Queries)
	queries := Reshape(BroadcastPrefix(users, len(p.histories)), -1, width) // [K·B, D]
	var items, negatives *Node
	scores := nextitem.TraceNegatives(t, nextitem.NewSampler(plan.Negatives, p.stacked), events, func(b *batch) *nextitem.Example { return b.events },
		queries, func(others *Node) *Node {
			all := v.Items(Concatenate([]*Node{ids, Reshape(others, -1)}, 0))
			items = SliceAxis(all, 0, AxisRange(0, events.Queries))
			negatives = Reshape(SliceAxis(all, 0, AxisRange(events.Queries)), slices.Concat(others.Shape().Dimensions, []int{width})...)
			return negatives
		})
	scores.Positive = ReduceSum(Mul(queries, items), 1)
	squares = Add(ReduceSum(Add(Square(queries), Square(items)), 1), ReduceMean(ReduceSum(Square(negatives), -1), -1))
	return Reshape(plan.Loss.PerQuery(scores), -1, size.rows), Reshape(IsPositive(ids), -1, size.rows), SliceAxis(squares, 0, AxisRange(0, size.rows))
}
