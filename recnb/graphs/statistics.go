package graphs

import (
	"errors"
	"math/rand/v2"
	"slices"
)

// Sharing compares how often the items of a triangle, of an edge and of a random triple have attributes in common.
type Sharing struct {
	Triangles, Edges, RandomTriples Shared
}

// Shared describes sets of items. Its shares are 0 if there are no sets.
type Shared struct {
	Sets    int       // how many were looked at
	Any     float64   // the share in which all items have a value of some field in common
	ByField []float64 // the same for each field alone
	// Pairs is the share of the pairs within the sets that have a value in common. Unlike Any, it asks the same of a
	// triangle as of an edge.
	Pairs float64
}

// randomTriples puts the standard error of a share below 0.004.
const randomTriples = 20_000

// MeasureSharing looks at every triangle and edge of an item graph, and at 20,000 triples of distinct items drawn
// evenly from those that have an edge.
func MeasureSharing(g Graph, fields []Field, seed uint64) (Sharing, error) {
	if err := g.checkItemGraph(); err != nil {
		return Sharing{}, err
	}
	if len(fields) == 0 {
		return Sharing{}, errors.New("there is no field whose sharing could be measured")
	}
	if err := checkFields(fields, g.Nodes()); err != nil {
		return Sharing{}, err
	}
	values, tables := multiHot(fields, g.Nodes())
	newTally := func() *tally { return &tally{values: values, tables: tables, byField: make([]int, len(fields))} }

	var triangles []*tally
	upward := g.upward()
	inParallel(g.Nodes(), func() func(int32) {
		t, e := newTally(), newEnumerator(g, upward, nil)
		triangles = append(triangles, t)
		return func(centre int32) {
			e.through(centre, func(a, b int32, _, _, _ float32) {
				if centre < min(a, b) {
					t.add(centre, a, b)
				}
			})
		}
	})
	edges, triples := newTally(), newTally()
	for e := range g.Edges() {
		edges.add(e.From, e.To)
	}
	joined, random := slices.Compact(g.Owners()), rand.New(rand.NewPCG(seed, 0))
	for len(joined) >= 3 && triples.sets < randomTriples {
		draw := func() int32 { return joined[random.IntN(len(joined))] }
		if a, b, c := draw(), draw(), draw(); a != b && a != c && b != c {
			triples.add(a, b, c)
		}
	}
	return Sharing{summarise(triangles...), summarise(edges), summarise(triples)}, nil
}

// tally counts sets of items by what they share.
type tally struct {
	values lists[int32]
	tables stack

	sets, sharingSets, pairs, sharingPairs int
	byField                                []int
}

func (t *tally) add(items ...int32) {
	t.sets++
	lastField := -1
	for _, value := range t.values.row(items[0]) {
		lacks := func(item int32) bool { return !slices.Contains(t.values.row(item), value) }
		if field := t.tables.tableOf(value) - 1; field != lastField && !slices.ContainsFunc(items[1:], lacks) {
			t.byField[field]++
			lastField = field
		}
	}
	if lastField >= 0 {
		t.sharingSets++
	}
	for i, a := range items {
		for _, b := range items[:i] {
			if t.pairs++; countShared(t.values.row(a), t.values.row(b)) > 0 {
				t.sharingPairs++
			}
		}
	}
}

func summarise(tallies ...*tally) Shared {
	total := func(count func(*tally) int) (sum int) {
		for _, t := range tallies {
			sum += count(t)
		}
		return sum
	}
	s := Shared{Sets: total(func(t *tally) int { return t.sets })}
	s.Any = ratio(total(func(t *tally) int { return t.sharingSets }), s.Sets)
	s.Pairs = ratio(total(func(t *tally) int { return t.sharingPairs }), total(func(t *tally) int { return t.pairs }))
	for field := range tallies[0].byField {
		s.ByField = append(s.ByField, ratio(total(func(t *tally) int { return t.byField[field] }), s.Sets))
	}
	return s
}

func ratio(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }

// Reach is how varied the triangles chosen for an item are, over all orders, as means over the items that have any.
type Reach struct {
	Centres int     // items that have a triangle
	Items   float64 // distinct items in the triangles, other than the centre
	Values  float64 // distinct values that those items have in one field
}

// Reach measures the index's selection with one field of the items, such as their category.
func (x TriangleIndex) Reach(field Field) (Reach, error) {
	if err := checkFields([]Field{field}, x.Items+1); err != nil {
		return Reach{}, err
	}
	itemSeenBy, valueSeenBy := make([]int, x.Items+1), make([]int, field.Values+1)
	var centres, items, values int
	for centre := 1; centre <= x.Items; centre++ {
		before := items
		itemSeenBy[0], itemSeenBy[centre], valueSeenBy[0] = centre, centre, centre // these never count
		width := 3 * len(x.Orders) * x.Triangles
		for _, item := range x.IDs[centre*width:][:width] {
			if itemSeenBy[item] == centre {
				continue
			}
			itemSeenBy[item] = centre
			items++
			for _, value := range field.Of[item] {
				if valueSeenBy[value] != centre {
					valueSeenBy[value] = centre
					values++
				}
			}
		}
		if items > before {
			centres++
		}
	}
	return Reach{centres, ratio(items, centres), ratio(values, centres)}, nil
}
