package graphs

import (
	"cmp"
	"math"
	"reflect"
	"slices"
	"testing"
)

var unbounded = TriangleSearch{Pool: 1 << 20, Fanout: 1 << 20}

func abcd() Graph { return must(Cooccurrence(pastOf(4, []int32{1, 2, 3, 4}), DefaultCooccurrence())) }

func TestCooccurrenceCountsWindows(t *testing.T) {
	checkEdges(t, abcd(), Edge{1, 2, 1}, Edge{1, 3, 1}, Edge{2, 3, 2}, Edge{2, 4, 1}, Edge{3, 4, 1})
	short := pastOf(4, []int32{2, 1}, []int32{3}, nil, []int32{1, 1, 2, 1})
	checkEdges(t, must(Cooccurrence(short, DefaultCooccurrence())), Edge{1, 2, 2})
	checkEdges(t, must(Cooccurrence(pastOf(5, []int32{1, 2, 3, 4, 5}), CooccurrenceSettings{Window: 4, MinWeight: 2})),
		Edge{2, 3, 2}, Edge{2, 4, 2}, Edge{3, 4, 2})
}

func TestAnEdgeStaysIfEitherEndKeepsIt(t *testing.T) {
	// Item 1 keeps 2 by its lower id, 2 and 3 keep each other, and 4 keeps 2.
	g := must(Cooccurrence(pastOf(4, []int32{1, 2, 3, 4}), CooccurrenceSettings{Window: 3, Keep: 1}))
	checkEdges(t, g, Edge{1, 2, 1}, Edge{2, 3, 2}, Edge{2, 4, 1})
}

func sameTriangle(a, b Triangle) bool {
	return a.Items == b.Items && near(a.Inner, float64(b.Inner), 1e-4) && near(a.Outer, float64(b.Outer), 1e-4) &&
		near(a.Relevance, float64(b.Relevance), 1e-4)
}

func TestRelevanceOfTheTrianglesOfFourClicks(t *testing.T) {
	for order, want := range [][]Triangle{{{[3]int32{1, 2, 3}, 4.0 / 3, 1, 1.1547}}, {{[3]int32{2, 3, 4}, 4.0 / 3, 0.5, 0.8165}}, nil} {
		if got := must(TrianglesAround(abcd(), 1, order, unbounded)); !slices.EqualFunc(got, want, sameTriangle) {
			t.Errorf("order %d: got %v, want %v", order, got, want)
		}
	}
}

// trianglesByDefinition lists a centre's triangles by order, in the order of their items.
func trianglesByDefinition(g Graph, centre int32) map[int][]Triangle {
	nodes, hops := int32(g.Nodes()), map[int32]int{centre: 0}
	for queue := []int32{centre}; len(queue) > 0; queue = queue[1:] {
		neighbours, _ := g.Row(queue[0])
		for _, node := range neighbours {
			if _, seen := hops[node]; !seen {
				hops[node], queue = hops[queue[0]]+1, append(queue, node)
			}
		}
	}
	byOrder := map[int][]Triangle{}
	for e := range g.Edges() {
		for a, b, c := e.From, e.To, e.To+1; c < nodes; c++ {
			if _, reached := hops[a]; !reached || g.Weight(a, c) == 0 || g.Weight(b, c) == 0 {
				continue
			}
			order, found := min(hops[a], hops[b], hops[c]), Triangle{Items: [3]int32{a, b, c}}
			for _, x := range found.Items {
				weight := g.Weight(centre, x)
				for m := int32(1); order == 2 && m < nodes; m++ {
					weight = max(weight, min(g.Weight(centre, m), g.Weight(m, x)))
				}
				found.Outer += weight / float32(hops[a]+hops[b]+hops[c])
			}
			found.Inner = (e.Weight + g.Weight(a, c) + g.Weight(b, c)) / 3
			found.Relevance = float32(math.Sqrt(float64(found.Inner * found.Outer)))
			byOrder[order] = append(byOrder[order], found)
		}
	}
	return byOrder
}

