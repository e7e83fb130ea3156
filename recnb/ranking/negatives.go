package ranking

import (
	"fmt"
	"math"
)

// Negatives says which items a target is compared with in training. The target is never its own negative.
type Negatives struct {
	// Count is the number drawn. A shared draw of as many as there are items, or more, is all items.
	Count int
	// Power draws an item by its number of events to this power: 0 is uniform, 1 is by popularity.
	Power float64
	// PerQuery draws anew for each query. Otherwise a batch shares one draw, which costs a single matrix product.
	PerQuery bool
	// InBatch adds the targets of the batch's other queries.
	InBatch bool
	// Corrected lowers a negative's score by the log of its expected number of draws, so that a softmax over the
	// sample estimates the softmax over all items.
	Corrected bool
	// Skip names items of the user that do not count as negatives.
	Skip Skip
}

// AllItems as a Count makes every item a negative: with CrossEntropy, the full softmax.
const AllItems = math.MaxInt32

// mostPerQuery bounds the memory of a batch, which holds a vector for each query and negative.
const mostPerQuery = 1024

// Check names a setting that is out of range.
func (n Negatives) Check() error {
	switch {
	case n.Count < 0, n.Count == 0 && !n.InBatch:
		return fmt.Errorf("the setting Negatives.Count is %d; it must be 1 or more", n.Count)
	case !(n.Power >= 0 && n.Power <= 2):
		return fmt.Errorf("the setting Negatives.Power is %v; it must be from 0 to 2", n.Power)
	case n.PerQuery && (n.InBatch || n.Count > mostPerQuery):
		return fmt.Errorf("negatives drawn PerQuery cannot be InBatch, or more than %d", mostPerQuery)
	}
	switch n.Skip {
	case SkipAuto, SkipNone, SkipEarlier, SkipOwn:
		return nil
	}
	return fmt.Errorf("the setting Negatives.Skip is %q; it takes none, earlier or own", n.Skip)
}

// Skip is a rule for leaving a user's own items out of the negatives.
type Skip string

const (
	// SkipAuto is SkipNone where users repeat items, and otherwise SkipEarlier, as in evaluation.
	SkipAuto Skip = ""
	// SkipNone leaves out only the target.
	SkipNone Skip = "none"
	// SkipEarlier leaves out the items before the target.
	SkipEarlier Skip = "earlier"
	// SkipOwn leaves out all of the user's training items.
	SkipOwn Skip = "own"
)
