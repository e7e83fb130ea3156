package behaviour

import (
	"errors"
	"fmt"

	"github.com/recnb/recnb/recnb/optimize"
	"github.com/recnb/recnb/recnb/ranking"
)

// Plan says what a Network reads and how it trains.
type Plan struct {
	Reads Reading
	Batch int // rows in one step. An epoch has a row for each event of the first behaviour
	// Mask takes a step's own pairs out of its graph, under every behaviour, as held-out pairs are.
	Mask    bool
	Sample  int     // the size of a Batch's samples for contrasts; 0 for none
	Dropped float64 // the share of pairs that each of a Batch's Dropped graphs lacks; 0 for no such graphs
	Meta    *Meta   // trains the variables under MetaScope; nil if there are none
	ranking.Training
}

// Reading is the behaviours that a model has as edges and as labels.
type Reading string

const (
	// TargetOnly reads one behaviour: the target.
	TargetOnly Reading = "target"
	// Merged reads one behaviour: any.
	Merged Reading = "merged"
	// Apart reads each behaviour as its own.
	Apart Reading = "apart"
)

// MetaScope is the scope, below an Objective's, of the variables that weigh the loss. The ordinary step leaves them alone.
const MetaScope = "meta"

// Meta is how the weights of a loss are learned, in two steps ahead of each ordinary one. The first moves a clone of the model
// on the step's batch, and the second runs the clone on a meta batch.
type Meta struct {
	Mode      Mode
	Users     int     // in a meta batch
	Events    int     // the most target events of each
	Rate      float64 // of the variables under MetaScope
	CloneRate float64 // of the clone's one step
	Held      float64 // in Bilevel, the share of target events that only meta batches get
}

// Mode is what the weights of a loss learn from.
type Mode string

const (
	// Authors lowers the weighted loss itself, in both steps, as the code of CML's authors does. The clone takes a first Adam
	// step, and no derivative passes through it.
	Authors Mode = "authors"
	// Bilevel lowers the clone's unweighted loss on held-out target events, through the clone's step of plain descent.
	Bilevel Mode = "bilevel"
)

// Check names a setting that is out of range.
func (p Plan) Check() error {
	switch {
	case p.Reads != TargetOnly && p.Reads != Merged && p.Reads != Apart:
		return fmt.Errorf("the setting Reads is %q; it takes target, merged or apart", p.Reads)
	case p.Loss == nil:
		return errors.New("the model has no Loss")
	}
	return errors.Join(optimize.AtLeast("Batch", p.Batch, 1), optimize.AtLeast("Sample", p.Sample, 0), optimize.Share("Dropped", p.Dropped),
		p.Meta.check(), p.Negatives.Check(), p.Settings.Check())
}

func (m *Meta) check() error {
	switch {
	case m == nil:
		return nil
	case m.Mode != Authors && m.Mode != Bilevel:
		return fmt.Errorf("the setting Meta.Mode is %q; it takes authors or bilevel", m.Mode)
	}
	return errors.Join(optimize.AtLeast("Meta.Users", m.Users, 2), optimize.AtLeast("Meta.Events", m.Events, 1),
		optimize.AtLeast("Meta.Rate", m.Rate, 0), optimize.AtLeast("Meta.CloneRate", m.CloneRate, 0), optimize.Share("Meta.Held", m.Held))
}
