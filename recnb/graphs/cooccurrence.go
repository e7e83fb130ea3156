package graphs

import "fmt"

// CooccurrenceSettings shape a co-occurrence graph.
type CooccurrenceSettings struct {
	Window    int // how many successive clicks a window holds
	MinWeight int // lighter edges are dropped
	Keep      int // an edge stays if it is among this many heaviest of either end; 0 keeps all
}

// DefaultCooccurrence is TGIN's window of 3, with each item's 50 heaviest edges.
func DefaultCooccurrence() CooccurrenceSettings {
	return CooccurrenceSettings{Window: 3, MinWeight: 1, Keep: 50}
}

// Cooccurrence joins items by the number of windows that hold both. A window slides along each history, from which
// repeats of an item are dropped first. A history shorter than a window is one window.
func Cooccurrence(past Past, settings CooccurrenceSettings) (Graph, error) {
	if settings.Window < 2 || settings.MinWeight < 0 || settings.Keep < 0 {
		return Graph{}, fmt.Errorf("co-occurrence needs a Window of at least 2 and no negative limit, got %+v", settings)
	}
	if err := past.check(); err != nil {
		return Graph{}, err
	}
	firstClicks := past.withoutRepeats()
	g := fromEdges(stackOf(past.itemRows()), addUp, func(yield func(Edge) bool) {
		for user := range int32(past.userRows()) {
			items := firstClicks.row(user)
			window := min(settings.Window, len(items))
			for i, item := range items {
				for j := i + 1; j < min(i+window, len(items)); j++ {
					firstWindow, lastWindow := max(0, j-window+1), min(i, len(items)-window)
					if !yield(Edge{item, items[j], float32(lastWindow - firstWindow + 1)}) {
						return
					}
				}
			}
		}
	})
	if settings.MinWeight > 1 {
		g = g.filtered(func(e Edge) bool { return e.Weight >= float32(settings.MinWeight) })
	}
	return g.pruned(settings.Keep), nil
}

// withoutRepeats lists each user's first click on each item, oldest first.
func (p Past) withoutRepeats() lists[int32] {
	first := lists[int32]{offsets: make([]int, p.userRows()+1)}
	lastUser := make([]int32, p.itemRows())
	for user, history := range p.histories {
		for _, item := range history {
			if lastUser[item] != int32(user) {
				lastUser[item], first.values = int32(user), append(first.values, item)
			}
		}
		first.offsets[user+1] = len(first.values)
	}
	return first
}
