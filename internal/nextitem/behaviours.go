package nextitem

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/recnb/ranking"
)

// Behaviours is what the multi-behaviour task adds to Data, and is empty on the next-item task. Its histories list pairs of a
// user and an item, each at its first event.
type Behaviours struct {
	BehaviourNames []string // the target first; hidden ones are left out
	Kinds          []int32  // by event of Train: bit k is set if the pair has behaviour k
	Auxiliary      []bool   // by event of All: the pair lacks the target behaviour
	KeepsFunnel    bool
}

// mostBehaviours is what fits in an element of Kinds.
const mostBehaviours = 31

// Targeted lists the seen items that have the target behaviour. On the next-item task that is all of them.
func (d *Data) Targeted(c Case) (items []int32) {
	for i, item := range d.Seen(c) {
		if d.Auxiliary == nil || !d.Auxiliary[int(d.All.Ends[c.User-1])+i] {
			items = append(items, item)
		}
	}
	return items
}

// ByBehaviour divides Train by behaviour, the target first. On the next-item task every event is of the target.
func (d *Data) ByBehaviour() []ranking.Histories {
	if d.Kinds == nil {
		return []ranking.Histories{d.Train}
	}
	all := make([]ranking.Histories, len(d.BehaviourNames))
	for k := range all {
		h := ranking.NewHistories(d.Items)
		for user, end := range d.Train.Ends[1:] {
			for event := d.Train.Ends[user]; event < end; event++ {
				if d.Kinds[event]>>k&1 == 1 {
					h.Events = append(h.Events, d.Train.Events[event])
				}
			}
			h.Ends = append(h.Ends, int32(len(h.Events)))
		}
		all[k] = h
	}
	return all
}

// BehavioursOf names the behaviours of a training pair, or none for another pair.
func (d *Data) BehavioursOf(user, item int32) (names []string) {
	if int(user) > d.Users {
		return nil
	}
	at := int32(slices.Index(d.Train.Of(user), item))
	for k, name := range d.BehaviourNames {
		if at >= 0 && d.Kinds[d.Train.Ends[user-1]+at]>>k&1 == 1 {
			names = append(names, name)
		}
	}
	return names
}

// BehaviourCounts describes one behaviour's training pairs.
type BehaviourCounts struct {
	Name         string
	Pairs, Users int
	WithTarget   int // the pairs that have the target behaviour too
}

func (d *Data) countBehaviours() (all []BehaviourCounts) {
	histories := d.ByBehaviour()
	for k, name := range d.BehaviourNames {
		counts := BehaviourCounts{Name: name, Pairs: len(histories[k].Events), Users: len(slices.Compact(histories[k].Ends)) - 1}
		for _, kind := range d.Kinds {
			counts.WithTarget += int(kind >> k & kind & 1)
		}
		all = append(all, counts)
	}
	return all
}

// prepareBehaviours is Prepare for the multi-behaviour task. hide flags the log's hidden behaviours, and may be nil.
func prepareBehaviours(log *datasets.Log, split datasets.Split, limits Limits, hide []bool) (*Data, error) {
	names, bits, err := behaviourBits(log, limits.Target, hide)
	if err != nil {
		return nil, err
	}
	p := pairing{log: log, bits: bits, kinds: make([]int32, log.Len())}
	if err := p.holdOut(split); err != nil {
		return nil, err
	}
	for user := int32(1); int(user) <= log.Users.Len(); user++ {
		p.mergePairs(user, limits.KeepFunnel)
	}
	timelines := timelinesOf(log, p.parts)
	for _, t := range timelines { // auxiliary events that follow the validation event train too
		slices.SortStableFunc(t.events, func(a, b int32) int { return int(p.parts[a]) - int(p.parts[b]) })
	}
	d := assemble(log, p.parts, timelines, limits, func(event int32) bool { return p.kinds[event] == 0 })
	d.BehaviourNames, d.KeepsFunnel = names, limits.KeepFunnel
	for i, t := range timelines {
		var readable []int32
		for place, event := range t.events {
			if d.Auxiliary = append(d.Auxiliary, p.kinds[event]&1 == 0); place < t.trained && p.kinds[event] != 0 {
				readable = append(readable, p.kinds[event])
			}
		}
		if t.trained > 0 {
			d.Kinds = append(d.Kinds, readable[len(readable)-len(d.Train.Of(int32(i+1))):]...)
		}
	}
	return d, d.checkSplit(split, fmt.Sprintf("items with the behaviour %q", limits.Target))
}

