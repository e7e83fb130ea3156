package plots

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
)

const markup = `</script><b>{a} $x$ & "y"`

var (
	nan, inf = math.NaN(), math.Inf(1)
	rawIDs   = []string{"9007199254740992", "9007199254740993", "007", "7", "1e3", "NA"}
)

func film(i int) string {
	titles := []string{
		"Toy Story (1995)", "Dr. Strangelove or: How I Learned to Stop Worrying and Love the Bomb (1963)",
		"Misérables, Les (1995)", "Star Trek III: The Search for Spock (1984)", "Fargo (1996)",
		"Raiders of the Lost Ark (1981)", "Englishman Who Went Up a Hill, But Came Down a Mountain, The (1995)",
	}
	return titles[i%len(titles)]
}

func generate[T any](n int, f func(i int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = f(i)
	}
	return values
}

func learningCurve(name string, epochs int, top, spread float64) Series {
	s := Series{Name: name, X: generate(epochs, func(i int) float64 { return float64(i + 1) })}
	s.Y = generate(epochs, func(i int) float64 { return top * (1 - math.Exp(-float64(i+1)/8)) })
	if spread > 0 {
		s.Low = generate(epochs, func(i int) float64 { return s.Y[i] - spread })
		s.High = generate(epochs, func(i int) float64 { return s.Y[i] + spread })
	}
	return s
}

func attention(n int, r *rand.Rand) HeatMap {
	return HeatMap{
		Title: "Attention of user 42", RowLabel: "predicting after", ColumnLabel: "looks at", ValueLabel: "weight",
		Rows: generate(n, film), Columns: generate(n, film),
		Values: generate(n, func(i int) []float64 {
			return generate(n, func(j int) float64 {
				if j > i {
					return nan
				}
				return r.Float64() / float64(1+i-j)
			})
		}),
	}
}

