package click

import (
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
)

// EmbeddingsFunc puts a function in the Embeddings slot.
type EmbeddingsFunc func(scope *model.Scope, in Input, width int) Lookup

// Open implements Embeddings.
func (f EmbeddingsFunc) Open(scope *model.Scope, in Input, width int) Lookup {
	return f(scope, in, width)
}

// EncoderFunc puts a function in the Encoder slot.
type EncoderFunc func(scope *model.Scope, fields *graph.Node) *graph.Node

// Encode implements Encoder.
func (f EncoderFunc) Encode(scope *model.Scope, fields *graph.Node) *graph.Node {
	return f(scope, fields)
}

// InterestFunc puts a function in the Interest slot.
type InterestFunc func(scope *model.Scope, h History) *graph.Node

// Summarise implements Interest.
func (f InterestFunc) Summarise(scope *model.Scope, h History) *graph.Node { return f(scope, h) }

// HeadFunc puts a function in the Head slot.
type HeadFunc func(scope *model.Scope, f Features) *graph.Node

// Logits implements Head.
func (f HeadFunc) Logits(scope *model.Scope, features Features) *graph.Node {
	return f(scope, features)
}
