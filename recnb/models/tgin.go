package models

import (
	"fmt"
	"math"
	"slices"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/layers/activation"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/click"
	"github.com/recnb/recnb/recnb/graphs"
)

// TGIN describes each clicked item, and the candidate, by a few relevant yet dissimilar triangles around it in the
// co-occurrence graph. Its equations follow its authors' code and summaries of the paper, not the paper's own text.
//
// Jiang, Jiao et al., "Triangle Graph Interest Network for Click-through Rate Prediction", WSDM 2022.
type TGIN struct {
	TGINInterest
	ClickFrame
}

// NewTGIN returns TGIN with the settings that work best.
func NewTGIN() *TGIN { return &TGIN{NewTGINInterest(), newFrame()} }

// PaperTGIN returns TGIN with attention across 10 triangles, and the sizes of its authors' code.
func PaperTGIN() *TGIN {
	m := &TGIN{NewTGINInterest(), paperFrame(18, 10, 128, 200, 80)}
	m.Across, m.Triangles, m.Auxiliary, m.CodedScale = AttendAcross, 10, 1, true
	m.Width, m.Activation, m.UserID, m.Epochs = 36, blocks.Dice{}, true, 2
	return m
}

// Name implements recnb.Model.
func (*TGIN) Name() string { return "TGIN" }

// Ablation is the paper's aggregations, auxiliary loss and selection, and its orders.
func (*TGIN) Ablation() []recnb.Variant {
	return []recnb.Variant{
		recnb.NewVariant("mean of triangles", func(m *TGIN) { m.Across = MeanAcross }),
		recnb.NewVariant("attention across triangles", func(m *TGIN) { m.Across = AttendAcross }),
		recnb.NewVariant("no auxiliary loss", func(m *TGIN) { m.Auxiliary = 0 }),
		recnb.NewVariant("most relevant triangles", func(m *TGIN) { m.Selection = graphs.MostRelevant }),
		recnb.NewVariant("order 0 only", func(m *TGIN) { m.Orders = []int{0} }),
		recnb.NewVariant("orders 0 to 2", func(m *TGIN) { m.Orders = []int{0, 1, 2} }),
	}
}

// TGINInterest is a network for each order of triangles, and their fusion.
type TGINInterest struct {
	TriangleGroups
	Heads     int
	Auxiliary float64 // the weight of the auxiliary loss
	// CodedScale divides attention scores by a further D, as the authors' code does. Attention then starts nearly even.
	CodedScale bool
}

// NewTGINInterest returns the settings that work best.
func NewTGINInterest() TGINInterest {
	index := graphs.DefaultIndex()
	index.Triangles = 5
	return TGINInterest{TriangleGroups: TriangleGroups{graphs.DefaultCooccurrence(), index, WeighAcross}, Heads: 4, Auxiliary: 0.3}
}

// Summarise implements click.Interest. It exposes "attention", "refined", "target attention" and "fusion".
func (t TGINInterest) Summarise(scope *model.Scope, h click.History) *Node {
	history, candidates := h.Related(t.TriangleGroups, click.OfHistory), h.Related(t.TriangleGroups, click.OfCandidates)
	var behaviours, decoys *Node
	if t.Auxiliary > 0 && scope.IsTraining(h.Items.Graph()) && h.Items.Shape().Dim(1) > 1 {
		behaviours, decoys = h.Contrast()
	}
	views := make([]*Node, len(t.Orders))
	for i, order := range t.Orders {
		scope := scope.In("order %d", order)
		z := t.Describe(scope, candidates, i)                                // [B, C, D]
		refined := t.Refine(scope, t.Describe(scope, history, i), h.Present) // [B, L, D]
		if behaviours != nil {
			blocks.AddLoss(MulScalar(AuxiliaryLoss(refined, behaviours, decoys, h.Present), t.Auxiliary))
		}
		views[i] = Concatenate([]*Node{t.Attend(scope, refined, z, h.Present), z}, 2)
	}
	mean := click.ForEach(InsertAxes(blocks.Mean(h.Items, h.Present), 1), h.Real.Shape().Dim(1))
	return Concatenate([]*Node{t.Fuse(scope.In("fusion"), Stack(views, 2), h.User()), mean, Mul(mean, h.Candidates)}, 2)
}

// Describe reduces the triangles of one of the Orders to a vector for each item: [B, N, D].
func (t TGINInterest) Describe(scope *model.Scope, related click.Related, order int) *Node {
	x, filled := Split(related.Vectors, 2, len(t.Orders))[order], Split(related.Filled, 2, len(t.Orders))[order]
	dims := x.Shape().Dimensions
	x, filled = blocks.Dense(scope.At("triangle"), Reshape(x, -1, dims[2], dims[3]), dims[3]), Reshape(filled, -1, dims[2])
	if t.Across == AttendAcross {
		scope := scope.At("across").ResetVisited() // histories and candidates share it
		x = BSTInterest{Heads: t.Heads, Hidden: 2 * dims[3]}.Block(scope, x, click.ForEach(InsertAxes(filled, 1), dims[2]))
	}
	return Reshape(blocks.Mean(x, filled), dims[0], dims[1], dims[3])
}

