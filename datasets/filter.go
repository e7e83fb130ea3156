package datasets

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"
)

// filter makes a log from another. Its String holds all its settings, because it goes into the store's keys.
type filter interface {
	fmt.Stringer
	// apply also returns, for each event of the new log, the event of l that it came from.
	apply(l *Log) (filtered *Log, events []int32, err error)
}

// KCore keeps the largest part of the log in which every user and every item has at least k positive events.
func (s Source) KCore(k int) Source { return s.with(kCore(k)) }

// SampleUsers keeps n users drawn at random, or all if there are no more.
// With one seed, a larger sample contains a smaller one.
func (s Source) SampleUsers(n int, seed uint64) Source { return s.with(userSample{n, seed}) }

// Between keeps the events at or after from, and before to. A zero time leaves that end open.
func (s Source) Between(from, to time.Time) Source { return s.with(window{from, to}) }

// ShuffleTies puts a user's events that share one time in random order. The file's order of such events is often an
// accident, and a model can learn it.
func (s Source) ShuffleTies(seed uint64) Source { return s.with(tieShuffle(seed)) }

// ShuffleLabels deals the labels of a log's impressions out at random. It is a control: no model can beat chance on
// the result, unless the answers leak.
func (s Source) ShuffleLabels(seed uint64) Source { return s.with(labelShuffle(seed)) }

func (s Source) with(f filter) Source {
	s.filters = append(slices.Clone(s.filters), f)
	return s
}

// applyFilters returns the filtered log and, for each filter, the events of its input that it kept.
func applyFilters(l *Log, filters []filter) (*Log, [][]int32, error) {
	var kept [][]int32
	for _, f := range filters {
		filtered, events, err := f.apply(l)
		if err != nil {
			return nil, nil, err
		}
		if len(events) == 0 {
			return nil, nil, fmt.Errorf("the filter %q leaves none of the %d events", f, l.Len())
		}
		l, kept = filtered, append(kept, events)
	}
	return l, kept, nil
}

// keepWhere is apply for a filter that only selects events.
func keepWhere(l *Log, keeps func(event int) bool) (*Log, []int32, error) {
	events := slices.DeleteFunc(allEvents(l), func(event int32) bool { return !keeps(int(event)) })
	return pickEvents(l, events), events, nil
}

func allEvents(l *Log) []int32 {
	events := make([]int32, l.Len())
	for event := range events {
		events[event] = int32(event)
	}
	return events
}

type kCore int

func (k kCore) String() string { return fmt.Sprintf("%d-core", int(k)) }

func (k kCore) apply(l *Log) (*Log, []int32, error) {
	if k < 1 {
		return nil, nil, fmt.Errorf("KCore needs k of at least 1, not %d", int(k))
	}
	keeps := func(int) bool { return true }
	// Dropping a user can put an item below k, and the other way round: repeat until nothing changes.
	for before := -1; ; {
		byUser, byItem := make([]kCore, l.Users.Len()+1), make([]kCore, l.Items.Len()+1)
		left := 0
		for event := range l.Len() {
			if l.Positive(event) && keeps(event) {
				byUser[l.User[event]]++
				byItem[l.Item[event]]++
				left++
			}
		}
		keeps = func(event int) bool { return byUser[l.User[event]] >= k && byItem[l.Item[event]] >= k }
		if left == before {
			return keepWhere(l, keeps)
		}
		before = left
	}
}

type userSample struct {
	n    int
	seed uint64
}

func (s userSample) String() string { return fmt.Sprintf("sample of %d users (seed %d)", s.n, s.seed) }

func (s userSample) apply(l *Log) (*Log, []int32, error) {
	if s.n < 1 {
		return nil, nil, fmt.Errorf("SampleUsers needs at least 1 user, not %d", s.n)
	}
	rank := rand.New(rand.NewPCG(s.seed, 0)).Perm(l.Users.Len())
	return keepWhere(l, func(event int) bool { return rank[l.User[event]-1] < s.n })
}

type window struct{ from, to time.Time }

func (w window) String() string {
	spell := func(t time.Time, open string) string {
		switch {
		case t.IsZero():
			return open
		case t.UnixMilli()%dayMillis == 0:
			return t.UTC().Format(time.DateOnly)
		default:
			return t.UTC().Format(time.RFC3339Nano)
		}
	}
	return "from " + spell(w.from, "the start") + " until " + spell(w.to, "the end")
}

func (w window) apply(l *Log) (*Log, []int32, error) {
	if l.Time == nil {
		return nil, nil, errors.New("this log has no times, so Between cannot filter it")
	}
	from, to := w.from.UnixMilli(), w.to.UnixMilli()
	return keepWhere(l, func(event int) bool {
		return (w.from.IsZero() || l.Time[event] >= from) && (w.to.IsZero() || l.Time[event] < to)
	})
}

type tieShuffle uint64

func (seed tieShuffle) String() string { return fmt.Sprintf("ties shuffled (seed %d)", uint64(seed)) }

func (seed tieShuffle) apply(l *Log) (*Log, []int32, error) {
	if l.Time == nil {
		return nil, nil, errors.New("this log has no times, so it has no ties to shuffle")
	}
	events, random := allEvents(l), rand.New(rand.NewPCG(uint64(seed), 0))
	for from, to := 0, 0; from < l.Len(); from = to {
		for to < l.Len() && l.User[to] == l.User[from] && l.Time[to] == l.Time[from] {
			to++
		}
		tied := events[from:to]
		random.Shuffle(len(tied), func(i, j int) { tied[i], tied[j] = tied[j], tied[i] })
	}
	return pickEvents(l, events), events, nil
}

type labelShuffle uint64

func (seed labelShuffle) String() string {
	return fmt.Sprintf("labels shuffled (seed %d)", uint64(seed))
}

// apply moves each label together with what follows from it.
func (seed labelShuffle) apply(l *Log) (*Log, []int32, error) {
	if l.Label == nil {
		return nil, nil, errors.New("this log has no labels to shuffle")
	}
	order := make([]int32, l.Len())
	for event, from := range rand.New(rand.NewPCG(uint64(seed), 0)).Perm(l.Len()) {
		order[event] = int32(from)
	}
	dealt := *l
	dealt.Label, dealt.Behaviour, dealt.Rating = pick(l.Label, order), pick(l.Behaviour, order), pick(l.Rating, order)
	return &dealt, allEvents(l), nil
}
