package blocks

import (
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
	"github.com/gomlx/gomlx/support/exceptions"
)

// Axis says what an axis of an exposed tensor runs over, and labels it in figures. These constants have a
// meaning; any other text is only a label.
type Axis string

const (
	// Row runs over the rows of a batch.
	Row Axis = "row"
	// Slot runs over the items of a history, so figures label it with their titles.
	Slot Axis = "history"
	// Candidate runs over the items that a click model is asked about.
	Candidate Axis = "candidate"
	// HistoryField runs over the fields that describe a behaviour, so figures label them by name.
	HistoryField Axis = "behaviour's field"
	// CandidateField runs over the same fields, of the candidate.
	CandidateField Axis = "candidate's field"
	// Feature runs over the fields that a click model's head gets.
	Feature Axis = "field"
)

// Exposed is a tensor that a block has named for inspection.
type Exposed struct {
	Name  string
	Scope string // where in the model, such as "/block 1/attention"
	Node  *Node
	Axes  []Axis
}

// Expose names x for Inspect and returns it. It adds nothing to a graph that nobody watches, so training pays nothing.
func Expose(scope *model.Scope, name string, x *Node, axes ...Axis) *Node {
	if len(axes) != x.Rank() {
		exceptions.Panicf("Expose(%q) names %d axes, but the tensor's shape is %s", name, len(axes), x.Shape())
	}
	if watch, ok := hook[func(Exposed)](x.Graph(), watcherHook); ok {
		watch(Exposed{Name: name, Scope: scope.Scope(), Node: x, Axes: axes})
	}
	return x
}

// Watch calls watch for each tensor that is exposed in the graph from now on.
func Watch(g *Graph, watch func(Exposed)) { model.SetGraphParam(g, watcherHook, watch) }
