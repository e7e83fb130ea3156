package click

import (
	"slices"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
	"github.com/gomlx/gomlx/support/exceptions"

	"github.com/recnb/recnb/recnb/blocks"
)

// FieldsScope is where the Embeddings are opened.
const FieldsScope = "fields"

// Logits runs a batch through the four slots, and returns the log-odds of a click on each candidate: [B, C].
func Logits(scope *model.Scope, network Network, in Input) *Node {
	f, rows, count := network.Slots(), in.Real.Shape().Dim(0), in.Real.Shape().Dim(1)
	e := newEmbedded(scope, f, in)

	history := History{Present: in.Present, Real: in.Real, Timing: in.Timing, Contrast: e.contrast, Related: e.related, User: e.user}
	history.Items, history.Candidates = blocks.Masked(e.encode(e.History), in.Present), e.encode(e.Candidates)
	features := Features{Candidate: history.Candidates, Fields: e.known(), Real: in.Real,
		MLP: blocks.MLP{Activation: f.Activation, Dropout: f.Dropout}}
	if matcher, ok := f.Encoder.(Matcher); ok {
		history = history.Apart()
		history.Items = blocks.Masked(joinRows(e.match(matcher)), history.Present)
	}

	interest := network.Summarise(scope.In("interest"), history)
	if own := history.Real.Shape(); interest.Rank() != 3 || interest.Shape().Dim(0) != own.Dim(0) ||
		interest.Shape().Dim(1) != 1 && interest.Shape().Dim(1) != own.Dim(1) {
		exceptions.Panicf("Summarise returned shape %s, not [%d, %d, any width] or [%[2]d, 1, any width]", interest.Shape(), own.Dim(0), own.Dim(1))
	}
	features.Interest = ForEach(Reshape(interest, rows, -1, interest.Shape().Dim(2)), count)

	if crosser, ok := network.(Crosser); ok {
		features.Crossed = crosser.Cross(scope.In("cross"), in)
	}
	logits := f.Head.Logits(scope.In("head"), features)
	if !slices.Equal(logits.Shape().Dimensions, []int{rows, count}) {
		exceptions.Panicf("the head returned shape %s, not [%d, %d]", logits.Shape(), rows, count)
	}
	return logits
}

// Described picks the fields that describe a behaviour.
func (f *Frame) Described(fields []Field) []Field {
	described := slices.DeleteFunc(slices.Clone(fields), func(field Field) bool { return !f.describes(field) })
	if f.FirstFields > 0 {
		return described[:min(f.FirstFields, len(described))]
	}
	return described
}

// Known picks the fields that the head gets, in the order of Features.Fields.
func (f *Frame) Known(fields []Field) []Field {
	others := slices.DeleteFunc(slices.Clone(fields), func(field Field) bool { return f.describes(field) || field.isID() && !f.UserID })
	return slices.DeleteFunc(append(f.Described(fields), others...), func(field Field) bool { return field.Candidates == nil })
}

func (f *Frame) describes(field Field) bool {
	return field.Of == OfItem || field.Of == OfEvent && f.Context
}

// embedded is a batch after the first slot.
type embedded struct {
	Behaviours
	scope  *model.Scope
	frame  *Frame
	in     Input
	lookup Lookup
	ahead  []*Node // [B, C, k] for each of Fields that a candidate has
}

func newEmbedded(scope *model.Scope, f *Frame, in Input) *embedded {
	e := &embedded{scope: scope, frame: f, in: in, lookup: f.Embeddings.Open(scope.In(FieldsScope), in, f.FieldWidth)}
	if e.Fields = f.Described(in.Fields); len(e.Fields) == 0 {
		exceptions.Panicf("no field describes a behaviour; keep \"item\" or a field of items in the task's Fields")
	}
	var history, candidates []*Node
	for _, field := range e.Fields {
		history = append(history, e.lookup(field, field.History()))
		if field.Candidates == nil {
			candidates = append(candidates, e.zeros(in.Real))
			continue
		}
		vectors := e.lookup(field, field.Candidates())
		candidates, e.ahead = append(candidates, vectors), append(e.ahead, vectors)
	}
	e.History, e.Candidates = Stack(history, 2), Stack(candidates, 2)
	return e
}

// known stacks the candidate's fields with those of the request and the user.
func (e *embedded) known() *Node {
	vectors := slices.Clone(e.ahead)
	for _, field := range e.frame.Known(e.in.Fields)[len(e.ahead):] {
		vectors = append(vectors, e.lookup(field, field.Candidates()))
	}
	if vectors == nil {
		exceptions.Panicf("no field is known before the click; keep \"item\" in the task's Fields")
	}
	return Stack(vectors, 2)
}

// zeros is a field's vector for each element of like.
func (e *embedded) zeros(like *Node) *Node {
	return Zeros(like.Graph(), shapes.Make(dtypes.Float32, slices.Concat(like.Shape().Dimensions, []int{e.frame.FieldWidth})...))
}

func (e *embedded) user() *Node {
	sum := e.zeros(e.in.Real)
	for _, field := range e.in.Fields {
		if field.Of == OfUser {
			sum = Add(sum, e.lookup(field, field.Candidates()))
		}
	}
	return sum
}

// related gives a group the fields of its items, and zeros for those of an event.
func (e *embedded) related(relater Relater, side Side) Related {
	ids := e.in.Related(relater, side)
	vectors := make([]*Node, len(e.Fields))
	for i, field := range e.Fields {
		if vectors[i] = e.zeros(ids.Filled); field.Of == OfItem {
			vectors[i] = e.lookup(field, ids.Of(field))
		}
	}
	return Related{blocks.Masked(e.encode(Stack(vectors, 3)), ids.Filled), ids.Filled}
}

// encode maps [..., F, k] to [..., D], without regard to any candidate.
func (e *embedded) encode(fields *Node) *Node {
	return e.project("projection", e.frame.Encoder.Encode(e.scope.At("encoder"), fields))
}

// match returns [B, C, L, D].
func (e *embedded) match(matcher Matcher) *Node {
	matched := matcher.Match(e.scope.At("encoder"), e.Behaviours)
	if matched.Shape().Dim(3) == matcher.Encode(e.scope.At("encoder"), e.Candidates).Shape().Dim(2) {
		return e.project("projection", matched)
	}
	if e.frame.Width == 0 {
		exceptions.Panicf("%T makes behaviours wider than candidates, so the setting Width must be above 0", matcher)
	}
	return e.project("history projection", matched)
}

func (e *embedded) project(name string, x *Node) *Node {
	if e.frame.Width == 0 {
		return x
	}
	return blocks.Linear(e.scope.At("%s", name), x, e.frame.Width)
}

func (e *embedded) contrast() (behaviours, decoys *Node) {
	vectors := make([]*Node, len(e.Fields))
	for i, field := range e.Fields {
		vectors[i] = e.lookup(field, field.Decoys())
	}
	return e.encode(e.History), e.encode(Stack(vectors, 2))
}
