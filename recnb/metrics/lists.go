package metrics

import "math"

// Lists describes what a model recommends, whether or not it is right.
type Lists struct {
	// Coverage is the share of the catalogue that is in some list.
	Coverage float64
	// Novelty is the mean of -log2(an item's share of the training events), in bits: higher for rarer items.
	Novelty float64
	// Diversity is the share of items that two lists drawn at random do not have in common.
	Diversity float64
}

// DescribeLists measures top-k lists. listed[i] is the number of lists that hold item i and events[i] its number of
// training events; both have one entry for each item of the catalogue.
func DescribeLists(lists int, listed, events []int32) Lists {
	var allEvents, slots, covered, bits, sharedPairs float64
	for _, count := range events {
		allEvents += float64(count)
	}
	for i, count := range listed {
		if count > 0 {
			n := float64(count)
			slots, covered, sharedPairs = slots+n, covered+1, sharedPairs+n*(n-1)
			bits -= n * math.Log2(float64(events[i])/allEvents)
		}
	}
	if slots == 0 {
		return Lists{}
	}
	described := Lists{Coverage: covered / float64(len(listed)), Novelty: bits / slots}
	if lists > 1 {
		described.Diversity = 1 - sharedPairs/(slots*float64(lists-1))
	}
	return described
}
