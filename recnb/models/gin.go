package models

import (
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/layers/activation"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/click"
	"github.com/recnb/recnb/recnb/graphs"
	"github.com/recnb/recnb/recnb/optimize"
)

// GIN lets each clicked item absorb its neighbours in the co-occurrence graph, before the candidate attends to it. Its
// equations are a reconstruction from a summary.
//
// Li et al., "Graph Intention Network for Click-through Rate Prediction in Sponsored Search", SIGIR 2019.
type GIN struct {
	GINInterest
	ClickFrame
}

// NewGIN returns GIN with the settings that work best.
func NewGIN() *GIN { return &GIN{NewGINInterest(), newFrame()} }

// Name implements recnb.Model.
func (*GIN) Name() string { return "GIN" }

// Ablation varies how far and how wide it looks.
func (*GIN) Ablation() []recnb.Variant {
	return []recnb.Variant{
		recnb.NewVariant("two hops", func(m *GIN) { m.TwoHops = true }),
		recnb.NewVariant("2 neighbours", func(m *GIN) { m.Neighbours = 2 }),
	}
}

// GINInterest is the diffusion, and then DIN's attention.
type GINInterest struct {
	Neighbourhood
	DINInterest
}

// NewGINInterest returns the settings that work best.
func NewGINInterest() GINInterest {
	return GINInterest{Neighbourhood{Neighbours: 3}, NewDINInterest()}
}

// Summarise implements click.Interest. It exposes "attention".
func (g GINInterest) Summarise(scope *model.Scope, h click.History) *Node {
	related, k := h.Related(g.Neighbourhood, click.OfHistory), g.Neighbours
	first := func(x *Node) *Node { return SliceAxis(x, 2, AxisRange(0, k)) }
	near := first(related.Vectors) // [B, L, k, D]
	if g.TwoHops {
		dims := near.Shape().Dimensions
		far := Reshape(SliceAxis(related.Vectors, 2, AxisRange(k)), dims[0], dims[1], k, k, dims[3])
		near = Absorb(scope.In("second hop"), near, far, Reshape(SliceAxis(related.Filled, 2, AxisRange(k)), dims[0], dims[1], k, k))
	}
	h.Items = blocks.Masked(Absorb(scope.In("first hop"), h.Items, near, first(related.Filled)), h.Present)
	return g.DINInterest.Summarise(scope, h)
}

// Absorb mixes into x [..., D] the mean of its neighbours [..., k, D] that are filled [..., k].
func Absorb(scope *model.Scope, x, neighbours, filled *Node) *Node {
	k, width := neighbours.Shape().Dim(-2), x.Shape().Dim(-1)
	messages := activation.Relu(blocks.Dense(scope.In("message"), neighbours, width))
	pooled := ReshapeLike(blocks.Mean(Reshape(messages, -1, k, width), Reshape(filled, -1, k)), x)
	return activation.Relu(blocks.Dense(scope.In("update"), Concatenate([]*Node{x, pooled}, -1), width))
}

// Neighbourhood is the click.Relater of an item's heaviest neighbours among successive clicks, and then of each of theirs.
type Neighbourhood struct {
	Neighbours int
	TwoHops    bool
}

// Relate implements click.Relater. Each group is one item.
func (n Neighbourhood) Relate(known click.Known) (click.Relations, error) {
	if err := optimize.AtLeast("Neighbours", n.Neighbours, 1); err != nil {
		return click.Relations{}, err
	}
	g, err := graphs.Cooccurrence(known.Past, graphs.CooccurrenceSettings{Window: 2, MinWeight: 1})
	if err != nil {
		return click.Relations{}, err
	}
	table, err := g.Heaviest(n.Neighbours)
	if err != nil {
		return click.Relations{}, err
	}
	r, of := click.Relations{Members: 1}, func(item int32) []int32 { return table.IDs[int(item)*table.K:][:table.K] }
	for item := range int32(g.Nodes()) {
		r.IDs = append(r.IDs, of(item)...)
		for i := 0; n.TwoHops && i < table.K; i++ {
			r.IDs = append(r.IDs, of(of(item)[i])...)
		}
	}
	r.Groups, r.Weights = len(r.IDs)/g.Nodes(), ones(len(r.IDs))
	return r, nil
}
