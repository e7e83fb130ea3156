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
func encode(t *engine.Tracer[*Example], network ranking.Network, sizes Sizes, shape ranking.Shape) *Node {
	rows, length := shape.Rows, shape.Length
	in := ranking.Input{
		Items:    blocks.IDs{Node: t.Ints(func(e *Example) []int32 { return e.Items }, rows, length), Count: sizes.Items},
		Ages:     blocks.IDs{Node: t.Ints(func(e *Example) []int32 { return e.Ages }, rows, length), Count: length},
		Users:    blocks.IDs{Node: t.Ints(func(e *Example) []int32 { return e.Users }, shape.Queries), Count: sizes.Users},
		Segments: t.Ints(func(e *Example) []int32 { return e.Segments }, rows, length),
		Starts:   t.Bools(func(e *Example) []bool { return e.Starts }, rows, length),
		Pick: func(slots *Node) *Node {
			slots.AssertDims(rows, length, -1)
			flat := Reshape(slots, rows*length, -1)
			if shape.EverySlot {
				return flat
			}
			return Gather(flat, t.Ints(func(e *Example) []int32 { return e.Slots }, shape.Queries, 1))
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

// meanLoss traces the mean loss over a batch's real targets.
func meanLoss(t *engine.Tracer[*Example], network ranking.Network, sizes Sizes, shape ranking.Shape, s *Sampler) *Node {
	queries := encode(t, network, sizes, shape)
	scores := TraceNegatives(t, s, shape, func(e *Example) *Example { return e }, queries, func(items *Node) *Node {
		return network.Candidates(t.Scope(), blocks.IDs{Node: items, Count: sizes.Items})
	})
	next := t.Ints(func(e *Example) []int32 { return e.Next }, shape.Queries, shape.Targets)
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

// TraceNegatives traces the scores of queries [Q, D] for the negatives of the example that get takes from a batch. It leaves
// Positive to the caller.
func TraceNegatives[B any](t *engine.Tracer[B], s *Sampler, shape ranking.Shape, get func(B) *Example, queries *Node, vectors func(items *Node) *Node) blocks.Scores {
	columns := s.columns(shape)
	dims, product := []int{columns}, "qd,kd->qk"
	if s.PerQuery {
		dims, product = []int{shape.Queries, columns}, "qd,qkd->qk"
	}
	negatives := vectors(t.Ints(func(b B) []int32 { return get(b).negatives }, dims...))
	if negatives.Shape().Dim(-1) != queries.Shape().Dim(1) {
		exceptions.Panicf("Encode returns vectors of width %d, but Candidates of width %d", queries.Shape().Dim(1), negatives.Shape().Dim(-1))
	}
	scores := blocks.Scores{
		Negative: Einsum(product, queries, negatives),
		Allowed:  t.Bools(func(b B) []bool { return get(b).allowed }, shape.Queries, columns),
	}
	if s.Corrected {
		correction := t.Floats(func(b B) []float32 { return get(b).correction }, dims...)
		scores.Negative = Sub(scores.Negative, ExpandLeftToRank(correction, 2))
	}
	return scores
}
