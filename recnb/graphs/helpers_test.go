package graphs

import (
	"bytes"
	"encoding/gob"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 7)) }

func near[T float32 | float64](got T, want, tolerance float64) bool {
	return math.Abs(float64(got)-want) <= tolerance
}

func encoded(t *testing.T, value any) []byte {
	t.Helper()
	var b bytes.Buffer
	if err := gob.NewEncoder(&b).Encode(value); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

// labelsAtEnd takes the last clicks of each history as its labels.
func labelsAtEnd(histories [][]int32, labels int) []int {
	first := make([]int, len(histories))
	for user, history := range histories {
		first[user] = max(len(history)-labels, 0)
	}
	return first
}

// pastOf gives users 1, 2... those histories, and no labels.
func pastOf(items int, histories ...[]int32) Past {
	histories = append([][]int32{nil}, histories...)
	return must(NewPast(histories, labelsAtEnd(histories, 0), items))
}

// fieldOf gives ids 1, 2... one value each.
func fieldOf(values ...int32) Field {
	f := Field{Values: int(slices.Max(values)), Of: [][]int32{nil}}
	for _, value := range values {
		f.Of = append(f.Of, []int32{value})
	}
	return f
}

// randomField gives each owner from fewest to most values.
func randomField(r *rand.Rand, owners, values, fewest, most int) Field {
	f := Field{Values: values, Of: make([][]int32, owners+1)}
	for owner := 1; owner <= owners; owner++ {
		for range fewest + r.IntN(most-fewest+1) {
			f.Of[owner] = append(f.Of[owner], 1+r.Int32N(int32(values)))
		}
	}
	return f
}

// uniformHistories has the empty history of user 0.
func uniformHistories(r *rand.Rand, users, items, length int) [][]int32 {
	return randomField(r, users, items, length, length).Of
}

func graphOf(nodes int, edges ...Edge) Graph {
	return fromEdges(stackOf(nodes+1), keepHeavier, slices.Values(edges))
}

func randomGraph(r *rand.Rand, nodes int32, density float64) Graph {
	var edges []Edge
	for a := int32(1); a <= nodes; a++ {
		for b := a + 1; b <= nodes; b++ {
			if r.Float64() < density {
				edges = append(edges, Edge{a, b, float32(1 + r.IntN(5))})
			}
		}
	}
	return graphOf(int(nodes), edges...)
}

func checkEdges(t *testing.T, g Graph, want ...Edge) {
	t.Helper()
	if err := g.check(); err != nil {
		t.Fatal(err)
	}
	same := func(a, b Edge) bool {
		return a.From == b.From && a.To == b.To && near(a.Weight, float64(b.Weight), 1e-6) && g.Weight(a.To, a.From) == a.Weight
	}
	if got := slices.Collect(g.Edges()); !slices.EqualFunc(got, want, same) {
		t.Errorf("the edges are %v, want %v", got, want)
	}
}

// shop is a log with a long tail of items, in which shoppers tend to stay within a category.
type shop struct {
	past                   Past
	userFields, itemFields []Field
}

// newShop has a user and an item for every 20 events. With hub, every user also clicks item 1, every fourth click.
func newShop(events int, hub bool) shop {
	const length, perCategory = 20, 100
	r := seeded(1)
	users, categories := events/length, max(events/20/perCategory, 1)
	items := categories * perCategory
	popularCategory, popularItem := rand.NewZipf(r, 1.1, 5, uint64(categories-1)), rand.NewZipf(r, 1.1, 5, perCategory-1)
	histories := make([][]int32, users)
	for user := range histories {
		var category uint64
		for i := range length/2 + r.IntN(length+1) {
			if i == 0 || r.IntN(4) == 0 {
				category = popularCategory.Uint64()
			}
			item := int32(1 + category*perCategory + popularItem.Uint64())
			if hub && i%4 == user%4 {
				item = 1
			}
			histories[user] = append(histories[user], item)
		}
	}
	category := make([]int32, items)
	for i := range category {
		category[i] = int32(1 + i/perCategory)
	}
	return shop{
		pastOf(items, histories...),
		[]Field{randomField(r, users, 2, 1, 1), randomField(r, users, 7, 1, 1), randomField(r, users, 21, 1, 1)},
		[]Field{fieldOf(category...), randomField(r, items, 18, 1, 3)},
	}
}

func (s shop) index(settings IndexSettings) TriangleIndex {
	return must(NewTriangleIndex(must(Cooccurrence(s.past, DefaultCooccurrence())), s.itemFields, settings))
}

func (s shop) dual() Dual { return must(NewDual(s.past, s.userFields, s.itemFields, DefaultDual())) }