// Refine lets each behaviour attend to those before it: [B, L, D] to [B, L, D].
func (t TGINInterest) Refine(scope *model.Scope, z, present *Node) *Node {
	visible := blocks.Causal(click.ForEach(InsertAxes(present, 1), present.Shape().Dim(1)))
	refined := blocks.Norm(scope.In("refinement norm"), Add(z, blocks.SelfAttention{Heads: t.Heads}.Apply(scope.In("refinement"), z, visible)))
	return blocks.Expose(scope, "refined", refined, blocks.Row, blocks.Slot, "unit")
}

// Attend weighs the refined behaviours, and their positions, against each candidate z: [B, C, D].
func (t TGINInterest) Attend(scope *model.Scope, refined, z, present *Node) *Node {
	slots, width := refined.Shape().Dim(1), refined.Shape().Dim(2)
	places := blocks.Lookup(scope.In("positions"), Iota(z.Graph(), shapes.Make(dtypes.Int32, 1, slots), 1), z, slots, 2)
	keys := Add(blocks.Dense(scope.In("key"), refined, width), blocks.Linear(scope.In("position key"), places, width))
	weights := blocks.Attend(t.scaled(blocks.Bilinear(scope.In("query"), activation.LeakyReluWith(keys, 0.2), z), width), present)
	return blocks.Weighted(blocks.Expose(scope, "target attention", weights, blocks.Row, blocks.Candidate, blocks.Slot), refined)
}

// Fuse lets the user [B, C, k] choose among the orders' views [B, C, K, 2D], and returns [B, C, 2D].
func (t TGINInterest) Fuse(scope *model.Scope, views, user *Node) *Node {
	width := views.Shape().Dim(3) / 2
	scores := ReduceSum(Mul(blocks.Dense(scope.In("view"), views, width), InsertAxes(blocks.Dense(scope.In("user"), user, width), 2)), 3)
	weights := Softmax(t.scaled(DivScalar(scores, math.Sqrt(float64(2*width))), width))
	blocks.Expose(scope, "fusion", weights, blocks.Row, blocks.Candidate, "order, lowest first")
	return ReduceSum(Mul(InsertAxes(weights, 3), views), 2)
}

func (t TGINInterest) scaled(scores *Node, width int) *Node {
	if t.CodedScale {
		return DivScalar(scores, float64(width))
	}
	return scores
}

// Across is a way to join an item's triangles.
type Across string

// The ways. The first two are linear, so the host takes them, and they cost little.
const (
	MeanAcross   Across = "mean"
	WeighAcross  Across = "weighted"  // by relevance, as the authors' code does
	AttendAcross Across = "attention" // as the paper does
)

// TriangleGroups is the click.Relater of each item's triangles.
type TriangleGroups struct {
	Cooccurrence graphs.CooccurrenceSettings
	graphs.IndexSettings
	Across Across
}

// Relate implements click.Relater. A group is one triangle under AttendAcross, and otherwise all those of an order. An item
// that has none of an order stands in for them itself.
func (t TriangleGroups) Relate(known click.Known) (click.Relations, error) {
	g, err := graphs.Cooccurrence(known.Past, t.Cooccurrence)
	if err != nil {
		return click.Relations{}, err
	}
	index, err := graphs.NewTriangleIndex(g, known.ItemFields, t.IndexSettings)
	if err != nil {
		return click.Relations{}, err
	}
	r := click.Relations{Groups: len(t.Orders), Members: 3 * t.Triangles, IDs: index.IDs, Weights: ones(len(index.IDs))}
	switch t.Across {
	case MeanAcross:
	case WeighAcross:
		for at := range r.Weights {
			r.Weights[at] = index.Scores[at/3]
		}
	case AttendAcross:
		r.Groups, r.Members = len(t.Orders)*t.Triangles, 3
	default:
		return r, fmt.Errorf("the setting Across is %q; it takes %s, %s or %s", t.Across, MeanAcross, WeighAcross, AttendAcross)
	}
	for first := 0; first < len(index.Mask); first += t.Triangles {
		if !index.Mask[first] {
			r.IDs[3*first], r.Weights[3*first] = int32(first/t.Triangles/len(t.Orders)), 1
		}
	}
	return r, nil
}

func ones(count int) []float32 { return slices.Repeat([]float32{1}, count) }
