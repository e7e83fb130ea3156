package models

import (
	"errors"
	"slices"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/click"
	"github.com/recnb/recnb/recnb/graphs"
	"github.com/recnb/recnb/recnb/optimize"
)

// DGENN is PNN on embeddings that borrow from their neighbours, first in graphs of attributes and then in graphs of clicks.
// Its equations are a reconstruction from the paper's abstract and summaries.
//
// Guo, Su, Tan, Guo, Zhang, Liu, Tang and He, "Dual Graph enhanced Embedding Neural Network for CTR Prediction", KDD 2021.
type DGENN struct {
	PoolingInterest
	ClickFrame
}

// NewDGENN returns DG-ENN with the settings that work best.
func NewDGENN() *DGENN {
	m := &DGENN{ClickFrame: NewPNN().ClickFrame}
	m.Embeddings, m.UserID = NewDualGraph(), true
	return m
}

// PaperDGENN returns DG-ENN with its paper's sizes.
func PaperDGENN() *DGENN {
	m := &DGENN{ClickFrame: paperFrame(10, 50, 2000)}
	m.Embeddings, m.Head, m.UserID, m.L2 = NewDualGraph(), PNNHead{Hidden: []int{400, 400, 400}}, true, 1e-5
	return m
}

// Name implements recnb.Model.
func (*DGENN) Name() string { return "DG-ENN" }

// Dual changes the model's DualGraph. It does nothing to other Embeddings.
func (m *DGENN) Dual(change func(*DualGraph)) {
	if dual, ok := m.Embeddings.(DualGraph); ok {
		change(&dual)
		m.Embeddings = dual
	}
}

// Ablation is the paper's Table 5.
func (*DGENN) Ablation() []recnb.Variant {
	only := func(name string, attributes, within, between bool) recnb.Variant {
		return recnb.NewVariant(name, func(m *DGENN) {
			m.Dual(func(d *DualGraph) { d.Attributes, d.Within, d.Between = attributes, within, between })
		})
	}
	return []recnb.Variant{
		only("no graph", false, false, false), only("attributes only", true, false, false),
		only("user-user and item-item only", false, true, false), only("user-item only", false, false, true),
	}
}

// DualGraph is the click.Enhancer of DG-ENN. Any click model takes it as its Embeddings.
type DualGraph struct {
	click.Plain
	DualEdges
	Aggregator blocks.Aggregator
	Layers     int // in each stage

	// The stages, in order. One that is off changes nothing.
	Attributes bool
	Within     bool // user-user and item-item
	Between    bool // user-item
	Swapped    bool // Between comes before Within
	// Smoothed is another reading of the first stage: each user's attributes spread over the user-user graph, and items' likewise.
	Smoothed bool
}

// NewDualGraph returns the settings that work best.
func NewDualGraph() DualGraph {
	return DualGraph{Plain: click.Plain{Deviation: 0.1}, DualEdges: DualEdges{DualSettings: thoroughDual()},
		Aggregator: blocks.LightGCN{}, Layers: 2, Attributes: true, Within: true, Between: true}
}

// thoroughDual searches long for users' neighbours, which is still little beside training on the graphs.
func thoroughDual() graphs.DualSettings {
	settings := graphs.DefaultDual()
	settings.Users.Effort = 1000
	return settings
}

// Grapher implements click.Enhancer.
func (d DualGraph) Grapher() click.Grapher { return d.DualEdges }

// Enhance implements click.Enhancer.
func (d DualGraph) Enhance(scope *model.Scope, t click.Tables, all []blocks.Adjacency) click.Tables {
	must(checkPropagation(d.Aggregator, d.Layers))
	userUser, itemItem, userItem, attributes := all[0], all[1], all[2], all[3:]
	if d.Attributes {
		t.Users, t.UserFields, attributes = d.Conquer(scope.In("users"), t.Users, t.UserFields, attributes, userUser)
		t.Items, t.ItemFields, _ = d.Conquer(scope.In("items"), t.Items, t.ItemFields, attributes, itemItem)
	}
	between := func() {
		both := blocks.Propagate(scope.In("user-item"), d.Aggregator, d.Layers, userItem, t.Users, t.Items)
		t.Users, t.Items = both[0], both[1]
	}
	if d.Between && d.Swapped {
		between()
	}
	if d.Within {
		t.Users = blocks.Propagate(scope.In("user-user"), d.Aggregator, d.Layers, userUser, t.Users)[0]
		t.Items = blocks.Propagate(scope.In("item-item"), d.Aggregator, d.Layers, itemItem, t.Items)[0]
	}
	if d.Between && !d.Swapped {
		between()
	}
	return t
}

