package models

import (
	"errors"
	"math"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/behaviour"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/ranking"
)

// CML sees each behaviour as a view of the same user, pulls the target's view towards the others, and learns how much each
// user's terms of the loss should weigh.
//
// Wei, Huang, Xia, Xu, Zhao and Yin, "Contrastive Meta Learning with Behavior Multiplicity for Recommendation", WSDM 2022.
type CML struct {
	Normalised bool              // edges are divided by the roots of their ends' degrees; the authors' code sums
	Activation blocks.Activation // after each layer; nil for none
	Identity   bool              // the layers' matrices start at the identity and move a tenth as fast
	Contrast   Contrast
	Weigher    Weigher // nil weighs all terms alike, and takes no meta steps
	Meta       behaviour.Meta
	GraphFrame
}

// NewCML returns CML with the settings that work best.
func NewCML() *CML {
	frame := newGraphFrame()
	frame.Mask = true
	return &CML{Normalised: true, Activation: LeakyPReLU{0.5}, Identity: true, Contrast: Contrast{0.02, 0.2, 256}, Weigher: MetaNetwork{},
		Meta:       behaviour.Meta{Mode: behaviour.Authors, Users: 128, Events: 4, Rate: 0.01, CloneRate: 3e-4, Held: 0.1},
		GraphFrame: frame}
}

// PaperCML returns CML with the network, sizes and loss of its authors' code for Retail Rocket, at their highest rate.
func PaperCML() *CML {
	m := NewCML()
	m.Normalised, m.Activation, m.Identity = false, blocks.Sigmoidal{}, false
	m.Contrast = Contrast{Strength: 0.005 / 10 / 2, Temperature: 0.2, Sample: 204} // theirs sums a tenth of the batch, with weights around a half
	m.Meta.Events, m.Meta.Rate = 40, 1e-3
	m.GraphFrame = GraphFrame{Width: 16, Layers: 3, Deviation: 0.02, Penalty: 0.01, Batch: 2048,
		Training: ranking.Training{Loss: blocks.BPR{}, Negatives: ownNegatives(1), Settings: plainAdam(1e-3, 200, 10)}}
	return m
}

// Name implements recnb.Model.
func (*CML) Name() string { return "CML" }

// Ablation is the paper's: without the contrastive loss, without the weight network, and without the meta knowledge that it reads.
func (*CML) Ablation() []recnb.Variant {
	return []recnb.Variant{
		recnb.NewVariant("w/o-CLF", func(m *CML) { m.Contrast.Strength, m.Weigher = 0, nil }),
		recnb.NewVariant("w/o-MCN", func(m *CML) { m.Weigher = nil }),
		recnb.NewVariant("w/o-MKE", func(m *CML) { m.Weigher = Gates{} }),
	}
}

// Adapt implements behaviour.Adapter.
func (m *CML) Adapt(stats behaviour.Stats) { m.adapt(stats.Targets) }

// Check names a setting that is out of range.
func (m *CML) Check() error { return errors.Join(m.check(1), m.Contrast.check()) }

// Plan implements behaviour.Network.
func (m *CML) Plan() behaviour.Plan {
	plan := m.plan(behaviour.Apart)
	if plan.Sample = m.Contrast.Sample; m.Weigher != nil {
		plan.Meta = &m.Meta
	}
	return plan
}

// Embed is the behaviour-aware GNN. Every behaviour reads the merged vectors of the layer before.
func (m *CML) Embed(scope *model.Scope, g behaviour.Edges) behaviour.Vectors {
	spread := blocks.Adjacency.Sum
	if m.Normalised {
		spread = blocks.Adjacency.Mix
	}
	users, items := m.embeddings(scope, g)
	var userLayers, itemLayers []*Node // a user's row 0 is the merged vector, and the K views follow
	for layer := 1; layer <= m.Layers; layer++ {
		forUsers, forItems := scope.In("users' layer %d", layer), scope.In("items' layer %d", layer)
		// A matrix commutes with the sum over neighbours, so the items' is applied to the users, who are mostly fewer.
		views, sums := g.Pass(spread, BroadcastPrefix(m.transform(forItems, users), g.Behaviours), items)
		views = m.transform(forUsers, views)
		all := m.activate(forUsers, Concatenate([]*Node{ReduceAndKeep(views, ReduceMean, 0), views}, 0))
		users, items = Squeeze(SliceAxis(all, 0, AxisElem(0)), 0), m.activate(forItems, DivScalar(sums, g.Behaviours))
		userLayers, itemLayers = append(userLayers, all), append(itemLayers, items)
	}
	all, output := m.transform(scope.In("users' output"), userLayers...), scope.In("items' output")
	return behaviour.Vectors{Users: Squeeze(SliceAxis(all, 0, AxisElem(0)), 0), Views: SliceAxis(all, 0, AxisRange(1)),
		Items: func(ids *Node) *Node {
			rows := make([]*Node, len(itemLayers))
			for i, layer := range itemLayers {
				rows[i] = blocks.GatherRows(layer, ids)
			}
			return m.transform(output.ResetVisited(), rows...)
		}}
}

