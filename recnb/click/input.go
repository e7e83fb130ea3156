package click

import (
	"net/url"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/recnb/blocks"
)

// Owner says what a field describes.
type Owner string

// The owners. The fields named "item" and "user" are the ids themselves.
const (
	OfItem  Owner = "item"
	OfUser  Owner = "user"
	OfEvent Owner = "event"
)

// Field is one column of a batch. Its ids are fed only if they are asked for. An id above Count stands for several values,
// and blocks.Table.Embed gives it their mean.
type Field struct {
	Name string
	Of   Owner
	// Candidates is [B, C]. It is nil for a field that is known only after a click.
	Candidates func() blocks.IDs
	// History is [B, L], and nil for a user's field.
	History func() blocks.IDs
	// Decoys is History with a popular item that is not the true one in each slot, as negatives for an auxiliary loss.
	Decoys func() blocks.IDs
}

// Scope is the field's own place in a scope.
func (f Field) Scope(scope *model.Scope) *model.Scope {
	return scope.At("%s %s", f.Of, url.PathEscape(f.Name))
}

// isID reports whether the field is the id of the user or item.
func (f Field) isID() bool { return f.Of != OfEvent && f.Name == string(f.Of) }

// GapBuckets is the number of values in Timing.Gaps.
const GapBuckets = 32

// Timing says when each behaviour happened. Each node is [B, L] of int32, and nil if the log does not tell.
type Timing struct {
	// Gaps is log2(1 + the seconds from the behaviour to the request), rounded down, and at most 31.
	Gaps *graph.Node
	// Sessions counts back from 1, which is the request's own session and may hold no click yet. A pause of over 30
	// minutes between neighbours starts a new one. Padding is 0.
	Sessions *graph.Node
	// LoggedSessions is the same, by the log's own session ids.
	LoggedSessions *graph.Node
}

// Input is a batch as ids. The newest click is in the last slot, and padding comes first.
type Input struct {
	Fields  []Field
	Present *graph.Node // [B, L]: false for padding
	Real    *graph.Node // [B, C]: false for padding
	Timing
	Related func(Relater, Side) RelatedIDs
}

// Behaviours is what a Matcher reads.
type Behaviours struct {
	Fields     []Field     // the F that describe a behaviour
	History    *graph.Node // [B, L, F, k]
	Candidates *graph.Node // [B, C, F, k]; zeros in a field that is known only after a click
}

// History is what an Interest reads.
type History struct {
	Items      *graph.Node // [B, L, D]; zeros for padding, and the newest click last
	Present    *graph.Node // [B, L]
	Candidates *graph.Node // [B, C, D]
	Real       *graph.Node // [B, C]
	Timing
	// Contrast returns the behaviours and a decoy for each, both [B, L, D] and encoded without regard to any candidate.
	Contrast func() (behaviours, decoys *graph.Node)
	// Related returns the items that a graph relates to each slot, or to each candidate.
	Related func(Relater, Side) Related
	// User returns the sum of the user's fields, the id among them: [B, C, k]. What training never saw adds nothing.
	User func() *graph.Node
}

// Pairs [B, C, L] is true where both the candidate and the slot are real.
func (h History) Pairs() *graph.Node {
	return graph.And(graph.InsertAxes(h.Real, 2), graph.InsertAxes(h.Present, 1))
}

// Apart gives each candidate a copy of its history: B becomes B·C, and C becomes 1.
func (h History) Apart() History {
	count := h.Real.Shape().Dim(1)
	repeat := func(x *graph.Node) *graph.Node {
		if x == nil {
			return nil
		}
		return joinRows(ForEach(graph.InsertAxes(x, 1), count))
	}
	alone := func(x *graph.Node) *graph.Node { return graph.InsertAxes(joinRows(x), 1) }
	return History{
		Items: repeat(h.Items), Present: repeat(h.Present),
		Candidates: alone(h.Candidates), Real: alone(h.Real),
		Timing: Timing{repeat(h.Gaps), repeat(h.Sessions), repeat(h.LoggedSessions)},
		Contrast: func() (*graph.Node, *graph.Node) {
			behaviours, decoys := h.Contrast()
			return repeat(behaviours), repeat(decoys)
		},
		Related: func(relater Relater, side Side) Related {
			r := h.Related(relater, side)
			if side == OfCandidates {
				return Related{alone(r.Vectors), alone(r.Filled)}
			}
			return Related{repeat(r.Vectors), repeat(r.Filled)}
		},
		User: func() *graph.Node { return alone(h.User()) },
	}
}

// ForEach repeats what candidates share: [B, 1, ...] to [B, count, ...].
func ForEach(x *graph.Node, count int) *graph.Node {
	dims := x.Shape().Clone().Dimensions
	dims[1] = count
	return graph.BroadcastToDims(x, dims...)
}

// joinRows maps [B, C, ...] to [B·C, ...].
func joinRows(x *graph.Node) *graph.Node {
	return graph.Reshape(x, append([]int{-1}, x.Shape().Dimensions[2:]...)...)
}

// Features is what a Head reads.
type Features struct {
	Interest  *graph.Node // [B, C, W]
	Candidate *graph.Node // [B, C, D], encoded like a behaviour
	// Fields [B, C, G, k] is every field that is known before the click: of the candidate, the request and the user.
	Fields  *graph.Node
	Crossed *graph.Node // [B, C, X] from a Crosser, or nil
	Real    *graph.Node // [B, C]
	// MLP has the model's Activation and Dropout, and no layers yet.
	MLP blocks.MLP
}
