package clicks

import (
	"slices"
	"sync"

	"github.com/gomlx/compute/dtypes"
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/click"
)

// input declares a batch's inputs. rowL2 holds engine.Vocabulary's L2 for each field, or is nil.
func (c *compiled) input(t *engine.Tracer[*Batch], shape Shape, rowL2 [][]float32) click.Input {
	schema := c.data.Schema
	slots := func(get func(*Batch) []int32) *Node { return t.Ints(get, shape.Rows, shape.Length) }
	in := click.Input{
		Present: t.Bools(func(b *Batch) []bool { return b.Present }, shape.Rows, shape.Length),
		Real:    t.Bools(func(b *Batch) []bool { return b.Real }, shape.Rows, shape.Candidates),
	}
	if schema.Timed {
		in.Gaps, in.Sessions = slots(func(b *Batch) []int32 { return b.Gaps }), slots(func(b *Batch) []int32 { return b.Sessions })
	}
	if schema.Sessions {
		in.LoggedSessions = slots(func(b *Batch) []int32 { return b.Logged })
	}
	for i, f := range schema.Fields {
		vocabulary := engine.Vocabulary{Sets: f.Sets}
		if rowL2 != nil {
			vocabulary.L2 = rowL2[i]
		}
		ids := func(side side, width int) func() blocks.IDs {
			return sync.OnceValue(func() blocks.IDs {
				get := func(b *Batch) []int32 { return b.column(columnKey{i, side}) }
				return blocks.IDs{Node: t.Values(vocabulary, get, shape.Rows, width), Count: f.Values}
			})
		}
		field := click.Field{Name: f.Name, Of: f.Of}
		if f.Ahead {
			field.Candidates = ids(ofCandidates, shape.Candidates)
		}
		if f.Of != click.OfUser {
			field.History, field.Decoys = ids(ofHistory, shape.Length), ids(ofDecoys, shape.Length)
		}
		in.Fields = append(in.Fields, field)
	}
	in.Related = func(relater click.Relater, side click.Side) click.RelatedIDs {
		return c.relatedInput(t, shape, c.relations.of(relater), side)
	}
	return in
}

func (c *compiled) relatedInput(t *engine.Tracer[*Batch], shape Shape, r *relation, side click.Side) click.RelatedIDs {
	dims := []int{shape.Rows, shape.Length, r.Groups}
	if side == click.OfCandidates {
		dims[1] = shape.Candidates
	}
	filled := make([]bool, len(r.IDs)/r.Members)
	for group := range filled {
		filled[group] = r.total(group) > 0
	}
	return click.RelatedIDs{
		Filled: t.Bools(func(b *Batch) []bool { return lookUp(filled, r.groups(b, side, 0)) }, dims...),
		Of: func(field click.Field) blocks.IDs {
			f := c.data.Fields[slices.IndexFunc(c.data.Fields, func(f Field) bool { return f.Name == field.Name && f.Of == field.Of })]
			get := func(b *Batch) []int32 { return r.groups(b, side, int32(f.Values)+1) }
			return blocks.IDs{Node: t.Values(engine.Vocabulary{Sets: r.sets(f)}, get, dims...), Count: f.Values}
		},
	}
}

// meanLoss traces the mean log loss over a batch's real candidates.
func (c *compiled) meanLoss(t *engine.Tracer[*Batch], shape Shape) *Node {
	in := c.input(t, shape, c.data.rowL2(c.Slots().RareL2))
	labels := t.Floats(func(b *Batch) []float32 { return b.Labels }, shape.Rows, shape.Candidates)
	losses := blocks.LogLoss(click.Logits(t.Scope(), c.Network, in), labels)
	return Div(MaskedReduceAllSum(losses, in.Real), MaxScalar(ReduceAllSum(ConvertDType(in.Real, dtypes.Float32)), 1))
}

// rowL2 divides a strength by the number of training events that have each value of each field.
func (d *Data) rowL2(strength float64) (all [][]float32) {
	if strength == 0 {
		return nil
	}
	for _, f := range d.Fields {
		pulls := make([]float32, f.Values+1)
		for _, e := range d.Train {
			if e.Item == 0 {
				continue
			}
			for _, value := range f.valuesOf(d.ownerOf(f, e)) {
				pulls[value]++
			}
		}
		for value, count := range pulls {
			pulls[value] = float32(strength) / max(count, 1)
		}
		all = append(all, pulls)
	}
	return all
}

// ownerOf is the index of an example in a field's Codes.
func (d *Data) ownerOf(f Field, e Example) int32 {
	switch f.Of {
	case click.OfItem:
		return e.Item
	case click.OfUser:
		return d.User[e.Event]
	default:
		return e.Event
	}
}