// identityPace slows the weights that start as the identity, since the rate suits embeddings.
const identityPace = 0.1

// transform joins vectors of one width and multiplies them by a learned matrix, back to that width.
func (m *CML) transform(scope *model.Scope, parts ...*Node) *Node {
	result := blocks.Linear(scope, Concatenate(parts, -1), m.Width)
	if m.Identity {
		result = MulScalar(result, identityPace)
		for _, part := range parts {
			result = Add(result, part)
		}
	}
	return result
}

// LeakyPReLU is PReLU with one slope for all units, which starts above 0 so that an untrained layer loses less.
type LeakyPReLU struct{ Start float64 }

// Activate implements blocks.Activation.
func (p LeakyPReLU) Activate(scope *model.Scope, x, _ *Node) *Node {
	slope := AddScalar(MulScalar(blocks.Weights(scope, x, "slope", 1), identityPace), p.Start)
	return Where(IsPositive(x), x, Mul(Reshape(slope), x))
}

func (m *CML) activate(scope *model.Scope, x *Node) *Node {
	if m.Activation == nil {
		return x
	}
	return m.Activation.Activate(scope, x, BroadcastToDims(Const(x.Graph(), true), x.Shape().Dimensions[:x.Rank()-1]...))
}

// Objective is the weighted ranking loss of every behaviour, plus the weighted contrast of the target's view with each other.
func (m *CML) Objective(scope *model.Scope, v behaviour.Vectors, b behaviour.Batch) *Node {
	scope = scope.In(behaviour.MetaScope)
	events := Terms{Losses: b.Losses, Present: b.Present, Views: behaviour.OfUsers(v.Views, b.Users), Users: blocks.GatherRows(v.Users, b.Users)}
	loss := m.rankingLoss(m.weigh(scope.In("ranking"), "ranking weights", events, b), b)

	views, has := behaviour.OfUsers(v.Views, b.SampleUsers), b.Edges.Has(b.SampleUsers) // [K, S, D] and [K, S]
	blocks.Expose(scope, "views", orMissing(views, has), behaviour.Each, blocks.Row, "dimension")
	if b.Edges.Behaviours == 1 {
		return loss
	}
	target, others := AxisElem(0), AxisRange(1)
	pairs := Terms{Contrasts: true, Views: SliceAxis(views, 0, others), Users: blocks.GatherRows(v.Users, b.SampleUsers),
		Present: LogicalAnd(SliceAxis(has, 0, target), SliceAxis(has, 0, others))}
	pairs.Losses = blocks.InfoNCE(Squeeze(SliceAxis(views, 0, target), 0), pairs.Views, pairs.Present, m.Contrast.Temperature)
	contrast := behaviour.PerRow(m.weigh(scope.In("contrast"), "contrast weights", pairs, b), pairs.Present, b.SampleUsers)
	return Add(loss, MulScalar(contrast, m.Contrast.Strength))
}

// weigh returns the terms' losses times their weights, which it exposes under a name.
func (m *CML) weigh(scope *model.Scope, name string, t Terms, b behaviour.Batch) *Node {
	if m.Weigher == nil {
		return t.Losses
	}
	weights, axis := m.Weigher.Weigh(scope, Terms{t.Contrasts, b.Hold(t.Losses), t.Present, b.Hold(t.Views), b.Hold(t.Users)}), behaviour.Each
	if t.Contrasts {
		axis = behaviour.Auxiliary
	}
	blocks.Expose(scope, name, orMissing(weights, t.Present), axis, blocks.Row)
	return Mul(weights, t.Losses)
}

// orMissing puts NaN where x is not present, which an inspection leaves out.
func orMissing(x, present *Node) *Node {
	return Where(present, x, BroadcastToShape(Scalar(x.Graph(), x.DType(), math.NaN()), x.Shape()))
}
