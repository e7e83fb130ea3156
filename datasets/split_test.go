package datasets

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// drawLog makes a small log of impressions with many tied times.
func drawLog(t *rapid.T) *Log {
	var events table
	same(t, "header", events.setHeader([]string{"user", "item", "time", "label"}), nil)
	upTo := func(n int, name string) string { return fmt.Sprint(rapid.IntRange(0, n).Draw(t, name)) }
	for line := range rapid.IntRange(1, 60).Draw(t, "events") {
		same(t, "row", events.addRow(line, []string{upTo(5, "user"), upTo(6, "item"), upTo(20, "time"), upTo(1, "label")}), nil)
	}
	return must(events.finish())
}

func TestLeaveOneOut(t *testing.T) {
	text := "user,item,label\n"
	for user, labels := range []string{"1111", "01010010", "0110"} {
		for _, label := range labels {
			text += fmt.Sprintf("%d,a,%c\n", user, label)
		}
	}
	same(t, "parts", must(LeaveOneOut{}.Assign(must(fileOf(t, text).Load()))), []Part{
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
	l := must(fileOf(t, text).Load())
	for split, want := range map[ByTime][3]int{{}: {80, 10, 10}, {Valid: 0.05, Test: 0.3}: {65, 5, 30}} {
		var got [3]int
		for _, part := range must(split.Assign(l)) {
			got[part]++
		}
		same(t, split.String(), got, want)
	}
	_, err := ByTime{Valid: 0.5, Test: 0.5}.Assign(l)
	failsWith(t, err, "less than 1")
	_, err = ByTime{}.Assign(must(Beauty().Load()))
	failsWith(t, err, "no times")
	_, err = AsSupplied{}.Assign(l)
	failsWith(t, err, "without a split")
}
