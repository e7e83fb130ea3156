package graphs

import (
	"math"
	"slices"
	"testing"
)

func TestSimilarityMixesClicksAndAttributes(t *testing.T) {
	past := pastOf(5, []int32{1, 2, 1}, []int32{2, 3, 4}, []int32{5}, nil)
	settings := DefaultSimilarity()
	settings.K = 2
	got := must(SimilarUsers(past, []Field{fieldOf(1, 1, 2, 0), fieldOf(1, 2, 3, 0)}, settings))
	if want := []int32{0, 0, 2, 0, 1, 0, 0, 0, 0, 0}; !slices.Equal(got.IDs, want) || !near(got.Weights[2], 0.4541, 1e-4) || !got.Exact {
		t.Errorf("got %+v, want users 1 and 2 at 0.4541 and nobody else", got)
	}
	checkEdges(t, must(got.Graph()), Edge{1, 2, 1})
}

// similarityByDefinition returns the similarity of any two users.
func similarityByDefinition(s shop, settings SimilaritySettings) func(u, v int32) float64 {
	rows := s.past.userRows()
	clicks := sortedSets(rows, func(_ []int32, user int32) []int32 { return slices.Clone(s.past.histories[user]) })
	values, _ := multiHot(s.userFields, rows)
	cosine := func(a, b []int32) (shared float64) {
		for _, id := range a {
			if slices.Contains(b, id) {
				shared++
			}
		}
		return shared / math.Sqrt(float64(max(len(a)*len(b), 1)))
	}
	return func(u, v int32) float64 {
		return settings.ClickWeight*cosine(clicks.row(u), clicks.row(v)) + settings.AttributeWeight*cosine(values.row(u), values.row(v))
	}
}

// recall checks every listed similarity of the first users, and returns the share of their true K nearest that is listed.
func recall(t *testing.T, s shop, settings SimilaritySettings, got UserNeighbours, users int32) float64 {
	t.Helper()
	similarity, k := similarityByDefinition(s, settings), settings.K
	var wanted, found int
	for u := int32(1); u <= users; u++ {
		var all []float64
		for v := range int32(s.past.userRows()) {
			if value := similarity(u, v); v != u && value > 0 {
				all = append(all, value)
			}
		}
		slices.Sort(all)
		nearest, listed := all[max(len(all)-k, 0):], got.IDs[int(u)*k:][:k]
		wanted += len(nearest)
		for i, v := range listed {
			if v == 0 {
				continue
			}
			if weight := got.Weights[int(u)*k+i]; v == u || weight == 0 || slices.Contains(listed[:i], v) || !near(weight, similarity(u, v), 1e-6) {
				t.Fatalf("user %d lists %v, with %v for %d; the similarity is %v", u, listed, weight, v, similarity(u, v))
			}
			if similarity(u, v) >= nearest[0]-1e-6 {
				found++
			}
		}
	}
	return ratio(found, wanted)
}

func TestSimilarUsersMatchAllPairs(t *testing.T) {
	const users, items = 80, 120
	r := seeded(1)
	histories := randomField(r, users, items, 0, 6).Of
	for name, fields := range map[string][]Field{
		"no fields":        nil,
		"large groups":     {randomField(r, users, 2, 1, 1)},
		"small groups":     {randomField(r, users, 4, 1, 1), randomField(r, users, 30, 1, 1)},
		"missing and many": {randomField(r, users, 6, 0, 3), randomField(r, users, 3, 0, 1)},
	} {
		s := shop{past: pastOf(items, histories[1:]...), userFields: fields}
		for _, clickWeight := range []float64{0.1, 0.5, 1} {
			settings := SimilaritySettings{K: 6, ClickWeight: clickWeight, AttributeWeight: 1 - clickWeight, Effort: 100}
			got := must(SimilarUsers(s.past, fields, settings))
			if share := recall(t, s, settings, got, users); share != 1 || !got.Exact {
				t.Errorf("%s, click weight %v: %.3f of the nearest are found; Exact is %t", name, clickWeight, share, got.Exact)
			}
		}
	}
}

func TestExactnessEndsAtTheStatedBudget(t *testing.T) {
	settings := DefaultSimilarity()
	settings.Effort = 2 // 640,000 reads
	for clickers, want := range map[int]bool{800: true, 801: false} {
		past := pastOf(1, slices.Repeat([][]int32{{1}}, clickers)...)
		if got := must(SimilarUsers(past, nil, settings)).Exact; got != want {
			t.Errorf("with %d clickers of one item, Exact is %t", clickers, got)
		}
	}
}

