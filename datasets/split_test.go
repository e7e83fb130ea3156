package datasets

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/recnb/recnb/internal/testenv"
)

// drawLog makes a small log of impressions with many tied times.
func drawLog(t *rapid.T) *Log {
	var events table
	same(t, "header", events.setHeader(0, []string{"user", "item", "time", "label"}), nil)
	upTo := func(n int, name string) string { return fmt.Sprint(rapid.IntRange(0, n).Draw(t, name)) }
	for line := range rapid.IntRange(1, 60).Draw(t, "events") {
		same(t, "row", events.addRow(line, []string{upTo(5, "user"), upTo(6, "item"), upTo(20, "time"), upTo(1, "label")}), nil)
	}
	return testenv.Must(events.finish())
}

func TestLeaveOneOut(t *testing.T) {
	text := "user,item,label\n"
	for user, labels := range []string{"1111", "01010010", "0110"} {
		for _, label := range labels {
			text += fmt.Sprintf("%d,a,%c\n", user, label)
		}
	}
	same(t, "parts", testenv.Must(LeaveOneOut{}.Assign(testenv.Must(fileOf(t, text).Load()))), []Part{
		Train, Train, Valid, Test,
		Train, Train, Valid, Valid, Test, Test, Test, Unused,
		Train, Train, Train, Train,
	})
}

func TestByTimeNeverTrainsOnTheFuture(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l := drawLog(t)
		share := rapid.Float64Range(0.05, 0.45)
		parts, err := ByTime{share.Draw(t, "valid"), share.Draw(t, "test")}.Assign(l)
		if err != nil {
			same(t, "the only refusal", strings.Contains(err.Error(), "part empty"), true)
			return
		}
		used := map[Part]bool{}
		for a := range parts {
			used[parts[a]] = true
			for b := range parts {
				if parts[a] < parts[b] && l.Time[a] >= l.Time[b] {
					t.Fatalf("%v at %d is not before %v at %d", parts[a], l.Time[a], parts[b], l.Time[b])
				}
			}
		}
		same(t, "parts", used, map[Part]bool{Train: true, Valid: true, Test: true})
	})
}

func TestByTimeMeetsItsShares(t *testing.T) {
	text := "user,item,time\n"
	for i := range 100 {
		text += fmt.Sprintf("%d,a,%d\n", i%7, i)
	}
	l := testenv.Must(fileOf(t, text).Load())
	for split, want := range map[ByTime][3]int{{}: {80, 10, 10}, {Valid: 0.05, Test: 0.3}: {65, 5, 30}} {
		var got [3]int
		for _, part := range testenv.Must(split.Assign(l)) {
			got[part]++
		}
		same(t, split.String(), got, want)
	}
	_, err := ByTime{Valid: 0.5, Test: 0.5}.Assign(l)
	testenv.WantError(t, err, "less than 1")
	_, err = ByTime{}.Assign(testenv.Must(Beauty().Load()))
	testenv.WantError(t, err, "no times")
	_, err = AsSupplied{}.Assign(l)
	testenv.WantError(t, err, "without a split")
}

func TestNewestShareHoldsOutEachUsersEnd(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l, share := drawLog(t), rapid.Float64Range(0.01, 0.49)
		split := NewestShare{share.Draw(t, "valid"), share.Draw(t, "test")}
		parts := testenv.Must(split.Assign(l))
		for user := int32(1); int(user) <= l.Users.Len(); user++ {
			from, to := l.Span(user)
			want := []Part{Train, Valid, Test}
			if to-from < 3 {
				want = want[:1]
			}
			same(t, "parts in order", slices.Compact(slices.Clone(parts[from:to])), want)
		}
		clear(l.Label)
		same(t, "with other labels", testenv.Must(split.Assign(l)), parts)
	})
}

func TestNewestShareMeetsItsShares(t *testing.T) {
	l := testenv.Must(fileOf(t, "1"+strings.Repeat(" a", 10)).Load())
	same(t, "parts", testenv.Must(NewestShare{Test: 0.3}.Assign(l))[5:], []Part{Train, Valid, Test, Test, Test})
	_, err := NewestShare{Valid: -1}.Assign(l)
	testenv.WantError(t, err, "positive")
}

func TestLeaveOneOutHoldsOutTheLastTwoClicks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l := drawLog(t)
		clicks := map[int32][]Part{}
		for event, part := range testenv.Must(LeaveOneOut{}.Assign(l)) {
			if l.Label[event] {
				clicks[l.User[event]] = append(clicks[l.User[event]], part)
			}
		}
		for _, parts := range clicks {
			want := make([]Part, len(parts))
			if len(parts) >= 3 {
				want[len(want)-2], want[len(want)-1] = Valid, Test
			}
			same(t, "parts of the clicks", parts, want)
		}
	})
}
