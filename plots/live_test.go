package plots

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

type parsedAxis struct{ Data []string }

type parsedChart struct {
	Groups  []string
	Options struct {
		XAxis, YAxis []parsedAxis
		VisualMap    struct{ Min, Max *float64 }
		Series       []struct {
			Type string
			Data json.RawMessage
		}
	}
}

// liveData reads a chart's data as a browser would: up to the first end of a script.
func liveData(t rapid.TB, f Figure) parsedChart {
	t.Helper()
	out, err := Embed(f)
	if err != nil {
		t.Fatal(err)
	}
	if strings.Count(out.HTML, "</script>") != 2 || strings.Contains(out.HTML, "<b>") {
		t.Fatalf("a label became markup: %s", out.HTML)
	}
	_, data, _ := strings.Cut(out.HTML, `<script type="application/json">`)
	data, _, _ = strings.Cut(data, "</script>")
	var chart parsedChart
	if err := json.Unmarshal([]byte(data), &chart); err != nil {
		t.Fatal(err)
	}
	return chart
}

func TestLiveLinesHaveGaps(t *testing.T) {
	chart := liveData(t, Lines{Y: Axis{Log: true}, Series: []Series{
		{Name: "empty"},
		{Name: markup, X: []float64{1, 2, 3, 4, 5, 6, 7}, Y: []float64{2, nan, 3, inf, 0, -1, 0.5}},
	}})
	for i, want := range []string{"[]", "[[1,2],null,[3,3],null,[7,0.5]]"} {
		if got := string(chart.Options.Series[i].Data); got != want {
			t.Errorf("series %d is %s, want %s", i, got, want)
		}
	}
	if chart.Groups[1] != markup {
		t.Errorf("the name became %q", chart.Groups[1])
	}
}

func TestColourBarRange(t *testing.T) {
	for _, c := range []struct {
		values    []float64
		low, high float64
	}{
		{[]float64{-3, 0, inf}, -3, 0},
		{[]float64{0, 0}, 0, 1},
		{[]float64{nan}, 0, 1},
		{[]float64{4}, 0, 4},
		{[]float64{-1, 2}, -2, 2},
	} {
		bar := liveData(t, HeatMap{Values: [][]float64{c.values}}).Options.VisualMap
		if bar.Min == nil || bar.Max == nil || *bar.Min != c.low || *bar.Max != c.high {
			t.Errorf("the colours of %v do not run from %v to %v", c.values, c.low, c.high)
		}
	}
}

func TestOutputIsTheSameEachTime(t *testing.T) {
	for _, name := range []string{"scatter", "scatter-crowded", "bars", "network"} {
		f := gallery()[name]
		if first := string(mustRender(t, f, HTML)); first != string(mustRender(t, f, HTML)) {
			t.Errorf("%s differs between two renderings", name)
		}
	}
}
