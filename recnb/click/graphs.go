package click

import (
	"fmt"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/graphs"
)

// GraphRules say which clicks a model's graphs are built from. They do not affect a model without graphs.
type GraphRules struct {
	// Past is the share of each user's training clicks that goes into graphs, and so gives no labels. A task with
	// TrainOnNewest draws that line itself.
	Past float64
	// Refresh rebuilds an Enhancer's graphs after training, from all training clicks. The weights stay as they are.
	Refresh bool
	Leak    Leak
}

// Leak lets labels into the graphs on purpose, to show what that does. Scores with a leak mean nothing.
type Leak string

// The leaks.
const (
	NoLeak         Leak = ""
	TrainingLabels Leak = "training labels"
	AllLabels      Leak = "all labels"
)

func (r GraphRules) check() error {
	switch {
	case !(r.Past >= 0 && r.Past < 1):
		return fmt.Errorf("the setting Graphs.Past is %v; it must be at least 0 and below 1", r.Past)
	case r.Leak != NoLeak && r.Leak != TrainingLabels && r.Leak != AllLabels:
		return fmt.Errorf("the setting Graphs.Leak is %q; leave it empty, or take %q or %q", r.Leak, TrainingLabels, AllLabels)
	}
	return nil
}

// Known is all that a graph may be built from.
type Known struct {
	Past graphs.Past
	// Earlier is the Past that training had. It differs from Past only in a Refresh.
	Earlier                graphs.Past
	UserFields, ItemFields []graphs.Field // without the ids, in the task's order
}

// Relater is a struct of settings that relates each item to others. Its result is stored, and saved with the model.
type Relater interface {
	Relate(Known) (Relations, error)
}

// Relations gives each item G groups of M other items. A group stands for the weighted mean of its members, which the host
// takes, so a step costs the same however large the graph is.
type Relations struct {
	Groups, Members int
	IDs             []int32   // [Items+1, G, M]; 0 for none
	Weights         []float32 // the same shape
}

// RelatedIDs is the groups of each slot or candidate, as ids.
type RelatedIDs struct {
	Filled *graph.Node            // [B, N, G]: false for a group without members
	Of     func(Field) blocks.IDs // [B, N, G] for a field of items
}

// Related is the groups of each slot or candidate, encoded like behaviours.
type Related struct {
	Vectors *graph.Node // [B, N, G, D]; zeros where not Filled
	Filled  *graph.Node // [B, N, G]
}

// Side is the history or the candidates.
type Side bool

// The sides. N is L for the history, and C for the candidates.
const (
	OfHistory    Side = false
	OfCandidates Side = true
)

// Enhancer is an Embeddings whose tables of users, items and their attributes are computed from graphs. That happens once in
// a step. The trained model keeps the results, so it predicts as fast as a plain one.
type Enhancer interface {
	Embeddings
	Grapher() Grapher
	// Enhance maps the learned tables to those that the model reads, of the same shapes.
	Enhance(scope *model.Scope, tables Tables, graphs []blocks.Adjacency) Tables
}

// Grapher is a struct of settings that builds an Enhancer's graphs. Its result is stored.
type Grapher interface {
	Graphs(Known) ([]graphs.Graph, error)
}

// Tables are embedding tables, each [values+1, k] with zeros in row 0. The fields are in the order of Known's.
type Tables struct {
	Users, Items           *graph.Node
	UserFields, ItemFields []*graph.Node
}