func TestAHubIsReadInPartAndCountedInFull(t *testing.T) {
	const users = 2000
	histories := uniformHistories(seeded(2), users, 3000, 4)[1:]
	for i := range histories {
		histories[i][0] = 1
	}
	s, settings := shop{past: pastOf(3000, histories...)}, DefaultSimilarity()
	settings.Effort = 1
	got := must(SimilarUsers(s.past, nil, settings))
	if share := recall(t, s, settings, got, 30); share < 0.9 || got.Exact {
		t.Errorf("%.3f of the nearest are found; Exact is %t", share, got.Exact)
	}
	search := newOverlapIndex(sortedSets(users, func(_ []int32, row int32) []int32 { return histories[row] }), 3001, 1, 0).newSearch()
	if met, _ := search.meet(users/2, nil); len(met) > users/8 {
		t.Errorf("one user meets %d of %d", len(met), users)
	}
}

func TestSimilaritiesStayExactWhenManyListsAreCut(t *testing.T) {
	s, settings := newShop(30_000, false), DefaultSimilarity()
	settings.Effort = 1
	got := must(SimilarUsers(s.past, s.userFields, settings))
	if share := recall(t, s, settings, got, 20); share < 0.7 || got.Exact {
		t.Errorf("%.3f of the nearest are found; Exact is %t", share, got.Exact)
	}
}

func TestTiesMakeNoHubs(t *testing.T) {
	const users = 600
	for name, history := range map[string][]int32{"attributes": nil, "attributes and clicks": {1}} {
		past, fields := pastOf(1, slices.Repeat([][]int32{history}, users)...), []Field{randomField(seeded(3), users, 2, 1, 1)}
		settings := DefaultSimilarity()
		similar := must(SimilarUsers(past, fields, settings))
		g := must(similar.Graph())
		for user := int32(1); user <= users; user++ {
			if degree := g.degree(user); degree < settings.K || degree > 4*settings.K {
				t.Fatalf("tied in %s, user %d has %d neighbours", name, user, degree)
			}
		}
		if settings.Seed++; slices.Equal(similar.IDs, must(SimilarUsers(past, fields, settings)).IDs) {
			t.Errorf("tied in %s, the seed changes nothing", name)
		}
	}
}

func TestBothReadingsOfTransitions(t *testing.T) {
	past := pastOf(4, []int32{1, 2, 1, 3}, []int32{3, 3, 2}, []int32{4})
	checkEdges(t, must(Transitions(past)), Edge{1, 2, 1}, Edge{1, 3, 1}, Edge{2, 3, 1})
	light := float32(1 / math.Sqrt(2*3))
	checkEdges(t, must(ItemCFTransitions(past, 2)), Edge{1, 2, 1}, Edge{1, 3, light}, Edge{2, 3, light})
	settings := DefaultDual()
	settings.ItemCF = 1
	checkEdges(t, must(NewDual(past, nil, nil, settings)).ItemItem, Edge{1, 2, 1}, Edge{1, 3, light})
}

func TestDualGraphsAndTheirUnion(t *testing.T) {
	genres := Field{Values: 2, Of: [][]int32{{0}, {2, 1, 2}, {0}, nil}}
	d := must(NewDual(pastOf(3, []int32{1, 2, 1}, []int32{2}), []Field{fieldOf(1, 0)}, []Field{genres, fieldOf(0, 0, 1)}, DefaultDual()))
	checkEdges(t, d.UserFields[0], Edge{1, 4, 1})
	checkEdges(t, d.ItemFields[0], Edge{1, 5, 1}, Edge{1, 6, 1})
	checkEdges(t, d.ItemFields[1], Edge{3, 5, 1})
	checkEdges(t, d.UserItem, Edge{1, 4, 1}, Edge{1, 5, 1}, Edge{2, 5, 1})
	union := must(d.Union())
	if want := []int32{0, 3, 7, 9, 12, 14}; !slices.Equal(union.Tables, want) {
		t.Errorf("the tables are %v, want %v", union.Tables, want)
	}
	checkEdges(t, union, Edge{1, 2, 1}, Edge{1, 4, 1}, Edge{1, 5, 1}, Edge{1, 8, 1}, Edge{2, 5, 1},
		Edge{4, 5, 1}, Edge{4, 10, 1}, Edge{4, 11, 1}, Edge{6, 13, 1})
	checkEdges(t, must(AttributeGraph(genres, fieldOf(0, 0, 1))), Edge{1, 5, 1}, Edge{1, 6, 1}, Edge{3, 8, 1})
}

func TestAPastWithoutClicksGivesGraphsWithoutEdges(t *testing.T) {
	for _, past := range []Past{pastOf(0), pastOf(3, nil, nil)} {
		all := buildAll(shop{past: past})
		checkEdges(t, all.Cooccurrence)
		checkEdges(t, must(must(all.Dual.Union()).Shuffled(1)))
		if slices.Contains(all.Index.Mask, true) {
			t.Error("there is a triangle")
		}
	}
}