// behaviourBits lists the behaviours that are not hidden, the target first, and gives each of the log's its bit, or 0.
func behaviourBits(log *datasets.Log, target string, hide []bool) (names []string, bits []int32, err error) {
	if log.Behaviour == nil {
		return nil, nil, errors.New("the multi-behaviour task needs a log with a behaviour column; without one, use the next-item task")
	}
	isTarget, err := log.BehavioursNamed([]string{target})
	if err != nil {
		return nil, nil, err
	}
	unnamed := false
	for event, behaviour := range log.Behaviour {
		unnamed = unnamed || behaviour == 0 && log.Positive(event)
	}
	names, bits = []string{target}, make([]int32, len(isTarget))
	for index, name := range slices.Concat([]string{"(unnamed)"}, log.Behaviours.IDs()[1:]) {
		switch hidden := hide != nil && hide[index]; {
		case hidden && isTarget[index]:
			return nil, nil, fmt.Errorf("the target behaviour %q cannot be hidden", target)
		case isTarget[index]:
			bits[index] = 1
		case !hidden && (index > 0 || unnamed):
			bits[index], names = 1<<len(names), append(names, name)
		}
	}
	if len(names) > mostBehaviours {
		return nil, nil, fmt.Errorf("the log has %d behaviours, and the multi-behaviour task takes at most %d", len(names), mostBehaviours)
	}
	return names, bits, nil
}

// pairing turns a log's events into pairs of a user and an item.
type pairing struct {
	log   *datasets.Log
	bits  []int32         // by behaviour
	parts []datasets.Part // by event
	kinds []int32         // by event; set for the one that stands for its pair
}

// firstTargets lists the event at which a user first did the target behaviour to each item.
func (p *pairing) firstTargets(user int32) (events []int) {
	met := map[int32]bool{}
	for event, to := p.log.Span(user); event < to; event++ {
		if item := p.log.Item[event]; p.log.Positive(event) && p.bits[p.log.Behaviour[event]] == 1 && !met[item] {
			met[item], events = true, append(events, event)
		}
	}
	return events
}

// holdOut assigns the parts. Leave-one-out counts target events only. Where it, or a supplied split, has no validation part of
// target events, each user with two or more training targets gives the newest.
func (p *pairing) holdOut(split datasets.Split) (err error) {
	if p.parts, err = split.Assign(p.log); err != nil {
		return err
	}
	switch split.(type) {
	case datasets.LeaveOneOut:
		p.testOnLastTarget()
	case datasets.AsSupplied:
		if !p.releaseMixedValidation() {
			return nil
		}
	default:
		return nil
	}
	for user := int32(1); int(user) <= p.log.Users.Len(); user++ {
		trained := slices.DeleteFunc(p.firstTargets(user), func(event int) bool { return p.parts[event] != datasets.Train })
		if len(trained) >= 2 {
			p.parts[p.newestOf(trained, user)] = datasets.Valid
		}
	}
	return nil
}

// newestOf picks the newest of a user's events, and among those of one time, such as a basket, any. A matrix lists ties by id,
// where the last is mostly the rarest item.
func (p *pairing) newestOf(events []int, user int32) int {
	last := events[len(events)-1]
	events = slices.DeleteFunc(events, func(event int) bool {
		return event != last && (p.log.Time == nil || p.log.Time[event] < p.log.Time[last])
	})
	return events[rand.New(rand.NewPCG(uint64(user), 0)).IntN(len(events))]
}

// testOnLastTarget trains on what came before the last target of each user who has two or more.
func (p *pairing) testOnLastTarget() {
	clear(p.parts)
	for user := int32(1); int(user) <= p.log.Users.Len(); user++ {
		if targets := p.firstTargets(user); len(targets) >= 2 {
			last := targets[len(targets)-1]
			p.parts[last] = datasets.Test
			for _, end := p.log.Span(user); last+1 < end; end-- {
				p.parts[end-1] = datasets.Unused
			}
		}
	}
}

// releaseMixedValidation returns the validation part to training if it holds other behaviours than the target.
func (p *pairing) releaseMixedValidation() (released bool) {
	for event, part := range p.parts {
		released = released || part == datasets.Valid && p.log.Positive(event) && p.bits[p.log.Behaviour[event]] != 1
	}
	for event, part := range p.parts {
		if released && part == datasets.Valid {
			p.parts[event] = datasets.Train
		}
	}
	return released
}

// mergePairs leaves one event of each of a user's pairs in use. A held-out pair has none in training, unless its funnel is kept.
func (p *pairing) mergePairs(user int32, keepFunnel bool) {
	held, first := map[int32]int{}, map[int32]int{}
	for _, event := range p.firstTargets(user) {
		if p.parts[event] == datasets.Valid || p.parts[event] == datasets.Test {
			held[p.log.Item[event]], p.kinds[event] = event, 1
		}
	}
	for event, to := p.log.Span(user); event < to; event++ {
		item := p.log.Item[event]
		switch target, isHeld := held[item]; {
		case isHeld && event == target:
		case !p.log.Positive(event), p.parts[event] != datasets.Train, isHeld && (!keepFunnel || event > target):
			p.parts[event] = datasets.Unused
		default:
			if _, met := first[item]; met {
				p.parts[event] = datasets.Unused
			} else {
				first[item] = event
			}
			p.kinds[first[item]] |= p.bits[p.log.Behaviour[event]]
		}
	}
}
