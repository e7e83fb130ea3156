package recnb

import (
	"fmt"
	"strings"
)

// Protocol is how a result was measured. Numbers from different protocols never share a table.
type Protocol struct {
	Data       string
	Simulated  bool
	Split      string
	Negatives  int // 0 for all items
	Popular    bool
	RemoveSeen bool
	Smoke      bool // a few steps of training only
	TestCases  int
	// Unreachable counts the test cases that are misses for every model: the target has no training event, or it is
	// a repeat and seen items are removed.
	Unreachable int

	cases string // a hash of the cases and their candidates
}

func (o *openTask) protocol() Protocol {
	rules := o.rules()
	p := Protocol{
		Data: o.source.Name(), Simulated: o.source.Simulated(), Split: o.split.String(),
		Negatives: rules.Negatives, Popular: rules.Popular && rules.Negatives > 0, RemoveSeen: rules.RemoveSeen,
		Smoke: o.smoke, TestCases: o.TestCases, Unreachable: o.ColdTargets, cases: o.CasesHash,
	}
	if rules.RemoveSeen {
		p.Unreachable += o.RepeatedTargets
	}
	return p
}

// String describes the protocol in one line.
func (p Protocol) String() string {
	data, against, seen := p.Data, "all items", "seen items kept"
	if p.Simulated && !strings.Contains(strings.ToLower(data), "simulated") {
		data += " (simulated)"
	}
	if p.Popular {
		against = fmt.Sprintf("%d negatives by popularity", p.Negatives)
	} else if p.Negatives > 0 {
		against = fmt.Sprintf("%d uniform negatives", p.Negatives)
	}
	if p.RemoveSeen {
		seen = "seen items removed"
	}
	text := fmt.Sprintf("%s, %s, ranked against %s, %s, %d test cases", data, p.Split, against, seen, p.TestCases)
	if p.Unreachable > 0 {
		text += fmt.Sprintf(" (%d unreachable)", p.Unreachable)
	}
	if p.Smoke {
		text += "; SMOKE EFFORT: the numbers mean nothing"
	}
	return text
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
