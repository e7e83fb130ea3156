package ranking_test

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/recnb/recnb/recnb/ranking"
)

func epoch(batcher ranking.Batcher, train ranking.Histories, seed uint64) []*ranking.Batch {
	count, batches := batcher.Epoch(train, rand.New(rand.NewPCG(seed, 0)))
	all := slices.Collect(batches)
	if len(all) != count {
		panic(fmt.Sprintf("%d batches were announced and %d came", count, len(all)))
	}
	return all
}

// queries yields each query that is not padding.
func queries(batches []*ranking.Batch) iter.Seq2[*ranking.Batch, int] {
	return func(yield func(*ranking.Batch, int) bool) {
		for _, b := range batches {
			for q, place := range b.Places {
				if place >= 0 && !yield(b, q) {
					return
				}
			}
		}
	}
}

// read is the history that a slot ends, within its row.
func read(b *ranking.Batch, slot int32) []int32 {
	from := int(slot)
	for !b.Starts[from] {
		from--
	}
	return b.Items[from : slot+1]
}

func count(from, to int32) (items []int32) {
	for item := from; item <= to; item++ {
		items = append(items, item)
	}
	return items
}

var anyHistories = rapid.Map(rapid.SliceOfN(rapid.SliceOfN(rapid.Int32Range(1, 50), 0, 130), 1, 12),
	func(histories [][]int32) ranking.Histories { return ranking.NewHistories(50, histories...) })

func ExampleWindows() {
	train := ranking.NewHistories(9, []int32{1, 2, 3, 4}, []int32{8, 9})
	_, batches := ranking.Windows{Length: 4, Slots: 4, Older: 1}.Epoch(train, rand.New(rand.NewPCG(1, 0)))
	for b := range batches {
		fmt.Println(len(b.Items), "slots,", len(b.Next), "targets") // both users share one row
	}
	// Output: 4 slots, 4 targets
}

func TestEveryPairIsATargetOncePerEpoch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		train := anyHistories.Draw(t, "histories")
		length, size := rapid.IntRange(1, 20).Draw(t, "length"), rapid.IntRange(1, 400).Draw(t, "size")
		for _, batcher := range []ranking.Batcher{
			ranking.Windows{Length: length, Slots: size, Older: 1},
			ranking.Lanes{Lanes: size, Steps: length, Older: 1, Shuffle: true},
			ranking.Sliding{Length: length, Targets: 2, Examples: size, Edges: true, Older: 1},
		} {
			batches, seen, want := epoch(batcher, train, 1), map[[2]int32]bool{}, 0
			for b, q := range queries(batches) {
				history, place := train.Of(b.Users[q]), b.Places[q]
				if b.Next[q*b.Targets] != history[place] || b.Items[b.Slots[q]] != history[place-1] || b.Shape != batches[0].Shape {
					t.Fatalf("%T: query %d does not lead from an item to the next", batcher, q)
				}
				seen[[2]int32{b.Users[q], place}], want = true, want+1
			}
			pairs := 0
			for user := range int32(train.Users()) {
				pairs += max(len(train.Of(user+1))-1, 0)
			}
			if len(seen) != pairs || want != pairs {
				t.Fatalf("%T: %d targets, %d of them distinct, for %d pairs", batcher, want, len(seen), pairs)
			}
		}
	})
}

func TestQuestionsAreAskedOnceWithTheirNewestItems(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		train, length := anyHistories.Draw(t, "histories"), rapid.IntRange(2, 20).Draw(t, "length")
		var questions []ranking.Question
		for user := range int32(train.Users()) {
			questions = append(questions, ranking.Question{User: user + 1, History: train.Of(user + 1)})
		}
		windows := ranking.Windows{Length: length}
		for _, batcher := range []ranking.Batcher{windows, ranking.Sliding{Length: length}, ranking.Cloze{Windows: windows}} {
			asked := 0
			for b, q := range queries(slices.Collect(batcher.Ask(questions))) {
				want := slices.Clone(questions[b.Places[q]].History)
				if _, cloze := batcher.(ranking.Cloze); cloze {
					want = append(want, ranking.Hidden)
				}
				want = want[max(0, len(want)-length):]
				if got := read(b, b.Slots[q]); len(want) > 0 && (!slices.Equal(got, want) || b.Ages[b.Slots[q]] != 1) {
					t.Fatalf("%T reads %v, want %v with the newest at age 1", batcher, got, want)
				}
				asked++
			}
			if asked != len(questions) {
				t.Fatalf("%T asked %d of %d questions", batcher, asked, len(questions))
			}
		}
	})
}

func TestPackingLeavesLittlePadding(t *testing.T) {
	random, histories := rand.New(rand.NewPCG(1, 1)), make([][]int32, 5000)
	for user := range histories {
		histories[user] = count(1, 3+int32(random.ExpFloat64()*5))
	}
	batches, used := epoch(ranking.Windows{Length: 50, Slots: 800, Older: 1}, ranking.NewHistories(200, histories...), 1), 0
	for range queries(batches) {
		used++
	}
	if share := float64(used) / float64(len(batches)*batches[0].Queries); share < 0.97 {
		t.Errorf("only %.0f%% of the slots are real", 100*share)
	}
}

