package click

import (
	"slices"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
	"github.com/gomlx/gomlx/support/exceptions"

	"github.com/recnb/recnb/recnb/blocks"
)

// Logits runs a batch through the four slots, and returns the log-odds of a click on each candidate: [B, C].
func Logits(scope *model.Scope, network Network, in Input) *Node {
	f, rows, count := network.Slots(), in.Real.Shape().Dim(0), in.Real.Shape().Dim(1)
	e := newEmbedded(scope, f, in)

	history := History{Present: in.Present, Real: in.Real, Timing: in.Timing, Contrast: e.contrast}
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
	e := &embedded{scope: scope, frame: f, in: in, lookup: f.Embeddings.Open(scope.In("fields"), in, f.FieldWidth)}
	if e.Fields = f.Described(in.Fields); len(e.Fields) == 0 {
		exceptions.Panicf("no field describes a behaviour; keep \"item\" or a field of items in the task's Fields")
	}
	var history, candidates []*Node
	for _, field := range e.Fields {
		history = append(history, e.lookup(field, field.History()))
		if field.Candidates == nil {
			candidates = append(candidates, BroadcastToDims(ScalarZero(in.Real.Graph(), history[0].DType()),
				in.Real.Shape().Dim(0), in.Real.Shape().Dim(1), f.FieldWidth))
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
	for _, field := range e.in.Fields {
		if !e.frame.describes(field) && field.Candidates != nil && (e.frame.UserID || !field.IsID()) {
			vectors = append(vectors, e.lookup(field, field.Candidates()))
		}
	}
	if vectors == nil {
		exceptions.Panicf("no field is known before the click; keep \"item\" in the task's Fields")
	}
	return Stack(vectors, 2)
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
