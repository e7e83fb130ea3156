package nextitem

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/recnb/metrics"
	"github.com/recnb/recnb/recnb/ranking"
)

// ListLength is the length of the lists whose coverage, novelty and diversity are measured.
const ListLength = 10

// Rules say what a target is ranked against.
type Rules struct {
	RemoveSeen bool // leave out every item of the user's history, however old
	Negatives  int  // rank against a sample of this size; 0 ranks against all items
	Popular    bool // draw the sample by popularity, not uniformly
	Supplied   bool // take the log's own candidates, of which a user has at most Negatives
}

// Ranked is a model's answer to every case of a split.
type Ranked struct {
	Ranks []int32 // of each case's target, from 1; metrics.Miss where it cannot be recommended
	Users []int32 // of each case
	Lists metrics.Lists
	// Short counts the cases that had fewer negatives than asked for, because too few items were left.
	Short int
}

var removed = float32(math.Inf(-1))

// Evaluate ranks each case's target. Ties count against the target.
func Evaluate(score Scorer, data *Data, cases []Case, rules Rules) (Ranked, error) {
	counts, draw := data.Counts, SampledNegatives(data, rules)
	ranked, listed := Ranked{Ranks: make([]int32, len(cases)), Users: make([]int32, len(cases))}, make([]int32, len(counts))
	var short atomic.Int64
	err := visitCases(score, data, cases, func(i int, scores []float32) error {
		if err := engine.CheckFinite(scores[1:]); err != nil {
			return err
		}
		target := data.Target(cases[i])
		ranked.Users[i] = cases[i].User
		RemoveSeen(scores, data.Taken(cases[i], rules), rules.RemoveSeen)
		for _, item := range Top(scores, ListLength) {
			atomic.AddInt32(&listed[item], 1)
		}
		if rules.Negatives == 0 {
			ranked.Ranks[i] = rankAmongAll(scores, target, len(scores))
			return nil
		}
		negatives := draw(cases[i])
		if len(negatives) < rules.Negatives {
			short.Add(1)
		}
		ranked.Ranks[i] = rankAmong(scores, target, negatives)
		return nil
	})
	ranked.Lists, ranked.Short = metrics.DescribeLists(len(cases), listed[1:], counts[1:]), int(short.Load())
	return ranked, err
}

// Validate scores a model for a check during training.
func (d *Data) Validate(score Scorer) (metrics.Values, error) {
	return validate(score, d, d.checkedCases(), Goal.K)
}

// validate is the cheap evaluation during training: all items, and only whether and where a target is in the top k.
func validate(score Scorer, data *Data, cases []Case, k int) (metrics.Values, error) {
	ranks, remove := make([]int32, len(cases)), !data.UsersRepeat
	err := visitCases(score, data, cases, func(i int, scores []float32) error {
		target := data.Target(cases[i])
		if err := engine.CheckFinite(scores[target : target+1]); err != nil && target > 0 {
			return err
		}
		RemoveSeen(scores, data.Taken(cases[i], Rules{}), remove)
		ranks[i] = rankAmongAll(scores, target, k)
		return nil
	})
	return metrics.AtCutoffs(ranks, k), err
}

// casesPerChunk bounds the memory of an evaluation. It is fixed, so that batches do not depend on the number of cores.
const casesPerChunk = 512

// visitCases scores the cases on all cores.
func visitCases(score Scorer, data *Data, cases []Case, visit func(i int, scores []float32) error) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	size := casesPerChunk * min(max(len(cases)/(8*casesPerChunk), 1), 4)
	for from := 0; from < len(cases); from += size {
		group.Go(func() (failed error) {
			defer engine.Catch(&failed)
			chunk := cases[from:min(from+size, len(cases))]
			questions := make([]ranking.Question, len(chunk))
			for i, c := range chunk {
				questions[i] = data.Question(c)
			}
			err := score(questions, func(i int, scores []float32) {
				if err := visit(from+i, scores); err != nil && failed == nil {
					failed = fmt.Errorf("user %s: %w", data.UserIDs[chunk[i].User], err)
				}
			})
			return errors.Join(err, failed)
		})
	}
	return group.Wait()
}

// RemoveSeen takes padding, and the history if asked, out of the ranking.
func RemoveSeen(scores []float32, history []int32, remove bool) {
	scores[0] = removed
	if remove {
		for _, item := range history {
			scores[item] = removed
		}
	}
}

// rankAmongAll returns the target's rank, or Miss as soon as that is known to be past limit.
func rankAmongAll(scores []float32, target int32, limit int) int32 {
	own := scores[target]
	if own == removed {
		return metrics.Miss
	}
	rank := 0
	for block := range slices.Chunk(scores, 256) {
		for _, s := range block {
			ahead := 1
			if s < own {
				ahead = 0
			}
			rank += ahead
		}
		if rank > limit {
			return metrics.Miss
		}
	}
	return int32(rank)
}

func rankAmong(scores []float32, target int32, negatives []int32) int32 {
	if scores[target] == removed {
		return metrics.Miss
	}
	rank := int32(1)
	for _, item := range negatives {
		if scores[item] >= scores[target] {
			rank++
		}
	}
	return rank
}

// Top returns the k items with the highest scores, best first, without removed ones. The lower index wins a tie.
func Top(scores []float32, k int) []int32 {
	var top []int32
	floor := removed
	for item, s := range scores {
		if s <= floor {
			continue
		}
		at := len(top)
		for at > 0 && scores[top[at-1]] < s {
			at--
		}
		if top = slices.Insert(top, at, int32(item)); len(top) >= k {
			top, floor = top[:k], scores[top[k-1]]
		}
	}
	return top
}
