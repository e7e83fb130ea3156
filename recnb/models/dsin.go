package models

import (
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
	"github.com/gomlx/gomlx/support/exceptions"

	"github.com/recnb/recnb/recnb"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/click"
	"github.com/recnb/recnb/recnb/optimize"
)

// DSIN reduces each session to a vector with self-attention, relates the sessions with a Bi-LSTM, and lets the candidate
// attend to both.
//
// Feng, Lv, Shen, Wang, Sun, Zhu and Yang, "Deep Session Interest Network for Click-Through Rate Prediction", IJCAI 2019.
type DSIN struct {
	DSINInterest
	ClickFrame
}

// NewDSIN returns DSIN with the settings that work best.
func NewDSIN() *DSIN {
	m := &DSIN{NewDSINInterest(), newFrame()}
	m.Rate = 0.01
	return m
}

// PaperDSIN returns DSIN with the sizes of its authors' code.
func PaperDSIN() *DSIN {
	m := &DSIN{NewDSINInterest(), paperFrame(4, 50, 4096, 200, 80)}
	m.Sessions, m.PerSession, m.Heads, m.Activation, m.Optimizer, m.Rate = 5, 10, 4, blocks.ReLU{}, optimize.Adagrad{}, 0.01
	return m
}

// Name implements recnb.Model.
func (*DSIN) Name() string { return "DSIN" }

// Ablation is the paper's two variants, and a control that cuts the history without looking at the clock.
func (*DSIN) Ablation() []recnb.Variant {
	return []recnb.Variant{
		recnb.NewVariant("positional encoding", func(m *DSIN) { m.Bias = false }),
		recnb.NewVariant("no Bi-LSTM", func(m *DSIN) { m.BiLSTM = false }),
		recnb.NewVariant("equal blocks", func(m *DSIN) { m.Cut = EqualBlocks }),
	}
}

// SessionCut says where sessions end.
type SessionCut string

// The cuts. The zero value is AtPauses, or EqualBlocks in a log without times.
const (
	AtPauses    SessionCut = "pauses" // of over 30 minutes
	AsLogged    SessionCut = "logged" // where the log's own session id changes
	EqualBlocks SessionCut = "blocks" // after every Window / Sessions clicks
)

// DSINInterest is the layers from sessions to the two activation units.
type DSINInterest struct {
	Cut        SessionCut
	Sessions   int  // the paper's K: only the newest count. The first is the request's own, and may be empty
	PerSession int  // the paper's T: only a session's newest behaviours count
	Bias       bool // the paper's bias encoding; otherwise sinusoids of the place in the session
	Heads      int
	BiLSTM     bool
	Unit       blocks.MLP // as in DIENInterest
}

// NewDSINInterest returns the settings that work best.
func NewDSINInterest() DSINInterest {
	return DSINInterest{Sessions: 5, PerSession: 20, Bias: true, Heads: 2, BiLSTM: true, Unit: blocks.MLP{Activation: blocks.ReLU{}}}
}

// Summarise implements click.Interest. It exposes "attention" within sessions, and "session attention" across them.
func (d DSINInterest) Summarise(scope *model.Scope, h click.History) *Node {
	must(optimize.AtLeast("Sessions", d.Sessions, 1), optimize.AtLeast("PerSession", d.PerSession, 1))
	interests, present := d.SessionInterests(scope, h) // [B, K, D] and [B, K], the newest first
	attend := func(scope *model.Scope, x *Node) *Node {
		pairs := And(InsertAxes(h.Real, 2), InsertAxes(present, 1))
		weights := blocks.Attend(relevance(scope, d.Unit, x, h.Candidates, pairs), present)
		return blocks.Weighted(blocks.Expose(scope, "session attention", weights, blocks.Row, blocks.Candidate, "session, newest first"), x)
	}
	plain := attend(scope.In("sessions"), interests)
	if !d.BiLSTM {
		return plain
	}
	return Concatenate([]*Node{plain, attend(scope.In("related sessions"), blocks.BiLSTM(scope.In("lstm"), interests, present))}, 2)
}

// SessionInterests attends within each session and then takes its mean. It also returns which sessions have a behaviour.
// The sessions stay side by side in the history's slots, so a short one costs no padding.
func (d DSINInterest) SessionInterests(scope *model.Scope, h click.History) (interests, present *Node) {
	sessions, places := d.divide(h) // [B, L]
	x := Add(h.Items, d.Encoding(scope.In("bias"), sessions, places, h.Items))
	x = BSTInterest{Heads: d.Heads, Hidden: 2 * x.Shape().Dim(2)}.Block(scope.In("within"), x, blocks.SameHistory(sessions))

	members := Transpose(OneHot(AddScalar(sessions, -1), d.Sessions, x.DType()), 1, 2) // [B, K, L]
	sizes := ReduceSum(members, 2)
	return Div(blocks.Weighted(members, x), InsertAxes(MaxScalar(sizes, 1), 2)), IsPositive(sizes)
}

// Encoding is one learned number for the session, one for the place in it and one for the channel, added: [B, L, D].
func (d DSINInterest) Encoding(scope *model.Scope, sessions, places, like *Node) *Node {
	width := like.Shape().Dim(2)
	if !d.Bias {
		return DivScalar(blocks.Sinusoids(places, like, width), float64(width)) // or they would drown the embeddings
	}
	number := func(name string, ids *Node, count int) *Node {
		return Einsum("bln,no->blo", OneHot(ids, count, like.DType()), InsertAxes(blocks.Weights(scope, like, name, count), 1))
	}
	channel := ExpandLeftToRank(blocks.Weights(scope, like, "channel", width), 3)
	return Add(Add(number("session", AddScalar(sessions, -1), d.Sessions), number("place", places, d.PerSession)), channel)
}

// divide returns each slot's session, from 1, and its place there, from 0, both counted from the newest. A slot that does
// not count has session 0.
func (d DSINInterest) divide(h click.History) (sessions, places *Node) {
	sessions = blocks.Masked(d.sessions(h), h.Present)
	together := ConvertDType(blocks.SameHistory(sessions), dtypes.Int32)
	places = Sub(ReduceSum(together, 2), ReduceSum(ConvertDType(blocks.Causal(blocks.SameHistory(sessions)), dtypes.Int32), 2))
	counts := And(LessOrEqual(sessions, ConstAs(sessions, d.Sessions)), LessThan(places, ConstAs(places, d.PerSession)))
	return blocks.Masked(sessions, counts), places
}

func (d DSINInterest) sessions(h click.History) *Node {
	switch {
	case d.Cut == AsLogged && h.LoggedSessions != nil:
		return h.LoggedSessions
	case (d.Cut == "" || d.Cut == AtPauses) && h.Sessions != nil:
		return h.Sessions
	case d.Cut == AsLogged || d.Cut == AtPauses:
		exceptions.Panicf("the Cut %q needs times or session ids that this log lacks; set it to %s", d.Cut, EqualBlocks)
	case d.Cut != "" && d.Cut != EqualBlocks:
		exceptions.Panicf("the setting Cut is %q; it takes %s, %s or %s", d.Cut, AtPauses, AsLogged, EqualBlocks)
	}
	slots := shapes.Make(dtypes.Int32, h.Present.Shape().Dimensions...)
	age := Sub(Const(h.Present.Graph(), int32(slots.Dim(1)-1)), Iota(h.Present.Graph(), slots, 1))
	return OnePlus(Div(age, ConstAs(age, (slots.Dim(1)+d.Sessions-1)/d.Sessions)))
}
