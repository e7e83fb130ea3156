package recnb

import (
	"fmt"
	"strings"

	"github.com/recnb/recnb/internal/clicks"
	"github.com/recnb/recnb/internal/nextitem"
	"github.com/recnb/recnb/recnb/metrics"
)

// Protocol is how a result was measured. Numbers from different protocols never share a table.
type Protocol struct {
	Data       string
	Simulated  bool
	Split      string
	Negatives  int // 0 for all items, or on the click task for the log's own
	Popular    bool
	Supplied   bool // the negatives came with the data
	RemoveSeen bool
	Smoke      bool // a few steps of training only
	TestCases  int
	// Unreachable counts the test cases that are misses for every model: the target has no training event, or it is
	// a repeat and seen items are removed.
	Unreachable int

	Target string // the behaviour that the multi-behaviour task predicts
	Funnel bool   // see Task.KeepFunnel

	Click     bool // the click task, which the fields below describe
	Rated     bool // labels come from ratings and a Threshold
	Threshold float64
	Untimed   bool

	cases string // a hash of the cases and their candidates
}

func (o *openTask) protocol() Protocol {
	p := Protocol{Data: o.source.Name(), Simulated: o.source.Simulated(), Split: o.split.String(), Smoke: o.smoke}
	p.Target, p.Funnel = o.limits.Target, o.limits.KeepFunnel
	o.fillProtocol(&p)
	return p
}

// goal is the validation metric that picks the weights to keep, and that a study compares by default.
func (p Protocol) goal() metrics.Metric {
	if p.Click {
		return clicks.Goal
	}
	return nextitem.Goal
}

// String describes the protocol in one line.
func (p Protocol) String() string {
	data := p.Data
	if p.Simulated && !strings.Contains(strings.ToLower(data), "simulated") {
		data += " (simulated)"
	}
	if p.Target != "" {
		data += fmt.Sprintf(", target %q", p.Target)
	}
	if p.Funnel {
		data += " WITH THE FUNNEL KEPT (models see what led up to it)"
	}
	text := fmt.Sprintf("%s, %s, %s, %d test cases", data, p.Split, p.cased(), p.TestCases)
	if p.Unreachable > 0 {
		text += fmt.Sprintf(" (%d unreachable)", p.Unreachable)
	}
	if p.Smoke {
		text += "; SMOKE EFFORT: the numbers mean nothing"
	}
	return text
}

// cased says what a case is judged against.
func (p Protocol) cased() string {
	against := "all items"
	if p.Negatives > 0 {
		against = fmt.Sprintf("%d uniform negatives", p.Negatives)
		if p.Popular {
			against = fmt.Sprintf("%d negatives by popularity", p.Negatives)
		} else if p.Supplied {
			against = fmt.Sprintf("%d supplied negatives", p.Negatives)
		}
	}
	switch {
	case p.Target != "" && p.RemoveSeen && (p.Funnel || p.Negatives > 0):
		return fmt.Sprintf("ranked against %s, items with an earlier %q removed", against, p.Target)
	case !p.Click && p.RemoveSeen:
		return "ranked against " + against + ", seen items removed"
	case !p.Click:
		return "ranked against " + against + ", seen items kept"
	}
	var parts []string
	if p.Rated {
		parts = append(parts, fmt.Sprintf("a rating from %g is a click", p.Threshold))
	}
	if p.Negatives == 1 {
		against = strings.Replace(against, "negatives", "negative", 1)
	}
	if p.Negatives > 0 {
		parts = append(parts, against+" for each click")
	} else if !p.Rated {
		parts = append(parts, "logged impressions")
	}
	if p.Untimed {
		parts = append(parts, "no times (positions stand in for gaps and sessions)")
	}
	return strings.Join(parts, ", ")
}

// mustMatch refuses to put results of two protocols side by side.
func (p Protocol) mustMatch(other Protocol) error {
	switch {
	case p == other:
		return nil
	case p.String() == other.String():
		return fmt.Errorf("these results cannot be compared: both are %q, but their held-out cases differ", p)
	}
	return fmt.Errorf("these results cannot be compared: one is %q and another is %q", p, other)
}
