package graphs

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func cosinesOf(vectors [][]float64) func(i, j int) float64 {
	return func(i, j int) float64 {
		return floats.Dot(vectors[i], vectors[j]) / math.Sqrt(floats.Dot(vectors[i], vectors[i])*floats.Dot(vectors[j], vectors[j]))
	}
}

// greedyByDeterminants adds, each time, the candidate that gives the kernel of the picks the largest determinant.
func greedyByDeterminants(relevance []float64, similarity func(i, j int) float64, n int, theta float64) []int {
	quality := func(i int) float64 { return math.Exp(theta / (2 * (1 - theta)) * relevance[i] / slices.Max(relevance)) }
	var picks []int
	for len(picks) < min(n, len(relevance)) {
		best, largest := -1, 0.0
		for candidate := range relevance {
			set := append(slices.Clip(picks), candidate)
			kernel := mat.NewDense(len(set), len(set), nil)
			kernel.Apply(func(i, j int, _ float64) float64 {
				return quality(set[i]) * similarity(set[i], set[j]) * quality(set[j])
			}, kernel)
			if det := mat.Det(kernel); !slices.Contains(picks, candidate) && det > largest*(1+1e-9) {
				best, largest = candidate, det
			}
		}
		picks = append(picks, best)
	}
	return picks
}

func TestFastSelectionEqualsGreedyByDeterminants(t *testing.T) {
	r := seeded(1)
	for trial := range 200 {
		relevance, vectors := make([]float64, 15), make([][]float64, 15)
		for i := range vectors {
			relevance[i] = 3 * r.Float64()
			for range 8 {
				vectors[i] = append(vectors[i], r.NormFloat64())
			}
		}
		theta := 0.05 + 0.9*r.Float64()
		got, want := must(SelectDiverse(relevance, cosinesOf(vectors), 5, theta)), greedyByDeterminants(relevance, cosinesOf(vectors), 5, theta)
		if !slices.Equal(got, want) {
			t.Fatalf("trial %d, theta %.2f: got %v, want %v", trial, theta, got, want)
		}
	}
}

func TestThetaTradesDiversityForRelevanceAtAnyScale(t *testing.T) {
	similarity := mat.NewSymDense(3, []float64{1, 0.9, 0, 0.9, 1, 0, 0, 0, 1}).At
	for _, scale := range []float64{1, 1e-6, 1e6, 1e300} {
		for theta, second := range map[float64]int{0: 2, 0.7: 2, 0.7345: 2, 0.7347: 1, 0.8: 1, 0.9: 1, 0.999999: 1} {
			if got := must(SelectDiverse([]float64{scale, 0.9 * scale, 0.3 * scale}, similarity, 2, theta)); !slices.Equal(got, []int{0, second}) {
				t.Errorf("scale %v, theta %v: got %v, want 0 and %d", scale, theta, got, second)
			}
		}
	}
}

func TestTwinsAreNeverBothPicked(t *testing.T) {
	twins := cosinesOf([][]float64{{1, 2, 0}, {1, 2, 0}, {0, 1, 1}})
	for _, relevance := range [][]float64{{5, 5, 0.01}, {0, 0, 0}} {
		if got := must(SelectDiverse(relevance, twins, 3, 0.99)); !slices.Equal(got, []int{0, 2}) {
			t.Errorf("relevance %v: got %v, want 0 and 2", relevance, got)
		}
	}
}

func TestIndexComparesMeanFeatures(t *testing.T) {
	const items, values = 20, 12
	g, genres := randomGraph(seeded(2), items, 0.5), randomField(seeded(3), items, values, 1, 3)
	settings := DefaultIndex()
	settings.Orders, settings.Triangles, settings.Theta = []int{0}, 3, 0.6
	for _, settings.ItemFeature = range []bool{true, false} {
		index := must(NewTriangleIndex(g, []Field{genres}, settings))
		for centre := int32(1); centre <= items; centre++ {
			pool := must(TrianglesAround(g, centre, 0, settings.Search))
			relevance, vectors := make([]float64, len(pool)), make([][]float64, len(pool))
			for i, triangle := range pool {
				relevance[i], vectors[i] = float64(triangle.Relevance), make([]float64, values+items+1)
				for _, item := range triangle.Items {
					for _, value := range slices.Compact(slices.Sorted(slices.Values(genres.Of[item]))) {
						vectors[i][value]++
					}
					if settings.ItemFeature {
						vectors[i][values+item]++
					}
				}
			}
			var want [][3]int32
			for _, pick := range greedyByDeterminants(relevance, cosinesOf(vectors), settings.Triangles, settings.Theta) {
				want = append(want, pool[pick].Items)
			}
			if got := index.Of(centre, 0); !slices.Equal(got, want) {
				t.Fatalf("centre %d, ItemFeature %t: got %v, want %v", centre, settings.ItemFeature, got, want)
			}
		}
	}
}

func TestSelectionsDifferAsTheyShould(t *testing.T) {
	s := newShop(6000, false)
	build := func(selection Selection, seed uint64) TriangleIndex {
		settings := DefaultIndex()
		settings.Orders, settings.Selection, settings.Theta, settings.Seed = []int{0}, selection, 0.5, seed
		return s.index(settings)
	}
	diverse, relevant, random := build(Diverse, 0), build(MostRelevant, 0), build(Random, 1)
	wide, narrow := must(diverse.Reach(s.itemFields[0])), must(relevant.Reach(s.itemFields[0]))
	if wide.Items <= narrow.Items || wide.Values <= narrow.Values {
		t.Errorf("a diverse selection reaches %+v, and the most relevant %+v", wide, narrow)
	}
	if !slices.Equal(random.Mask, relevant.Mask) || slices.Equal(random.IDs, relevant.IDs) || reflect.DeepEqual(random, build(Random, 2)) {
		t.Error("a random selection should fill the same slots with other triangles, which depend on the seed")
	}
	for item := range int32(random.Items + 1) {
		chosen := random.Of(item, 0)
		for i := range chosen {
			if slices.Contains(chosen[:i], chosen[i]) {
				t.Fatalf("item %d has %v twice", item, chosen[i])
			}
		}
	}
}