// Conquer propagates the owners with each field alone, and takes the mean of the results. It returns the graphs that are left.
func (d DualGraph) Conquer(scope *model.Scope, owners *Node, fields []*Node, all []blocks.Adjacency, peers blocks.Adjacency,
) (merged *Node, enhanced []*Node, left []blocks.Adjacency) {
	var views []*Node
	for ; len(enhanced) < len(fields); all = all[1:] {
		scope, a := scope.In("field %d", len(views)+1), all[0]
		tables := append([]*Node{owners}, fields[len(enhanced):][:len(a.Tables)-2]...)
		if d.Smoothed {
			own := a.Unstack(Div(a.Sum(Concatenate(tables, 0)), MaxScalar(a.Degrees, 1)))[0] // the mean of each owner's values
			tables[0] = DivScalar(Add(owners, blocks.Propagate(scope, d.Aggregator, d.Layers, peers, own)[0]), 2)
		} else {
			tables = blocks.Propagate(scope, d.Aggregator, d.Layers, a, tables...)
		}
		views, enhanced = append(views, tables[0]), append(enhanced, tables[1:]...)
	}
	if views == nil {
		return owners, nil, all
	}
	return ReduceMean(Stack(views, 0), 0), enhanced, all
}

func checkPropagation(aggregator blocks.Aggregator, layers int) error {
	if aggregator == nil {
		return errors.New("the embeddings have no Aggregator")
	}
	return optimize.AtLeast("Embeddings.Layers", layers, 0)
}

// DualEdges is the click.Grapher of a DualGraph.
type DualEdges struct {
	graphs.DualSettings
	JoinFields bool // one graph for all fields of users, and one for those of items
	Shuffled   bool // a control: random edges, with every node's degree kept
	StaleUsers bool // a refresh adds the new clicks' edges, but keeps each user's neighbours
}

// Graphs returns the user-user, item-item and user-item graphs, and then those of the users' and the items' fields.
func (e DualEdges) Graphs(known click.Known) ([]graphs.Graph, error) {
	dual, err := graphs.NewDual(known.Past, known.UserFields, known.ItemFields, e.DualSettings)
	if err == nil && e.StaleUsers {
		var earlier graphs.UserNeighbours
		if earlier, err = graphs.SimilarUsers(known.Earlier, known.UserFields, e.Users); err == nil {
			dual.UserUser, err = earlier.Graph()
		}
	}
	all := slices.Concat([]graphs.Graph{dual.UserUser, dual.ItemItem, dual.UserItem}, dual.UserFields, dual.ItemFields)
	if e.JoinFields {
		all = all[:3]
		for _, fields := range [][]graphs.Field{known.UserFields, known.ItemFields} {
			if err == nil && len(fields) > 0 {
				all = append(all, graphs.Graph{})
				all[len(all)-1], err = graphs.AttributeGraph(fields...)
			}
		}
	}
	for i := 0; i < len(all) && e.Shuffled && err == nil; i++ {
		all[i], err = all[i].Shuffled(uint64(i))
	}
	return all, err
}

// OneGraph is the click.Enhancer of DG-ENN's rivals: one Aggregator, such as blocks.KGAT, on the union of all its graphs.
type OneGraph struct {
	click.Plain
	UnitedEdges
	Aggregator blocks.Aggregator
	Layers     int
}

// NewOneGraph returns a rival with two layers.
func NewOneGraph(aggregator blocks.Aggregator) OneGraph {
	return OneGraph{NewDualGraph().Plain, UnitedEdges{thoroughDual()}, aggregator, 2}
}

// Grapher implements click.Enhancer.
func (o OneGraph) Grapher() click.Grapher { return o.UnitedEdges }

// Enhance implements click.Enhancer.
func (o OneGraph) Enhance(scope *model.Scope, t click.Tables, all []blocks.Adjacency) click.Tables {
	must(checkPropagation(o.Aggregator, o.Layers))
	tables := blocks.Propagate(scope, o.Aggregator, o.Layers, all[0], slices.Concat([]*Node{t.Users, t.Items}, t.UserFields, t.ItemFields)...)
	return click.Tables{Users: tables[0], Items: tables[1], UserFields: tables[2:][:len(t.UserFields)], ItemFields: tables[2+len(t.UserFields):]}
}

// UnitedEdges is the click.Grapher of a OneGraph.
type UnitedEdges struct{ graphs.DualSettings }

// Graphs implements click.Grapher.
func (e UnitedEdges) Graphs(known click.Known) ([]graphs.Graph, error) {
	dual, err := graphs.NewDual(known.Past, known.UserFields, known.ItemFields, e.DualSettings)
	if err != nil {
		return nil, err
	}
	union, err := dual.Union()
	return []graphs.Graph{union}, err
}
