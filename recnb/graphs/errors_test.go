package graphs

import (
	"math"
	"strings"
	"testing"
)

func errorOf[T any](_ T, err error) error { return err }

func TestBadInputIsNamed(t *testing.T) {
	past, g := pastOf(4, []int32{1, 2}), abcd()
	index := func(g Graph, change func(*IndexSettings), fields ...Field) error {
		settings := DefaultIndex()
		change(&settings)
		return errorOf(NewTriangleIndex(g, fields, settings))
	}
	asIs := func(*IndexSettings) {}
	broken := func(change func(*Graph)) error {
		g := abcd()
		change(&g)
		return errorOf(g.Heaviest(1))
	}
	cosine := func(_, _ int) float64 { return 1 }
	for want, err := range map[string]error{
		"1 histories and 0 first labels":    errorOf(NewPast([][]int32{nil}, nil, 1)),
		"empty one for user 0":              errorOf(NewPast([][]int32{{1}}, []int{1}, 1)),
		"cannot begin at position 2":        errorOf(NewPast([][]int32{nil, {1}}, []int{0, 2}, 1)),
		"user 1 clicked item 0":             errorOf(NewPast([][]int32{nil, {0}}, []int{0, 1}, 1)),
		"items, -1, is out of range":        errorOf(NewPast([][]int32{nil}, []int{0}, -1)),
		"which labels leak is nil":          errorOf(NewPastLeakingLabels([][]int32{nil}, []int{0}, 1, nil)),
		"make it with NewPast":              errorOf(NewDual(Past{}, nil, nil, DefaultDual())),
		"Window of at least 2":              errorOf(Cooccurrence(past, CooccurrenceSettings{})),
		"items' fields: field 0 has 2 rows": errorOf(NewDual(past, nil, []Field{fieldOf(1)}, DefaultDual())),
		"gives id 1 the value 3":            errorOf(AttributeGraph(Field{2, [][]int32{nil, {3}}})),
		"value to id 0":                     errorOf(AttributeGraph(Field{2, [][]int32{{1}}})),
		"needs a field":                     errorOf(AttributeGraph()),
		"K and an Effort":                   errorOf(NewDual(past, nil, nil, DualSettings{})),
		"not both 0":                        errorOf(SimilarUsers(past, nil, SimilaritySettings{K: 1, Effort: 1})),
		"not a table of 0 neighbours":       errorOf(UserNeighbours{}.Graph()),
		"transitions to keep is -1":         errorOf(ItemCFTransitions(past, -1)),
		"has no nodes":                      errorOf(Dual{}.Union()),
		"neighbours is 0":                   errorOf(g.Heaviest(0)),
		"Offsets do not rise":               broken(func(g *Graph) { g.Offsets[2] = 99 }),
		"Tables [] do not rise":             broken(func(g *Graph) { g.Tables = nil }),
		"neighbours of node 1 do not rise":  broken(func(g *Graph) { g.Neighbours[0] = 9 }),
		"has weight NaN":                    broken(func(g *Graph) { g.Weights[0] = float32(math.NaN()) }),
		"needs an order":                    index(g, func(s *IndexSettings) { *s = IndexSettings{} }),
		"orders are [1 1]":                  index(g, func(s *IndexSettings) { s.Orders = []int{1, 1} }),
		"Pool of 200":                       index(g, func(s *IndexSettings) { s.Triangles = 201 }),
		`selection is "best"`:               index(g, func(s *IndexSettings) { s.Selection = "best" }),
		"needs features":                    index(g, func(s *IndexSettings) { s.ItemFeature = false }),
		"theta is 1":                        index(g, func(s *IndexSettings) { s.Theta = 1 }),
		"false positives is 1":              index(g, func(s *IndexSettings) { s.Search.BloomRate = 1 }),
		"has 2 rows, want 5":                index(g, asIs, fieldOf(1)),
		"graph of one table":                index(must(UserItem(past)), asIs),
		"without self-loops":                index(graphOf(2, Edge{1, 1, 1}), asIs),
		"orders are [3]":                    errorOf(TrianglesAround(g, 1, 3, unbounded)),
		"centre is 5":                       errorOf(TrianglesAround(g, 5, 0, unbounded)),
		"Pool and a Fanout":                 errorOf(TrianglesAround(g, 1, 0, TriangleSearch{})),
		"relevance -1":                      errorOf(SelectDiverse([]float64{-1}, cosine, 1, 0.5)),
		"not a cosine":                      errorOf(SelectDiverse([]float64{1}, func(_, _ int) float64 { return 2 }, 1, 0.5)),
		"no field whose sharing":            errorOf(MeasureSharing(g, nil, 1)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
