package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
)

// Part says what an event is used for.
type Part uint8

// The parts of a split.
const (
	Train Part = iota
	Valid
	Test
	Unused
)

// String returns the part's name in lower case.
func (p Part) String() string { return [...]string{"train", "valid", "test", "unused"}[p] }

// Split divides a log's events into parts.
type Split interface {
	// Assign returns one Part per event.
	Assign(l *Log) ([]Part, error)
	// String names the split with all its settings.
	String() string
}

// LeaveOneOut holds out each user's last positive event for testing and the one
// before it for validation. A user with fewer than three only trains. An unclicked
// impression joins the part of the next positive event; those after the test event are Unused.
type LeaveOneOut struct{}

// String names the split.
func (LeaveOneOut) String() string { return "leave-one-out" }

// Assign returns one Part per event. It never fails.
func (LeaveOneOut) Assign(l *Log) ([]Part, error) {
	parts := make([]Part, l.Len())
	backwards := [...]Part{Unused, Test, Valid, Train} // by the positives met on the way back
	for user := int32(1); int(user) <= l.Users.Len(); user++ {
		from, to := l.Span(user)
		met := 0
		for event := to - 1; event >= from && met < 3; event-- {
			if l.Positive(event) {
				met++
			}
			parts[event] = backwards[met]
		}
		if met < 3 {
			clear(parts[from:to])
		}
	}
	return parts, nil
}

// NewestShare holds out each user's newest events for testing, and those before them for validation. Valid and Test
// are shares of a user's events, clicked or not; one left at zero is 0.1. A user with three or more gives at least one
// to each part, and one with fewer only trains. It never looks at a label, so it leaves the click rate as it is.
type NewestShare struct{ Valid, Test float64 }

// String names the split and its shares.
func (s NewestShare) String() string {
	valid, test := ByTime(s).shares()
	return fmt.Sprintf("each user's newest events held out (valid %g, test %g)", valid, test)
}

// Assign returns one Part per event.
func (s NewestShare) Assign(l *Log) ([]Part, error) {
	valid, test := ByTime(s).shares()
	if err := checkShares(s, valid, test); err != nil {
		return nil, err
	}
	parts := make([]Part, l.Len())
	for user := int32(1); int(user) <= l.Users.Len(); user++ {
		from, to := l.Span(user)
		if to-from < 3 {
			continue
		}
		count := func(share float64, most int) int { return min(max(int(math.Round(share*float64(to-from))), 1), most) }
		testFrom := to - count(test, to-from-2)
		for event := testFrom - count(valid, testFrom-from-1); event < to; event++ {
			if parts[event] = Valid; event >= testFrom {
				parts[event] = Test
			}
		}
	}
	return parts, nil
}

func checkShares(s Split, valid, test float64) error {
	if possible := valid > 0 && test > 0 && valid+test < 1; !possible {
		return fmt.Errorf("split %v: the shares must be positive and add up to less than 1", s)
	}
	return nil
}

// ByTime cuts the whole log at two moments, so that nothing is trained on the future.
// Valid and Test are shares of the events; one left at zero is 0.1. Events with the
// same time stay together, so the shares are met as closely as ties allow.
type ByTime struct{ Valid, Test float64 }

func (s ByTime) shares() (valid, test float64) { return cmp.Or(s.Valid, 0.1), cmp.Or(s.Test, 0.1) }

// String names the split and its shares.
func (s ByTime) String() string {
	valid, test := s.shares()
	return fmt.Sprintf("by time (valid %g, test %g)", valid, test)
}

// Assign returns one Part per event. It fails where a part would be empty.
func (s ByTime) Assign(l *Log) ([]Part, error) {
	valid, test := s.shares()
	if err := checkShares(s, valid, test); err != nil {
		return nil, err
	}
	if l.Time == nil {
		return nil, errors.New("this log has no times, so it cannot be split by time; use LeaveOneOut")
	}
	times := slices.Sorted(slices.Values(l.Time))
	validFrom, testFrom := nearestCut(times, 1-valid-test), nearestCut(times, 1-test)
	if validFrom == 0 || validFrom == testFrom || testFrom == len(times) {
		return nil, fmt.Errorf("split %v leaves a part empty: the log's %d events have too few distinct times", s, len(times))
	}
	parts := make([]Part, l.Len())
	for event, t := range l.Time {
		switch {
		case t >= times[testFrom]:
			parts[event] = Test
		case t >= times[validFrom]:
			parts[event] = Valid
		}
	}
	return parts, nil
}

// nearestCut returns the place in sorted times, closest to a share of them, that parts no tie.
func nearestCut(times []int64, share float64) int {
	want := int(math.Round(share * float64(len(times))))
	if want == len(times) {
		return want
	}
	before, _ := slices.BinarySearch(times, times[want])
	after, _ := slices.BinarySearch(times, times[want]+1)
	if after-want < want-before && after < len(times) || before == 0 {
		return after
	}
	return before
}

// AsSupplied is the split that came with the data, such as Yoochoose100K's files or a File's SplitFiles.
type AsSupplied struct{}

// String names the split.
func (AsSupplied) String() string { return "as supplied" }

// Assign returns one Part per event. It fails for data that came without a split.
func (AsSupplied) Assign(l *Log) ([]Part, error) {
	if l.Supplied == nil {
		return nil, errors.New("this log came without a split of its own; use LeaveOneOut or ByTime")
	}
	return slices.Clone(l.Supplied), nil
}
