package blocks

import (
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
	"github.com/gomlx/gomlx/support/exceptions"
)

// FieldWise brings out the fields of a behaviour that matter for a candidate. Its zero value is the whole block.
//
// The equations are a reconstruction of FwSeqBlock from its abstract and a summary, not the authors' own.
type FieldWise struct {
	Reading      FieldReading
	FrozenMemory bool // the memory stays the identity: a field meets only itself
	NoAttention  bool
	NoSkip       bool
	NoNorm       bool
}

// FieldReading is one of the formulas that fit the description of the attention.
type FieldReading string

// The readings, with X the behaviour, Z its match with the candidate and A the attention.
const (
	Scaled   FieldReading = ""         // F·A ⊙ Z
	Unscaled FieldReading = "unscaled" // A ⊙ Z
	Gate     FieldReading = "gate"     // A ⊙ X
	Pairwise FieldReading = "pairwise" // each field attends over the candidate's fields
)

// Apply maps behaviours x [B, L, F, k] and candidates t [B, C, F, k] to [B, C, L, F·k].
// It exposes "memory", and "memory strength": its magnitude times the lengths of the two fields' vectors.
func (w FieldWise) Apply(scope *model.Scope, x, t *Node) *Node {
	memory := w.memory(scope, x, t) // [F, F]: the behaviour's field, then the candidate's
	x = InsertAxes(x, 1)
	var y *Node
	if w.Reading == Pairwise {
		y = pairwise(scope, x, t, memory)
	} else {
		selector := Transpose(Einsum("bcgk,fg->bckf", t, memory), 2, 3)
		y = w.attend(scope, x, Mul(x, InsertAxes(selector, 2))) // [B, C, L, F, k]
	}
	if !w.NoSkip {
		y = Add(x, y)
	}
	return w.Finish(scope, y)
}

// attend weighs the fields of each behaviour, with a softmax over them for each channel. It exposes "field attention".
func (w FieldWise) attend(scope *model.Scope, x, match *Node) *Node {
	if w.NoAttention {
		return match
	}
	attention := Softmax(Linear(scope.In("attention"), match, x.Shape().Dim(4)), 3)
	Expose(scope, "field attention", ReduceMean(attention, 4), Row, Candidate, Slot, HistoryField)
	switch w.Reading {
	case Scaled:
		return MulScalar(Mul(attention, match), float64(x.Shape().Dim(3)))
	case Unscaled:
		return Mul(attention, match)
	case Gate:
		return Mul(attention, x)
	}
	exceptions.Panicf("there is no reading %q; leave it empty, or take %s, %s or %s", w.Reading, Unscaled, Gate, Pairwise)
	return nil
}

func pairwise(scope *model.Scope, x, t, memory *Node) *Node {
	scores := Mul(Einsum("blfk,bcgk->bclfg", Squeeze(x, 1), t), ExpandLeftToRank(memory, 5))
	return Mul(x, Einsum("bclfg,bcgk->bclfk", Softmax(scores), Linear(scope.In("attention"), t, t.Shape().Dim(3))))
}

// Finish joins the fields and normalises them together: [..., F, k] to [..., F·k].
func (w FieldWise) Finish(scope *model.Scope, y *Node) *Node {
	if y = JoinFields(y); w.NoNorm {
		return y
	}
	return Norm(scope.At("norm"), y)
}

// memory starts at 1/F everywhere, so that it shows no pattern that it has not learned.
func (w FieldWise) memory(scope *model.Scope, x, t *Node) *Node {
	fields := x.Shape().Dim(2)
	if x.Shape().Dim(3) != t.Shape().Dim(3) || fields != t.Shape().Dim(2) {
		exceptions.Panicf("behaviours %s and candidates %s must have the same fields, all of one width", x.Shape(), t.Shape())
	}
	square := shapes.Make(x.DType(), fields, fields)
	memory := ConvertDType(Equal(Iota(x.Graph(), square, 0), Iota(x.Graph(), square, 1)), x.DType())
	if !w.FrozenMemory {
		memory = AddScalar(Reshape(Weights(scope, x, "memory", fields*fields), fields, fields), 1/float64(fields))
	}
	length := func(vectors *Node) *Node { return Sqrt(ReduceMean(Square(vectors), 1, 3)) } // [B, F]
	lengths := Mul(InsertAxes(length(x), 2), InsertAxes(length(t), 1))
	Expose(scope, "memory strength", Mul(InsertAxes(Abs(memory), 0), lengths), Row, HistoryField, CandidateField)
	return Expose(scope, "memory", memory, HistoryField, CandidateField)
}

// JoinFields concatenates the fields: [..., F, k] to [..., F·k].
func JoinFields(x *Node) *Node {
	dims := x.Shape().Clone().Dimensions
	return Reshape(x, append(dims[:len(dims)-2], -1)...)
}
