package plots

import (
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestBadFiguresAreNamed(t *testing.T) {
	one := []float64{1}
	for want, f := range map[string]Figure{
		`series "a" has 1 X and 0 Y`:      Lines{Series: []Series{{Name: "a", X: one}}},
		"1 Y, 1 Low and 0 High":           Lines{Series: []Series{{X: one, Y: one, Low: one}}},
		"more than 100 series":            Lines{Series: make([]Series, 101)},
		"501 bars; the limit is 500":      Forest{Rows: make([]Bar, 501)},
		"names 2 rows and has values for": HeatMap{Rows: []string{"a", "b"}, Values: [][]float64{one}},
		`row "2" has 0 values`:            HeatMap{Values: [][]float64{one, nil}},
		"the limit is 90,000":             HeatMap{Values: [][]float64{make([]float64, 90_001)}},
		"asks for -1 bins":                Histogram{Bins: -1},
		"row 1 has 2 cells for 1 columns": Table{Columns: []string{"a"}, Rows: [][]Cell{{{}, {}}}},
		"201 nodes and 0 edges":           Network{Nodes: make([]Node, 201)},
		"edge 0 joins 0 and 2":            Network{Nodes: make([]Node, 2), Edges: []Edge{{To: 2}}},
		"edge 0 joins 1 and 1":            Network{Nodes: make([]Node, 2), Edges: []Edge{{From: 1, To: 1}}},
		"edge 0 has weight NaN":           Network{Nodes: make([]Node, 2), Edges: []Edge{{To: 1, Weight: nan}}},
		"nil":                             nil,
	} {
		if _, err := Embed(f); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestValuesLeftOutAreCounted(t *testing.T) {
	charts := gallery()
	for name, want := range map[string]string{
		"lines-awkward": "4 of 7", "bars-awkward": "5 of 8", "forest-awkward": "3 of 8", "heat-awkward": "2 of 11",
		"scatter-awkward": "5 of 8", "histogram-awkward": "5 of 8", "scatter-crowded": "5,000 of 20,000", "lines-empty": "No values",
	} {
		if note := mustScene(t, charts[name]).note; !strings.Contains(note, want) {
			t.Errorf("the note of %s is %q, want %q in it", name, note, want)
		}
	}
}

func TestLongLineKeepsSpikesAndLonePoints(t *testing.T) {
	const n = 100_000
	series := Series{X: generate(n, func(i int) float64 { return float64(i) }), Y: make([]float64, n)}
	series.Y[12_345], series.Y[n-2] = 9, nan
	s := mustScene(t, Lines{Series: []Series{series}})
	run := s.curves[0].runs[0]
	if len(run) > 3*lineColumns || !slices.ContainsFunc(run, func(p sample) bool { return p.xy == xy{12_345, 9} }) {
		t.Errorf("the line has %d points, or lost its spike", len(run))
	}
	if len(s.dots) != 1 || s.dots[0].x != n-1 {
		t.Errorf("the markers are %v, want one for the last point", s.dots)
	}
}

func TestBarsShareARowOnlyAcrossGroups(t *testing.T) {
	s := mustScene(t, Bars{Bars: []Bar{{Label: "a", Group: "x"}, {Label: "b", Group: "x"}, {Label: "a", Group: "y"}, {Label: "a", Group: "x"}}})
	if want := []string{"a", "b", "a"}; !slices.Equal(s.y.names, want) {
		t.Errorf("the rows are %q, want %q", s.y.names, want)
	}
}

func binHeights(t rapid.TB, f Histogram) []float64 {
	var heights []float64
	for _, bar := range mustScene(t, f).shapes {
		heights = append(heights, bar.points[2].y)
	}
	return heights
}

func TestHistogramBins(t *testing.T) {
	for _, c := range []struct {
		f    Histogram
		want []float64
	}{
		{Histogram{Values: []float64{0, 0.25, 0.5, 0.75, 1}, Bins: 2}, []float64{2, 3}},
		{Histogram{Values: []float64{1, 2, 3, 4, 5, 6}, Bins: 4}, []float64{2, 2, 2}},
		{Histogram{Values: []float64{0.1, 0.5, 2, 5, 9, 100}, Bins: 3, X: Axis{Log: true}}, []float64{2, 3, 1}},
		{Histogram{Values: []float64{0.5, 0.5}}, []float64{2}},
	} {
		if got := binHeights(t, c.f); !slices.Equal(got, c.want) {
			t.Errorf("%v: counts %v, want %v", c.f.Values, got, c.want)
		}
	}
}

func TestHistogramCountsEveryValueOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := Histogram{
			Values: rapid.SliceOf(rapid.Float64Range(1, 1e6)).Draw(t, "values"),
			Bins:   rapid.IntRange(0, 50).Draw(t, "bins"), X: Axis{Log: rapid.Bool().Draw(t, "log")},
		}
		if rapid.Bool().Draw(t, "whole") {
			f.Values = generate(len(f.Values), func(i int) float64 { return math.Round(f.Values[i]) })
		}
		var total float64
		for _, height := range binHeights(t, f) {
			total += height
		}
		if int(total) != len(f.Values) {
			t.Fatalf("counted %v of %d values", total, len(f.Values))
		}
	})
}
