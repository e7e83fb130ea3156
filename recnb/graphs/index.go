package graphs

import (
	"errors"
	"fmt"
	"slices"
)

// IndexSettings say which triangles describe an item.
type IndexSettings struct {
	Orders    []int // distinct, from 0 to 2
	Triangles int   // n, for each item and order
	Search    TriangleSearch
	Selection Selection

	// Theta trades diversity (0) against relevance (towards 1) in a Diverse selection.
	Theta float64
	// ItemFeature adds a one-hot of the item to the attributes that a Diverse selection compares. Without it, no more
	// triangles are chosen than their attribute values can span.
	ItemFeature bool
	// Seed is for a Random selection.
	Seed uint64
}

// DefaultIndex chooses 10 diverse triangles of orders 0 and 1 from pools of 200, with TGIN's theta of 0.9.
func DefaultIndex() IndexSettings {
	return IndexSettings{
		Orders: []int{0, 1}, Triangles: 10, Search: TriangleSearch{Pool: 200, Fanout: 50},
		Selection: Diverse, Theta: 0.9, ItemFeature: true,
	}
}

func (s IndexSettings) check(fields []Field) error {
	switch {
	case len(s.Orders) == 0:
		return errors.New("a triangle index needs an order; start from DefaultIndex")
	case s.Triangles < 1 || s.Triangles > s.Search.Pool:
		return fmt.Errorf("the number of triangles is %d, want from 1 to the Pool of %d", s.Triangles, s.Search.Pool)
	case !slices.Contains([]Selection{Diverse, MostRelevant, Random}, s.Selection):
		return fmt.Errorf("the selection is %q, want %q, %q or %q", s.Selection, Diverse, MostRelevant, Random)
	case s.Selection == Diverse && len(fields) == 0 && !s.ItemFeature:
		return errors.New("a diverse selection needs features: give item fields or set ItemFeature")
	}
	return checkTheta(s.Theta)
}

// TriangleIndex holds the triangles chosen for every item. Filled slots come first, and the others are zero.
// K is the number of orders.
type TriangleIndex struct {
	Items     int // I
	Orders    []int
	Triangles int       // n
	IDs       []int32   // [I+1, K, n, 3], rising within a triangle
	Scores    []float32 // [I+1, K, n]: the relevance
	Mask      []bool    // [I+1, K, n]: whether the slot is filled
}

// NewTriangleIndex chooses triangles for each item of a graph, usually that of [Cooccurrence]. The items' fields
// are what a Diverse selection compares.
func NewTriangleIndex(g Graph, fields []Field, settings IndexSettings) (TriangleIndex, error) {
	if err := settings.check(fields); err != nil {
		return TriangleIndex{}, err
	}
	search, err := newSharedSearch(g, settings.Search, settings.Orders)
	if err != nil {
		return TriangleIndex{}, err
	}
	if err := checkFields(fields, g.Nodes()); err != nil {
		return TriangleIndex{}, err
	}
	features, width := itemFeatures(fields, g.Nodes(), settings.ItemFeature)
	slots := g.Nodes() * len(settings.Orders) * settings.Triangles
	index := TriangleIndex{
		Items: g.Nodes() - 1, Orders: slices.Clone(settings.Orders), Triangles: settings.Triangles,
		IDs: make([]int32, 3*slots), Scores: make([]float32, slots), Mask: make([]bool, slots),
	}
	fill := func(order int, candidates func(s *searcher, centre int32) []ranked) {
		k := slices.Index(settings.Orders, order)
		inParallel(g.Nodes(), func() func(int32) {
			s, chooser := search.newSearcher(), selector{settings: settings, cosines: newTriangleCosines(features, width)}
			return func(centre int32) {
				if pool := candidates(s, centre); k >= 0 {
					index.put(centre, k, pool, chooser.choose(pool, centre, order))
				}
			}
		})
	}
	fill(0, (*searcher).own) // even if order 0 is not wanted, since the others read its offers
	for _, order := range settings.Orders {
		if order > 0 {
			fill(order, func(s *searcher, centre int32) []ranked { return s.gather(s.walk(centre, order), order) })
		}
	}
	return index, nil
}

func (x TriangleIndex) put(item int32, k int, pool []ranked, picks []int) {
	for i, pick := range picks {
		slot := (int(item)*len(x.Orders)+k)*x.Triangles + i
		copy(x.IDs[3*slot:], pool[pick].key[:])
		x.Scores[slot], x.Mask[slot] = relevance(pool[pick]), true
	}
}

// Of lists the triangles chosen for an item at one order. An item or order that the index lacks has none.
func (x TriangleIndex) Of(item int32, order int) [][3]int32 {
	k := slices.Index(x.Orders, order)
	if k < 0 || item < 0 || int(item) > x.Items {
		return nil
	}
	var triangles [][3]int32
	first := (int(item)*len(x.Orders) + k) * x.Triangles
	for slot := first; slot < first+x.Triangles && x.Mask[slot]; slot++ {
		triangles = append(triangles, [3]int32(x.IDs[3*slot:]))
	}
	return triangles
}
