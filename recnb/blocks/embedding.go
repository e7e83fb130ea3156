package blocks

import (
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
	"github.com/gomlx/gomlx/ml/model/initializer"
)

// IDs is a node of int32 ids, of any shape, that run from 1 to Count. Ids below 1 are padding.
type IDs struct {
	*Node
	Count int
}

// Table describes an embedding table.
type Table struct {
	Width     int
	Deviation float64 // of the normal initial values
}

// Embed returns the table's row for each id: [...] to [..., Width]. Padding gives zeros.
// The scope names the table, so two calls with one scope share it.
func (t Table) Embed(scope *model.Scope, ids IDs) *Node {
	if host, ok := hook[RowFeeder](ids.Graph(), rowFeederHook); ok {
		return host.FeedRows(scope.Scope(), t, ids)
	}
	table := scope.WithInitializer(initializer.RandomNormalFn(scope, t.Deviation)).
		VariableWithShape("table", shapes.Make(dtypes.Float32, ids.Count+1, t.Width))
	return GatherRows(table.NodeValue(ids.Graph()), ids.Node)
}

// GatherRows returns table[id] for each id, and zeros for padding: [rows, D] and [...] to [..., D].
func GatherRows(table, ids *Node) *Node {
	rows := Gather(table, InsertAxes(MaxScalar(ids, 0), -1))
	return Where(GreaterThan(ids, ZerosLike(ids)), rows, ZerosLike(rows))
}

// RowFeeder keeps embedding tables outside the graph and feeds it only the rows that it reads. XLA copies every
// variable that a step updates, so a table inside the graph makes each step as slow as the catalogue is large.
type RowFeeder interface {
	FeedRows(name string, table Table, ids IDs) *Node
}

// SetRowFeeder makes every Embed in the graph go through host. recnb's trainer calls it.
func SetRowFeeder(g *Graph, host RowFeeder) { model.SetGraphParam(g, rowFeederHook, host) }
