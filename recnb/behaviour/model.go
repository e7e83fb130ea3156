// Package behaviour is what a model of the user-item graph is written against. Such a model gives every user and every item a
// vector, and an item's score is the dot product. It takes the multi-behaviour task, and the next-item task as one of a single behaviour.
//
// In shapes K counts the behaviours, with the target first. U and I count users and items, with row 0 for padding.
package behaviour

import (
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/ranking"
)

// Network is a model of the user-item graph.
type Network interface {
	// Embed computes the vectors from the graph.
	Embed(scope *model.Scope, g Edges) Vectors
	// Objective returns a batch's scalar loss.
	Objective(scope *model.Scope, v Vectors, b Batch) *Node
	// Plan says what the model reads and how it trains.
	Plan() Plan
}

// Stats describe the training data.
type Stats struct {
	ranking.Stats
	Targets int // the events of the target behaviour
}

// Adapter is a model whose defaults follow from the data.
type Adapter interface {
	// Adapt replaces each ranking.Auto. It is called on a copy of the model.
	Adapt(stats Stats)
}

// Axes of exposed tensors that figures label by name.
const (
	// Each runs over the K behaviours.
	Each blocks.Axis = "behaviour"
	// Auxiliary runs over the K-1 behaviours after the target.
	Auxiliary blocks.Axis = "auxiliary behaviour"
)

// Edges joins users to items. A user is one node for each behaviour, so that one propagation serves all behaviours.
// Its tables are [K·U; I].
type Edges struct {
	blocks.Adjacency
	Behaviours, Users, Items int
}

// Pass sends users' vectors [K, U, D] and items' [I, D] across the edges with spread, such as blocks.Adjacency.Mix. A user
// receives each behaviour apart, and an item their sum.
func (g Edges) Pass(spread func(blocks.Adjacency, *Node) *Node, users, items *Node) (toUsers, toItems *Node) {
	both := g.Unstack(spread(g.Adjacency, Concatenate([]*Node{Reshape(users, g.Behaviours*g.Users, -1), items}, 0)))
	return Reshape(both[0], g.Behaviours, g.Users, -1), both[1]
}

// Has is true where a user has an edge of a behaviour: [S] to [K, S].
func (g Edges) Has(users *Node) *Node {
	return IsPositive(Squeeze(OfUsers(Reshape(g.Unstack(g.Degrees)[0], g.Behaviours, g.Users, 1), users), 2))
}

// OfUsers picks some users from each behaviour's table: [K, U, D] and [S] to [K, S, D].
func OfUsers(tables, users *Node) *Node {
	behaviours, rows := tables.Shape().Dim(0), tables.Shape().Dim(1)
	ids := BroadcastPrefix(users, behaviours)
	ids = Add(ids, MulScalar(Iota(users.Graph(), ids.Shape(), 0), rows))
	return Gather(Reshape(tables, behaviours*rows, -1), InsertAxes(ids, -1))
}

// Vectors is what a Network makes of a graph.
type Vectors struct {
	Users *Node // [U, D]
	// Items maps ids [...] to [..., D]. It is a function because a step needs few of them.
	Items func(ids *Node) *Node
	// Views [K, U, D] is each user as one behaviour alone shows them. It may be nil.
	Views *Node
}

// Batch is a step as an Objective sees it. Each of its B rows is a target event, with one event of each other behaviour by the
// same user.
type Batch struct {
	Edges   Edges // the one that the vectors were made from
	Users   *Node // [B]
	Present *Node // [K, B] bool: false for padding, and where the user lacks the behaviour
	Losses  *Node // [K, B]: the ranking loss of each event against its negatives
	Squares *Node // [B]: the squared lengths of the target event's user, item and mean negative
	// SampleUsers and SampleItems [S] are distinct users and target items of the batch, for contrasts. Padding is 0.
	SampleUsers, SampleItems *Node
	// Dropped holds the vectors of two graphs that lack random edges, if the Plan asks for them.
	Dropped []Vectors
	// Hold must wrap what a network under MetaScope reads. It lets a gradient back through only in the step that wants one.
	Hold func(*Node) *Node
}

// PerRow sums losses [k, S] where they are present, and divides by k and by the rows that are not padding.
func PerRow(losses, present, rows *Node) *Node {
	count := ReduceAllSum(ConvertDType(IsPositive(rows), losses.DType()))
	return Div(MaskedReduceAllSum(losses, present), MulScalar(MaxScalar(count, 1), losses.Shape().Dim(0)))
}