func TestTrianglesMatchTheirDefinition(t *testing.T) {
	var seen [maxOrder + 1]int
	for seed, density := range []float64{0.1, 0.2, 0.4} {
		g := randomGraph(seeded(uint64(seed)), 30, density)
		settings := IndexSettings{Orders: []int{2, 0, 1}, Triangles: 4, Search: unbounded, Selection: MostRelevant}
		index := must(NewTriangleIndex(g, nil, settings))
		for centre := range int32(g.Nodes()) {
			want := trianglesByDefinition(g, centre)
			for k, order := range settings.Orders {
				got := must(TrianglesAround(g, centre, order, unbounded))
				if !slices.IsSortedFunc(got, func(a, b Triangle) int { return cmp.Compare(b.Relevance, a.Relevance) }) {
					t.Fatalf("centre %d, order %d: not by relevance: %v", centre, order, got)
				}
				for i := range settings.Triangles {
					var first Triangle
					if i < len(got) {
						first = got[i]
					}
					slot := (int(centre)*3+k)*settings.Triangles + i
					if [3]int32(index.IDs[3*slot:]) != first.Items || index.Scores[slot] != first.Relevance || index.Mask[slot] != (i < len(got)) {
						t.Fatalf("centre %d, order %d: slot %d of the index is not %v", centre, order, i, first)
					}
				}
				slices.SortFunc(got, func(a, b Triangle) int { return slices.Compare(a.Items[:], b.Items[:]) })
				if !slices.EqualFunc(got, want[order], sameTriangle) {
					t.Fatalf("centre %d, order %d: got %v, want %v", centre, order, got, want[order])
				}
				seen[order] += len(got)
			}
		}
	}
	if slices.Min(seen[:]) < 100 {
		t.Errorf("the graphs have too few triangles of some order to tell: %v", seen)
	}
}

func TestABoundedSearchFindsRealTrianglesOnce(t *testing.T) {
	// Weights that are not whole make sure that rounding cannot disguise a triangle as a new one.
	g, search := randomGraph(seeded(5), 30, 0.3), TriangleSearch{Pool: 5, Fanout: 4}
	g.divideByRoots(slices.Repeat([]float64{7}, g.Nodes()))
	for centre := int32(1); centre <= 30; centre++ {
		all := trianglesByDefinition(g, centre)
		for order := range maxOrder + 1 {
			got := must(TrianglesAround(g, centre, order, search))
			if full := must(TrianglesAround(g, centre, 0, unbounded)); order == 0 && !slices.Equal(got, full[:min(len(full), search.Pool)]) {
				t.Fatalf("centre %d: %v are not the first of %v", centre, got, full)
			}
			for i, found := range got {
				same := func(other Triangle) bool { return other.Items == found.Items }
				if i >= search.Pool || !slices.ContainsFunc(all[order], same) || slices.ContainsFunc(got[:i], same) {
					t.Fatalf("centre %d, order %d: %v is repeated or not of this order", centre, order, found)
				}
			}
		}
	}
}

func TestTrianglesOfCompleteAndBipartiteGraphs(t *testing.T) {
	complete := randomGraph(seeded(1), 5, 1)
	if all := must(MeasureBloom(complete, 0.01)).Triangles; all != 10 {
		t.Errorf("K5 has %d triangles", all)
	}
	bipartite := graphOf(5, Edge{1, 3, 1}, Edge{1, 4, 1}, Edge{1, 5, 1}, Edge{2, 3, 1}, Edge{2, 4, 1}, Edge{2, 5, 1})
	for centre := int32(1); centre <= 5; centre++ {
		if through := must(TrianglesAround(complete, centre, 0, unbounded)); len(through) != 6 {
			t.Errorf("node %d of K5 is in %d triangles", centre, len(through))
		}
	}
	if slices.Contains(must(NewTriangleIndex(bipartite, nil, DefaultIndex())).Mask, true) {
		t.Error("a bipartite graph has a triangle")
	}
}

