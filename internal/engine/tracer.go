package engine

import (
	"fmt"
	"slices"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
	"github.com/gomlx/gomlx/support/exceptions"

	"github.com/recnb/recnb/recnb/blocks"
)

// Tracer builds a graph whose inputs come from batches of type B.
type Tracer[B any] struct {
	Graph   *graph.Graph
	store   *model.Store
	program *Program[B]
	ids     map[*graph.Node]column[B]
	carried *graph.Node // what the next batch gets as its State
}

// Scope returns a fresh root scope, so that each part of a model may enter the same sub-scopes.
func (t *Tracer[B]) Scope() *model.Scope { return t.store.Scope("/").ResetVisited() }

// Ints adds an input that get takes from each batch.
func (t *Tracer[B]) Ints(get func(B) []int32, dims ...int) *graph.Node {
	return t.Values(Vocabulary{}, get, dims...)
}

// Values is Ints for the ids of a field, which may stand for sets of values.
func (t *Tracer[B]) Values(of Vocabulary, get func(B) []int32, dims ...int) *graph.Node {
	node := t.input(dtypes.Int32, dims, func(c *call[B]) any { return get(c.batch) })
	t.ids[node] = column[B]{get, of}
	return node
}

// Floats adds an input that get takes from each batch.
func (t *Tracer[B]) Floats(get func(B) []float32, dims ...int) *graph.Node {
	return t.input(dtypes.Float32, dims, func(c *call[B]) any { return get(c.batch) })
}

// Bools adds an input that get takes from each batch.
func (t *Tracer[B]) Bools(get func(B) []bool, dims ...int) *graph.Node {
	return t.input(dtypes.Bool, dims, func(c *call[B]) any { return get(c.batch) })
}

// Carry hands step the state that it returned for the batch before, or zeros for a Runner's first batch.
// The state is an input, so no gradient reaches earlier batches.
func (t *Tracer[B]) Carry(step func(state *graph.Node) *graph.Node, dims ...int) {
	if t.carried != nil {
		exceptions.Panicf("a model can carry only one state between batches")
	}
	t.program.stateSize = shapes.Make(dtypes.Float32, dims...).Size()
	t.carried = step(t.input(dtypes.Float32, dims, func(c *call[B]) any { return c.state }))
	t.carried.AssertDims(dims...)
}

func (t *Tracer[B]) input(dtype dtypes.DType, dims []int, flat func(*call[B]) any) *graph.Node {
	name := fmt.Sprintf("input%d", t.Graph.NumParameters())
	node := graph.Parameter(t.Graph, name, shapes.Make(dtype, dims...))
	t.program.feeds[name] = flat
	return node
}

// FeedRows implements blocks.RowFeeder. Ids that come straight from the batch are looked up on the host. Ids that
// the graph computes are unknown until it runs, so it gets the whole table.
func (t *Tracer[B]) FeedRows(name string, table blocks.Table, ids blocks.IDs) *graph.Node {
	spec := tableSpec{Table: table, rows: ids.Count + 1}
	if known, ok := t.program.tables[name]; ok && known != spec {
		exceptions.Panicf("the table %q is used as %+v and as %+v", name, known, spec)
	}
	t.program.tables[name] = spec
	if fed, ok := t.ids[ids.Node]; ok {
		return t.rows(name, table.Width, fed, ids.Shape().Dimensions)
	}
	all := make([]int32, spec.rows)
	for i := range all {
		all[i] = int32(i)
	}
	return blocks.GatherRows(t.rows(name, table.Width, column[B]{ids: func(B) []int32 { return all }}, []int{spec.rows}), ids.Node)
}

func (t *Tracer[B]) rows(table string, width int, from column[B], dims []int) *graph.Node {
	node := t.input(dtypes.Float32, slices.Concat(dims, []int{width}), func(c *call[B]) any {
		rows, source := c.room.([]float32), c.weights.Find(table)
		for i, id := range from.ids(c.batch) {
			if from.Sets.Of(id) != nil {
				source.meanOfSet(rows[i*width:(i+1)*width], from.Sets, id)
			} else {
				copy(rows[i*width:], source.Row(max(id, 0)))
			}
		}
		return rows
	})
	t.program.lookups = append(t.program.lookups, lookup[B]{table: table, column: from, node: node})
	return node
}

// bindVariables feeds the variables that the graph has read, and returns the trainable ones.
func (t *Tracer[B]) bindVariables() (trainable []*model.Variable) {
	for v := range t.store.IterVariables() {
		name, size := v.Path(), v.Shape().Size()
		switch {
		case !v.InUseByGraph(t.Graph):
		case isRandomState(v):
			t.program.feeds[name] = func(c *call[B]) any { return slices.Repeat([]uint64{c.noise}, size) }
		case v.DType() != dtypes.Float32:
			exceptions.Panicf("the variable %q must be float32", name)
		case v.ChangedInGraph(t.Graph) && (v.Trainable || !t.store.IsTraining(t.Graph)):
			exceptions.Panicf("the graph may change the variable %q only in training, and only if it is not trainable", name)
		default:
			t.program.variables = append(t.program.variables, v)
			t.program.feeds[name] = func(c *call[B]) any { return c.weights.Find(name).Floats }
			if v.Trainable {
				trainable = append(trainable, v)
			}
		}
	}
	return trainable
}