// gallery is every kind of chart: as lessons use it, crowded, and with awkward values.
func gallery() map[string]Figure {
	r := rand.New(rand.NewPCG(1, 2))
	long := strings.Repeat("Every item is ranked for each user, and the items already seen are removed first. ", 3)
	log := Axis{Label: "log", Log: true}
	awkward := []float64{2, nan, 3, inf, -inf, 0, -1, 50}
	awkwardBars := generate(len(awkward), func(i int) Bar {
		return Bar{Label: append(rawIDs, markup, "")[i], Group: markup, Value: awkward[i], Low: awkward[(i+6)%8], High: awkward[(i+3)%8]}
	})
	return map[string]Figure{
		"lines": Lines{Title: "Validation NDCG@10", Note: "Mean and 95% interval over 5 seeds.", X: Axis{Label: "epoch"}, Y: Axis{Label: "NDCG@10"},
			Series: []Series{learningCurve("SASRec", 40, 0.18, 0.008), learningCurve("one block", 25, 0.15, 0.01), learningCurve("just started", 1, 0.6, 0.01)}},
		"lines-crowded": Lines{Title: long, Note: long, X: Axis{Label: long}, Y: Axis{Label: long},
			Series: generate(12, func(i int) Series { return learningCurve(film(i), 50, 1e5*float64(i+1), 0) })},
		"lines-long-tail": Lines{Title: "The long tail", X: Axis{"rank of item", true}, Y: Axis{"events", true}, Series: []Series{{
			X: generate(50_000, func(i int) float64 { return float64(i + 1) }),
			Y: generate(50_000, func(i int) float64 { return math.Ceil(3400 / math.Pow(float64(i+1), 0.7)) })}}},
		"lines-awkward": Lines{Title: markup, Note: markup, X: Axis{Label: markup}, Y: log, Series: []Series{{Name: "empty"}, {
			Name: markup, X: generate(8, func(i int) float64 { return float64(i) }), Y: awkward,
			Low: generate(8, func(int) float64 { return -1 }), High: generate(8, func(int) float64 { return inf })}}},
		"lines-empty": Lines{},
		"bars": Bars{Title: "Test accuracy", Value: Axis{Label: "score"}, Bars: []Bar{
			{"SASRec", "NDCG@10", 0.178, 0.171, 0.185}, {"SASRec", "HR@10", 0.31, 0.3, 0.32},
			{"Popularity", "NDCG@10", 0.018, 0.016, 0.02}, {"Popularity", "HR@10", 0.037, 0.033, 0.041}, {"Item-kNN", "HR@10", 0.08, 0, 0}}},
		"bars-films": Bars{Title: "Change in rank", Value: Axis{Label: "places"},
			Bars: generate(9, func(i int) Bar { return Bar{Label: film(i), Value: float64(12000 - 2100*i)} })},
		"bars-awkward": Bars{Title: markup, Value: log, Bars: awkwardBars},
		"bars-zero":    Bars{Bars: []Bar{{Label: "nothing"}}},
		"forest": Forest{Title: "What each part is worth", Note: long, Value: Axis{Label: "difference in NDCG@10"}, Rows: []Bar{
			{"no positions", "worse", -0.012, -0.017, -0.007}, {"one block", "unclear", -0.002, -0.006, 0.002}, {"full softmax", "better", 0.021, 0.015, 0.027}}},
		"forest-awkward": Forest{Title: markup, Rows: awkwardBars},
		"heat-small":     attention(7, r),
		"heat-medium":    attention(20, r),
		"heat-large":     attention(50, r),
		"heat-signed": HeatMap{Title: "Similarity of positions", RowLabel: "position", ColumnLabel: "position", ValueLabel: "cosine",
			Values: generate(100, func(i int) []float64 {
				return generate(100, func(j int) float64 { return math.Cos(float64(i-j) / 15) })
			})},
		"heat-awkward": HeatMap{Title: markup, ValueLabel: markup, Rows: []string{markup, "7"}, Columns: rawIDs,
			Values: [][]float64{{0, -1, nan, inf, -3, -2}, {0, 0, -0.5, -1, -1, -inf}}},
		"heat-zero":  HeatMap{Values: [][]float64{{0, 0}}},
		"heat-empty": HeatMap{},
		"scatter": Scatter{Title: "Item embeddings", X: Axis{Label: "first component"}, Y: Axis{Label: "second component"},
			Points: generate(24, func(i int) Point { return Point{r.NormFloat64(), r.NormFloat64(), film(i), fmt.Sprint("genre ", i%12)} })},
		"scatter-crowded": Scatter{Title: "Popularity and norm", X: Axis{"events", true}, Y: Axis{Label: "norm"},
			Points: generate(20_000, func(i int) Point {
				return Point{X: math.Exp(3 + r.NormFloat64()), Y: float64(i%3) + 0.4*r.NormFloat64(), Group: rawIDs[i%3]}
			})},
		"scatter-awkward": Scatter{Title: markup, X: log,
			Points: generate(8, func(i int) Point { return Point{awkward[i], 0, markup, "__proto__"} })},
		"network": films(30, 22),
		"network-awkward": Network{Title: markup, WeightLabel: markup, Edges: []Edge{{0, 1, 0, false}, {1, 0, 1e300, true}, {2, 3, 1, false}},
			Nodes: generate(9, func(i int) Node { return Node{append(rawIDs, markup, "", long)[i], markup} })},
		"network-empty": Network{},
		"histogram":     Histogram{Title: "Scores", X: Axis{Label: "score"}, Values: generate(1_000_000, func(int) float64 { return r.NormFloat64() })},
		"histogram-lengths": Histogram{Title: "History lengths", X: Axis{"events per user", true}, CountLabel: "users",
			Values: generate(6000, func(int) float64 { return math.Ceil(4 + math.Exp(3+r.NormFloat64())) })},
		"histogram-ratings": Histogram{Title: "Ratings", X: Axis{Label: "stars"}, Values: []float64{1, 2, 3, 3, 4, 4, 4, 5, 5}},
		"histogram-awkward": Histogram{Title: markup, X: log, CountLabel: markup, Values: awkward},
	}
}