// In a wheel, the hub is in a triangle with every node, and every node is one hop from all of those.
func TestAHubDoesNotMultiplyTheWork(t *testing.T) {
	const rim = 2000
	var histories [][]int32
	for i := range int32(rim) {
		histories = append(histories, []int32{1, 2 + i, 2 + (i+1)%rim})
	}
	g, bounds := must(Cooccurrence(pastOf(rim+1, histories...), DefaultCooccurrence())), TriangleSearch{Pool: 20, Fanout: 5}
	if g.degree(1) != rim {
		t.Fatalf("the hub has %d neighbours", g.degree(1))
	}
	s := must(newSharedSearch(g, bounds, []int{1, 2})).newSearcher()
	edgeTests := 0
	for centre := range int32(g.Nodes()) {
		s.own(centre)
		neighbours, _ := g.Row(centre)
		for _, node := range neighbours {
			edgeTests += s.upward.degree(node)
		}
	}
	if edgeTests > 10*rim {
		t.Errorf("%d edge tests for %d nodes", edgeTests, rim)
	}
	for centre := range int32(g.Nodes()) {
		for order := 1; order <= maxOrder; order++ {
			read := 0
			for _, source := range s.walk(centre, order) {
				read += len(s.offers[source.key[0]])
			}
			if walked := len(s.reached) - 1 - g.degree(centre); read > bounds.Pool*bounds.Fanout || walked > bounds.Fanout*bounds.Fanout {
				t.Fatalf("centre %d, order %d: %d triangles read and %d nodes walked", centre, order, read, walked)
			}
		}
	}
}

func TestBloomFilterKeepsItsPromises(t *testing.T) {
	const rate = 0.01
	g := randomGraph(seeded(6), 300, 0.1)
	filter := must(newEdgeFilter(g, rate))
	var absent, passed float64
	for a := int32(1); a <= 300; a++ {
		for b := int32(1); b < a; b++ {
			may, joined := filter.mayJoin(a, b), g.Weight(a, b) > 0
			if may != filter.mayJoin(b, a) || joined && !may {
				t.Fatalf("the filter is wrong about %d and %d", a, b)
			}
			if !joined {
				if absent++; may {
					passed++
				}
			}
		}
	}
	if passed == 0 || passed/absent > 2*rate {
		t.Errorf("%v of %v absent edges pass", passed, absent)
	}
	report := must(MeasureBloom(g, rate))
	bitsPerEdge, falseRate := 16*float64(report.Bytes)/float64(len(g.Neighbours)), ratio(report.FalseTriangles, report.Pairs-report.Triangles)
	triangles := must(MeasureSharing(g, []Field{randomField(seeded(1), 300, 2, 1, 1)}, 1)).Triangles.Sets
	if !near(bitsPerEdge, 9.6, 0.05) || report.Hashes != 7 || report.ExactBytes < 6*report.Bytes || !near(falseRate, rate, rate/2) || report.Triangles != triangles {
		t.Errorf("%+v: %.2f bits an edge, a rate of %.4f, and %d triangles in truth", report, bitsPerEdge, falseRate, triangles)
	}
}

func TestBloomFilterChangesNoIndex(t *testing.T) {
	s, settings := newShop(1000, false), DefaultIndex()
	want := s.index(settings)
	for _, settings.Search.BloomRate = range []float64{0.01, 0.5} {
		if !reflect.DeepEqual(s.index(settings), want) {
			t.Errorf("a filter of rate %v changes the index", settings.Search.BloomRate)
		}
	}
}

func TestSharingIsCounted(t *testing.T) {
	// Triangle 123 shares two values of the second field; 234 shares nothing, though two of its pairs do.
	genres := Field{Values: 2, Of: [][]int32{nil, {1, 2}, {2, 1}, {1, 2}, {0}}}
	got := must(MeasureSharing(abcd(), []Field{fieldOf(1, 2, 3, 3), genres}, 1))
	if want := (Shared{2, 0.5, []float64{0, 0.5}, 5.0 / 6}); !reflect.DeepEqual(got.Triangles, want) {
		t.Errorf("triangles: got %+v, want %+v", got.Triangles, want)
	}
	if want := (Shared{5, 0.8, []float64{0.2, 0.6}, 0.8}); !reflect.DeepEqual(got.Edges, want) {
		t.Errorf("edges: got %+v, want %+v", got.Edges, want)
	}
	if r := got.RandomTriples; !near(r.Any, 0.25, 0.02) || !near(r.Pairs, 4.0/6, 0.02) {
		t.Errorf("random triples: got %+v, want one of four to share, and four pairs of six", r)
	}
}

func TestReachIsCounted(t *testing.T) {
	settings := DefaultIndex()
	settings.Orders = []int{0}
	g := graphOf(5, slices.Collect(abcd().Edges())...)
	// Items 1 to 4 reach {2,3}, {1,3,4}, {1,2,4} and {2,3}; item 5 has no triangle.
	got := must(must(NewTriangleIndex(g, nil, settings)).Reach(fieldOf(1, 2, 2, 0, 1)))
	if want := (Reach{Centres: 4, Items: 2.5, Values: 1.5}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
