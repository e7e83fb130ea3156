package models

import (
	"errors"
	"strings"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/layers/activation"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/optimize"
	"github.com/recnb/recnb/recnb/ranking"
)

// Caser treats the vectors of the last few items as an image and convolves it. A user vector adds lasting taste.
//
// Tang and Wang, "Personalized Top-N Sequential Recommendation via Convolutional Sequence Embedding", WSDM 2018.
type Caser struct {
	Width      int
	Window     int  // the paper's L
	Targets    int  // the paper's T: each window is trained on so many next items
	Horizontal int  // filters of each height
	Heights    int  // the tallest horizontal filter; at most Window count
	Vertical   int  // filters
	User       bool // add the user vector
	Dropout    float64

	Edges bool    // see ranking.Sliding
	Older float64 // see ranking.Sliding
	Batch int     // windows in one step
	ranking.Training
}

// NewCaser returns Caser with the settings that work best.
func NewCaser() *Caser {
	return &Caser{
		Width: 64, Window: 5, Targets: 2, Horizontal: 8, Heights: 5, Vertical: 2, User: true, Dropout: auto,
		Edges: true, Older: 0.6, Batch: auto, Training: sampledSoftmax(),
	}
}

// PaperCaser returns Caser with the recipe of its authors' code: a binary loss with 3 negatives for each window.
func PaperCaser() *Caser {
	m := &Caser{
		Width: 50, Window: 5, Targets: 3, Horizontal: 16, Heights: 5, Vertical: 4, User: true, Dropout: 0.5, Older: 1, Batch: 512,
		Training: ranking.Training{Loss: blocks.Binary{}, Negatives: ownNegatives(3), Settings: plainAdam(0.001, 50, 2)},
	}
	m.L2 = 1e-6
	return m
}

// Adapt implements ranking.Adapter.
func (m *Caser) Adapt(stats ranking.Stats) {
	fill(&m.Dropout, byDensity(stats, 0.6, 0.2))
	fill(&m.Batch, batchFor(stats))
	adaptTraining(&m.Training, stats, 0.005, 16)
}

// Ablation is the paper's Table 3: p is the user vector, h the horizontal filters and v the vertical ones.
func (*Caser) Ablation() []recnb.Variant {
	var variants []recnb.Variant
	for _, parts := range []string{"p", "h", "v", "vh", "ph", "pv"} {
		variants = append(variants, recnb.NewVariant(parts+" only", func(m *Caser) {
			m.User = strings.Contains(parts, "p")
			m.Horizontal *= strings.Count(parts, "h")
			m.Vertical *= strings.Count(parts, "v")
		}))
	}
	return variants
}

// Name implements recnb.Model.
func (*Caser) Name() string { return "Caser" }

// Check names a setting that is out of range.
func (m *Caser) Check() error {
	if m.Horizontal == 0 && m.Vertical == 0 && !m.User {
		return errors.New("with no Horizontal or Vertical filters and no User, Caser reads nothing")
	}
	return errors.Join(optimize.AtLeast("Width", m.Width, 1), optimize.AtLeast("Horizontal", m.Horizontal, 0),
		optimize.AtLeast("Heights", m.Heights, 1), optimize.AtLeast("Vertical", m.Vertical, 0), optimize.Share("Dropout", m.Dropout))
}

// Batcher implements ranking.Network.
func (m *Caser) Batcher() ranking.Batcher {
	return ranking.Sliding{Length: m.Window, Targets: m.Targets, Examples: m.Batch, Edges: m.Edges, Older: m.Older}
}

// Encode joins what the filters find in the window with the user's vector.
func (m *Caser) Encode(scope *model.Scope, in ranking.Input) *Node {
	var parts []*Node
	if m.reads() {
		image := table(m.Width).Embed(scope.In("items"), in.Items) // [B, L, D]
		image = Where(in.Present(), image, ZerosLike(image))
		features := blocks.Dropout(scope, m.Filters(scope, image), m.Dropout)
		parts = append(parts, activation.Relu(blocks.Dense(scope.In("dense"), features, m.Width)))
	}
	if m.User {
		parts = append(parts, table(m.Width).Embed(scope.In("users"), in.Users))
	}
	return blocks.WithOne(Concatenate(parts, 1))
}

// Filters applies both banks of filters: [B, L, D] to [B, Horizontal·heights + Vertical·D].
func (m *Caser) Filters(scope *model.Scope, image *Node) *Node {
	var features []*Node
	for height := 1; height <= min(m.Heights, m.Window) && m.Horizontal > 0; height++ {
		features = append(features, blocks.HorizontalFilters(scope.In("height %d", height), image, height, m.Horizontal))
	}
	if m.Vertical > 0 {
		features = append(features, blocks.VerticalFilters(scope.In("vertical"), image, m.Vertical))
	}
	return Concatenate(features, 1)
}

// Candidates returns each item's output vector and bias. The table is not the one that embeds the window.
func (m *Caser) Candidates(scope *model.Scope, items blocks.IDs) *Node {
	width := m.Width
	if m.reads() && m.User {
		width *= 2
	}
	return withItemBias(scope, table(width).Embed(scope.In("candidates"), items), items)
}

// reads reports whether the model looks at the window at all.
func (m *Caser) reads() bool { return m.Horizontal > 0 || m.Vertical > 0 }