func TestWithoutOlderWindowsOnlyTheNewestItemsTrain(t *testing.T) {
	batches := epoch(ranking.Windows{Length: 3, Slots: 3}, ranking.NewHistories(9, count(1, 9)), 1)
	if b := batches[0]; len(batches) != 1 || !slices.Equal(b.Items, count(6, 8)) || !slices.Equal(b.Next, count(7, 9)) ||
		!slices.Equal(b.Ages, []int32{3, 2, 1}) {
		t.Errorf("got %d batches, the first %+v", len(batches), b)
	}
}

func TestLanesTakeWaitingSessionsAndReset(t *testing.T) {
	train := ranking.NewHistories(12, count(1, 4), count(5, 7), count(8, 9), count(10, 12))
	var steps []string
	for _, b := range epoch(ranking.Lanes{Lanes: 2, Steps: 1, Older: 1}, train, 1) {
		for lane, item := range b.Items {
			step := fmt.Sprintf("%d>%d", item, b.Next[lane])
			if b.Starts[lane] {
				step = "*" + step
			}
			steps = append(steps, step)
		}
	}
	if got, want := strings.Join(steps, " "), "*1>2 *5>6 2>3 6>7 3>4 *8>9 *10>11 0>0 11>12 0>0"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestLanesResetOncePerSessionAndContinueAcrossBatches(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		train := anyHistories.Draw(t, "histories")
		lanes := ranking.Lanes{Lanes: rapid.IntRange(1, 9).Draw(t, "lanes"), Steps: rapid.IntRange(1, 90).Draw(t, "steps"), Older: 1}
		last, resets := map[[2]int][2]int32{}, 0 // by part and row: the user and place before
		for i, b := range epoch(lanes, train, 1) {
			for _, q := range queries([]*ranking.Batch{b}) {
				lane := [2]int{i % lanes.Together(), q / b.Length}
				if b.Starts[q] {
					resets++
				} else if last[lane] != [2]int32{b.Users[q], b.Places[q] - 1} {
					t.Fatalf("lane %v jumps from %v without a reset", lane, last[lane])
				}
				last[lane] = [2]int32{b.Users[q], b.Places[q]}
			}
		}
		for user := range int32(train.Users()) {
			if len(train.Of(user+1)) > 1 {
				resets--
			}
		}
		if resets != 0 {
			t.Fatalf("%d more resets than sessions", resets)
		}
	})
}

func TestSlidingWindowsStayInsideTheHistory(t *testing.T) {
	for size, want := range map[int32]int{1: 0, 2: 1, 7: 1, 8: 1, 9: 2, 20: 13} {
		windows := 0
		for b, q := range queries(epoch(ranking.Sliding{Length: 5, Targets: 3, Examples: 4, Older: 1}, ranking.NewHistories(40, count(1, size), count(31, 31)), 1)) {
			row := slices.Concat(b.Items[q*5:(q+1)*5], b.Next[q*3:(q+1)*3])
			if windows++; slices.Max(row) > size || size >= 8 && !slices.Equal(row, count(row[0], row[0]+7)) {
				t.Errorf("a history of %d items gave the window %v", size, row)
			}
		}
		if windows != want {
			t.Errorf("a history of %d items gave %d windows, want %d", size, windows, want)
		}
	}
}

func TestClozeHidesRealItemsAndAsksForExactlyThose(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		train := anyHistories.Draw(t, "histories")
		cloze := ranking.Cloze{Mask: rapid.Float64Range(0, 0.95).Draw(t, "mask"), Last: rapid.Float64Range(0, 1).Draw(t, "last"),
			Windows: ranking.Windows{Length: rapid.IntRange(2, 30).Draw(t, "length"), Slots: 100, Older: 1}}
		for _, b := range epoch(cloze, train, 1) {
			asked, masks := map[int32]bool{}, map[[2]int]int{}
			for _, q := range queries([]*ranking.Batch{b}) {
				if asked[b.Slots[q]] = true; b.Next[q] != train.Of(b.Users[q])[b.Places[q]] {
					t.Fatalf("query %d has the wrong label", q)
				}
			}
			for slot, item := range b.Items {
				if (item == ranking.Hidden) != asked[int32(slot)] || (item == 0) != (b.Segments[slot] == 0) {
					t.Fatalf("slot %d holds %d in segment %d, and asked is %v", slot, item, b.Segments[slot], asked[int32(slot)])
				}
				if item != 0 {
					masks[[2]int{slot / b.Length, int(b.Segments[slot])}] += max(0, int(-item))
				}
			}
			for window, hidden := range masks {
				if hidden == 0 {
					t.Fatalf("window %v has no mask", window)
				}
			}
		}
	})
}

func TestMasksFollowTheRandomStream(t *testing.T) {
	cloze, train := ranking.Cloze{Windows: ranking.Windows{Length: 40, Slots: 40, Older: 1}, Mask: 0.3}, ranking.NewHistories(40, count(1, 40))
	if !reflect.DeepEqual(epoch(cloze, train, 1), epoch(cloze, train, 1)) || reflect.DeepEqual(epoch(cloze, train, 1), epoch(cloze, train, 2)) {
		t.Error("masks must repeat under one stream and differ under another")
	}
}
