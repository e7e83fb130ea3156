package nextitem

import (
	"github.com/gomlx/compute/dtypes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/support/exceptions"

	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/ranking"
)

// Sizes are the numbers of users and items that a model was trained on.
type Sizes struct{ Users, Items int }

// encode traces the model's encoder on batches of a shape: [Q, D].
func encode(t *engine.Tracer[*example], network ranking.Network, sizes Sizes, shape ranking.Shape) *Node {
	rows, length := shape.Rows, shape.Length
	in := ranking.Input{
		Items:    blocks.IDs{Node: t.Ints(func(e *example) []int32 { return e.Items }, rows, length), Count: sizes.Items},
		Ages:     blocks.IDs{Node: t.Ints(func(e *example) []int32 { return e.Ages }, rows, length), Count: length},
		Users:    blocks.IDs{Node: t.Ints(func(e *example) []int32 { return e.Users }, shape.Queries), Count: sizes.Users},
		Segments: t.Ints(func(e *example) []int32 { return e.Segments }, rows, length),
		Starts:   t.Bools(func(e *example) []bool { return e.Starts }, rows, length),
		Pick: func(slots *Node) *Node {
			slots.AssertDims(rows, length, -1)
			flat := Reshape(slots, rows*length, -1)
			if shape.EverySlot {
				return flat
			}
			return Gather(flat, t.Ints(func(e *example) []int32 { return e.Slots }, shape.Queries, 1))
		},
		Carry: func(width int, step func(*Node) *Node) { t.Carry(step, rows, width) },
	}
	queries := network.Encode(t.Scope(), in)
	if queries.Rank() != 2 || queries.Shape().Dim(0) != shape.Queries {
		exceptions.Panicf("Encode returned shape %s, not one vector for each of the %d queries; end it with in.Pick",
			queries.Shape(), shape.Queries)
	}
	return queries
}

// candidates traces the vectors of the items that get takes from a batch.
func candidates[B any](t *engine.Tracer[B], network ranking.Network, sizes Sizes, get func(B) []int32, dims ...int) *Node {
	return network.Candidates(t.Scope(), blocks.IDs{Node: t.Ints(get, dims...), Count: sizes.Items})
}

// meanLoss traces the mean loss over a batch's real targets.
func meanLoss(t *engine.Tracer[*example], network ranking.Network, sizes Sizes, shape ranking.Shape, s *sampler) *Node {
	queries, columns := encode(t, network, sizes, shape), s.columns(shape)
	negativeDims, product := []int{columns}, "qd,kd->qk"
	if s.PerQuery {
		negativeDims, product = []int{shape.Queries, columns}, "qd,qkd->qk"
	}
	negatives := candidates(t, network, sizes, func(e *example) []int32 { return e.negatives }, negativeDims...)
	if negatives.Shape().Dim(-1) != queries.Shape().Dim(1) {
		exceptions.Panicf("Encode returns vectors of width %d, but Candidates of width %d", queries.Shape().Dim(1), negatives.Shape().Dim(-1))
	}
	scores := blocks.Scores{
		Negative: Einsum(product, queries, negatives),
		Allowed:  t.Bools(func(e *example) []bool { return e.allowed }, shape.Queries, columns),
	}
	if s.Corrected {
		correction := t.Floats(func(e *example) []float32 { return e.correction }, negativeDims...)
		scores.Negative = Sub(scores.Negative, ExpandLeftToRank(correction, 2))
	}

	next := t.Ints(func(e *example) []int32 { return e.Next }, shape.Queries, shape.Targets)
	vectors := network.Candidates(t.Scope(), blocks.IDs{Node: next, Count: sizes.Items})
	positives := ReduceSum(Mul(InsertAxes(queries, 1), vectors), 2) // [Q, Targets]
	losses := make([]*Node, shape.Targets)
	for i := range losses {
		scores.Positive = Reshape(Slice(positives, AxisRange(), AxisElem(i)), shape.Queries)
		losses[i] = network.Recipe().Loss.PerQuery(scores)
	}
	present := IsPositive(next)
	count := ReduceAllSum(ConvertDType(present, dtypes.Float32))
	return Div(MaskedReduceAllSum(Stack(losses, 1), present), MaxScalar(count, 1))
}
