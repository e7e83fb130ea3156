package models

import (
	"errors"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
	"github.com/gomlx/gomlx/ml/model/initializer"

	"github.com/recnb/recnb/recnb/behaviour"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/optimize"
	"github.com/recnb/recnb/recnb/ranking"
)

// GraphFrame is the settings that all models of the user-item graph share.
type GraphFrame struct {
	Width     int
	Layers    int
	Deviation float64 // of the initial embeddings
	Penalty   float64 // on the squared lengths of a batch's final vectors
	Mask      bool    // see behaviour.Plan
	Batch     int
	ranking.Training
}

func newGraphFrame() GraphFrame {
	return GraphFrame{Width: 32, Layers: 2, Deviation: 0.1, Batch: auto, Training: ranking.Training{
		Loss: blocks.BPR{}, Negatives: ranking.Negatives{Count: 2, PerQuery: true, Skip: ranking.SkipNone},
		Settings: optimize.Settings{Optimizer: optimize.Adam{Beta1: 0.9, Beta2: 0.98}, Rate: 0.05, Anneal: true, Epochs: 20, CheckEvery: auto},
	}}
}

// adapt takes few large steps, since a step costs a whole propagation whatever its size.
func (f *GraphFrame) adapt(labels int) {
	fill(&f.Batch, min(max((labels+3)/4, 1), 16384))
	fill(&f.CheckEvery, max(1, f.Epochs/2))
}

func (f *GraphFrame) check(leastLayers int) error {
	return errors.Join(optimize.AtLeast("Width", f.Width, 1), optimize.AtLeast("Layers", f.Layers, leastLayers),
		optimize.AtLeast("Deviation", f.Deviation, 0), optimize.AtLeast("Penalty", f.Penalty, 0))
}

func (f *GraphFrame) plan(reads behaviour.Reading) behaviour.Plan {
	return behaviour.Plan{Reads: reads, Batch: f.Batch, Mask: f.Mask, Training: f.Training}
}

// embeddings returns the learned tables [U, D] and [I, D]. They are variables, because propagation reads and moves every row.
func (f *GraphFrame) embeddings(scope *model.Scope, g behaviour.Edges) (users, items *Node) {
	learned := func(name string, rows int) *Node {
		return scope.WithInitializer(initializer.RandomNormalFn(scope, f.Deviation)).
			VariableWithShape(name, shapes.Make(dtypes.Float32, rows, f.Width)).NodeValue(g.Degrees)
	}
	return learned("users", g.Users), learned("items", g.Items)
}

// rankingLoss is the mean over behaviours of the events' losses [K, B], plus the penalty.
func (f *GraphFrame) rankingLoss(losses *Node, b behaviour.Batch) *Node {
	squares := behaviour.PerRow(InsertAxes(b.Squares, 0), InsertAxes(IsPositive(b.Users), 0), b.Users)
	return Add(behaviour.PerRow(losses, b.Present, b.Users), MulScalar(squares, f.Penalty))
}

// LightGCN gives each user and item the mean of its embedding and of that embedding's spread over the graph, layer by layer.
// Without layers it is matrix factorisation. Reading behaviours Apart, it learns a weight for each.
//
// He, Deng, Wang, Li, Zhang and Wang, "LightGCN: Simplifying and Powering Graph Convolution Network for Recommendation", SIGIR 2020.
type LightGCN struct {
	Reads behaviour.Reading
	GraphFrame
}

// NewLightGCN returns LightGCN on the target behaviour alone.
func NewLightGCN() *LightGCN {
	m := &LightGCN{behaviour.TargetOnly, newGraphFrame()}
	m.Mask, m.Rate = true, 0.03
	return m
}

// NewBPR returns matrix factorisation on the target behaviour alone.
func NewBPR() *LightGCN {
	m := &LightGCN{behaviour.TargetOnly, newGraphFrame()}
	m.Layers, m.Penalty = 0, 0.01
	return m
}

// NewMergedLightGCN returns LightGCN on all behaviours as if they were one.
func NewMergedLightGCN() *LightGCN { return &LightGCN{behaviour.Merged, newGraphFrame()} }

// NewWeightedLightGCN returns LightGCN with a learned weight for each behaviour's edges.
func NewWeightedLightGCN() *LightGCN { return &LightGCN{behaviour.Apart, newGraphFrame()} }

// Name implements recnb.Model.
func (m *LightGCN) Name() string {
	name := "LightGCN"
	if m.Layers == 0 {
		name = "BPR"
	}
	return name + map[behaviour.Reading]string{behaviour.Merged: ", merged", behaviour.Apart: ", weighted"}[m.Reads]
}

// Adapt implements behaviour.Adapter.
func (m *LightGCN) Adapt(stats behaviour.Stats) {
	if m.Reads == behaviour.Merged {
		stats.Targets = stats.Events
	}
	m.adapt(stats.Targets)
}

// Check names a setting that is out of range.
func (m *LightGCN) Check() error { return m.check(0) }

// Plan implements behaviour.Network.
func (m *LightGCN) Plan() behaviour.Plan { return m.plan(m.Reads) }

// Embed implements behaviour.Network.
func (m *LightGCN) Embed(scope *model.Scope, g behaviour.Edges) behaviour.Vectors {
	users, items := m.embeddings(scope, g)
	if g.Behaviours > 1 && m.Layers > 0 {
		users, items = m.weighted(scope, g, users, items)
	} else if m.Layers > 0 {
		both := blocks.Propagate(scope, blocks.LightGCN{}, m.Layers, g.Adjacency, users, items)
		users, items = both[0], both[1]
	}
	return behaviour.Vectors{Users: users, Items: func(ids *Node) *Node { return blocks.GatherRows(items, ids) }}
}

// weighted propagates with a weight for each behaviour. The squares of the weights add up to 1, so no layer lengthens the vectors.
func (m *LightGCN) weighted(scope *model.Scope, g behaviour.Edges, users, items *Node) (allUsers, allItems *Node) {
	weights := Sqrt(Softmax(blocks.Weights(scope, users, "behaviour weights", g.Behaviours)))
	weights = Reshape(blocks.Expose(scope, "behaviour weights", weights, behaviour.Each), -1, 1, 1)
	allUsers, allItems = users, items
	for range m.Layers {
		users, items = g.Pass(blocks.Adjacency.Mix, Mul(weights, InsertAxes(users, 0)), items)
		users = ReduceSum(Mul(weights, users), 0)
		allUsers, allItems = Add(allUsers, users), Add(allItems, items)
	}
	return DivScalar(allUsers, m.Layers+1), DivScalar(allItems, m.Layers+1)
}

// Objective implements behaviour.Network.
func (m *LightGCN) Objective(_ *model.Scope, _ behaviour.Vectors, b behaviour.Batch) *Node {
	return m.rankingLoss(b.Losses, b)
}
