// Package click is what a click model is written against. A model is four slots, and any choice in one works with any in
// the others:
//
//	Embeddings  a field's ids to vectors
//	Encoder     one behaviour's fields to a vector
//	Interest    the history to what it says about a candidate
//	Head        all that to the log-odds of a click
//
// A batch has B histories of L slots, and C candidates for each, so that work on a history is done once for all of them.
package click

import (
	"errors"
	"fmt"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/optimize"
	"github.com/recnb/recnb/recnb/ranking"
)

// Network is a click model that learns by gradient: a struct that embeds a Frame and an Interest.
type Network interface {
	Interest
	Slots() *Frame
}

// Embeddings is the slot that turns ids into vectors.
type Embeddings interface {
	// Open returns the lookup that the graph uses for every field, of histories and candidates alike.
	Open(scope *model.Scope, in Input, width int) Lookup
}

// Lookup returns the vector of each id of a field: [...] to [..., k]. Padding gives zeros.
type Lookup func(field Field, ids blocks.IDs) *graph.Node

// Encoder is the slot that turns one behaviour's fields into a vector.
type Encoder interface {
	// Encode maps [..., F, k] to [..., W]. Candidates go through it too.
	Encode(scope *model.Scope, fields *graph.Node) *graph.Node
}

// Matcher is an Encoder that reads each behaviour in the light of the candidate. Each candidate then has a history of its
// own, so the Interest's work is no longer shared.
type Matcher interface {
	Encoder
	// Match returns each behaviour's vector for each candidate: [B, C, L, W].
	Match(scope *model.Scope, in Behaviours) *graph.Node
}

// Interest is the slot that sums up a history.
type Interest interface {
	// Summarise returns [B, C, W], or [B, 1, W] if the candidate plays no part.
	Summarise(scope *model.Scope, h History) *graph.Node
}

// Head is the slot that predicts.
type Head interface {
	// Logits returns the log-odds of a click on each candidate: [B, C].
	Logits(scope *model.Scope, f Features) *graph.Node
}

// Crosser is a Network that gives its head features of its own, made from the ids.
type Crosser interface {
	// Cross returns [B, C, W].
	Cross(scope *model.Scope, in Input) *graph.Node
}

// Counter is a click model that knows only how often each item was shown and clicked in training.
type Counter interface {
	// LogOdds maps the counts, by item, to the log-odds of a click. Element 0 stands for items that training never saw.
	LogOdds(clicked, shown []float64) []float32
}

// Frame is all of a click model but its Interest.
type Frame struct {
	Embeddings Embeddings
	Encoder    Encoder
	Head       Head

	FieldWidth int // of each field's vector
	Width      int // a linear map takes the encoder's output to this width; 0 leaves it as it is
	Window     int // the most clicks that a prediction reads
	// Context lets a behaviour carry the fields of its event, such as its hour. Otherwise it is its item's fields alone,
	// and those of the request go straight to the head.
	Context     bool
	FirstFields int  // if above 0, a behaviour has only so many of its fields
	UserID      bool // the head also gets a vector for each user

	Graphs GraphRules

	Activation blocks.Activation // in the head
	Dropout    float64           // in the head
	// RareL2 is DIN's mini-batch-aware L2: a step pulls each row that it touches to zero, by this much over the number of
	// times that the row's value occurs in training.
	RareL2 float64
	Batch  int // examples in one step
	optimize.Settings
}

// Slots returns f, so that a model that embeds a Frame has the method.
func (f *Frame) Slots() *Frame { return f }

// Stats describe the training data. A model's defaults may follow from them.
type Stats struct {
	ranking.Stats     // of the clicks
	Examples      int // clicked or not
	Negatives     int // sampled for each click; 0 if they are the log's own
	Newest        int // if above 0, the task cuts histories to so many clicks
	Attributes    int // the fields of items, not counting their ids
}

// Adapter is a click model whose defaults follow from the data.
type Adapter interface {
	// Adapt replaces each ranking.Auto. It is called on a copy of the model.
	Adapt(stats Stats)
}

// mostWindow bounds the slots that a recurrent model unrolls, and the square of them that attention holds.
const mostWindow = 1000

// Check names a setting that is out of range.
func (f *Frame) Check() error {
	if f.Embeddings == nil || f.Encoder == nil || f.Head == nil || f.Activation == nil {
		return errors.New("the model's Embeddings, Encoder, Head and Activation must all be set; start from models.NewClick")
	}
	if f.Window > mostWindow {
		return fmt.Errorf("the setting Window is %d; it can be %d at most", f.Window, mostWindow)
	}
	return errors.Join(optimize.AtLeast("FieldWidth", f.FieldWidth, 1), optimize.AtLeast("Width", f.Width, 0),
		optimize.AtLeast("Window", f.Window, 1), optimize.AtLeast("FirstFields", f.FirstFields, 0), optimize.Share("Dropout", f.Dropout),
		optimize.AtLeast("RareL2", f.RareL2, 0), optimize.AtLeast("Batch", f.Batch, 1), f.Graphs.check(), f.Settings.Check())
}
