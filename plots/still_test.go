package plots

import (
	"bytes"
	"encoding/xml"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/recorder"
	"pgregory.net/rapid"
)

func mustScene(t rapid.TB, f Figure) *scene {
	t.Helper()
	r, err := f.prepare()
	if err != nil {
		t.Fatal(err)
	}
	return r.(*scene)
}

func mustRender(t rapid.TB, f Figure, format Format) []byte {
	t.Helper()
	content, err := Render(f, format)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// svgTexts parses a still picture and returns the text in it.
func svgTexts(t rapid.TB, f Figure) []string {
	t.Helper()
	var texts []string
	type element struct {
		Texts  []string  `xml:"text"`
		Groups []element `xml:"g"`
	}
	var root element
	if err := xml.Unmarshal(mustRender(t, f, SVG), &root); err != nil {
		t.Fatal(err)
	}
	for queue := []element{root}; len(queue) > 0; queue = append(queue[1:], queue[0].Groups...) {
		texts = append(texts, queue[0].Texts...)
	}
	return texts
}

// checkPicture fails if anything leaves the picture, or if two pieces of text overlap.
func checkPicture(t rapid.TB, f Figure) {
	t.Helper()
	l := mustScene(t, f).layOut()
	var canvas recorder.Canvas
	l.draw(&canvas)
	picture := box{0, 0, chartWidth, l.height}
	checkInside := func(what string, p vg.Point) {
		if x, y := float64(p.X), float64(p.Y); !picture.contains(box{x, y, x, y}) {
			t.Fatalf("%s reaches %v, outside %v", what, p, picture)
		}
	}
	type written struct {
		text  string
		angle float64
		box   box // upright, or along the slant for slanted text
	}
	var texts []written
	var origin vg.Point
	var angle float64
	turn := func(p vg.Point, by float64) vg.Point {
		sin, cos := math.Sincos(by)
		return vg.Point{X: p.X*vg.Length(cos) - p.Y*vg.Length(sin), Y: p.X*vg.Length(sin) + p.Y*vg.Length(cos)}
	}
	for _, action := range canvas.Actions {
		var path vg.Path
		switch a := action.(type) {
		case *recorder.Translate:
			origin = a.Point
		case *recorder.Rotate:
			angle = a.Angle
		case *recorder.Pop:
			origin, angle = vg.Point{}, 0
		case *recorder.Fill:
			path = a.Path
		case *recorder.Stroke:
			path = a.Path
		case *recorder.FillString:
			w := written{a.String, math.Mod(angle, math.Pi/2), box{inf, inf, -inf, -inf}}
			width := vg.Length(textStyle{size: float64(a.Size), bold: a.Font.Weight != 0}.width(a.String))
			for _, corner := range []vg.Point{{Y: -0.2 * a.Size}, {X: width, Y: -0.2 * a.Size}, {Y: 0.75 * a.Size}, {X: width, Y: 0.75 * a.Size}} {
				p := origin.Add(turn(a.Point.Add(corner), angle))
				checkInside(a.String, p)
				p = turn(p, -w.angle)
				x, y := float64(p.X), float64(p.Y)
				w.box = box{min(w.box.left, x), min(w.box.top, y), max(w.box.right, x), max(w.box.bottom, y)}
			}
			for _, other := range texts {
				if other.angle == w.angle && other.box.overlaps(w.box) {
					t.Fatalf("%q overlaps %q", w.text, other.text)
				}
			}
			texts = append(texts, w)
		}
		for _, part := range path {
			checkInside("a path", part.Pos)
		}
	}
}

// With go test -artifacts, the pictures are kept to be looked at.
func TestStillsAreWholeAndSmall(t *testing.T) {
	folder := t.ArtifactDir()
	for name, f := range gallery() {
		t.Run(name, func(t *testing.T) {
			checkPicture(t, f)
			if len(svgTexts(t, f)) == 0 {
				t.Error("the SVG has no text")
			}
			for _, format := range []Format{SVG, PNG, PDF} {
				if err := Save(filepath.Join(folder, name+string(format)), f); err != nil {
					t.Fatal(err)
				}
			}
			bitmap, _ := os.ReadFile(filepath.Join(folder, name+".png"))
			if size, err := png.DecodeConfig(bytes.NewReader(bitmap)); err != nil || size.Width != 2*chartWidth {
				t.Errorf("PNG: %+v, %v", size, err)
			}
			if pdf, _ := os.ReadFile(filepath.Join(folder, name+".pdf")); !bytes.HasPrefix(pdf, []byte("%PDF")) {
				t.Error("not a PDF")
			}
			out, err := Embed(f)
			limit := 60 << 10
			if slices.Contains([]string{"heat-large", "heat-signed", "scatter-crowded", "network"}, name) {
				limit *= 5
			}
			size := len(out.HTML) + len(out.SVG)
			if err != nil || size > limit {
				t.Errorf("the output has %d bytes, want at most %d; error %v", size, limit, err)
			}
		})
	}
}

func TestAnyValuesAndLabelsDraw(t *testing.T) {
	value := rapid.OneOf(rapid.Float64(), rapid.Float64Range(-3, 3),
		rapid.SampledFrom([]float64{0, 1, 2, nan, inf, -inf, 1e-300, 1e300, -1e300, 1e15, 1e15 + 1, 978300760, 978300761}))
	text := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"", markup, film(1), "千と千尋の神隠し", "\xff\x00"}))
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(0, 6).Draw(t, "n")
		values := func(int) []float64 { return rapid.SliceOfN(value, n, n).Draw(t, "values") }
		v, names := generate(4, values), rapid.SliceOfN(text, n, n).Draw(t, "names")
		title := text.Draw(t, "title")
		x, y := Axis{title, rapid.Bool().Draw(t, "logX")}, Axis{title, rapid.Bool().Draw(t, "logY")}
		bars := generate(n, func(i int) Bar { return Bar{names[i], names[i/2], v[0][i], v[1][i], v[2][i]} })
		for _, f := range []Figure{
			Lines{title, title, x, y, []Series{{title, v[0], v[1], v[2], v[3]}}},
			Bars{title, title, x, bars},
			Forest{title, title, x, bars, nil},
			Scatter{title, title, x, y, generate(n, func(i int) Point { return Point{v[0][i], v[1][i], names[i], names[0]} })},
			Histogram{title, title, x, title, v[0], n},
			HeatMap{title, title, title, title, title, names, names, generate(n, values)},
			Network{title, title, title, generate(n, func(i int) Node { return Node{names[i], names[i/2]} }),
				generate(n/2, func(i int) Edge { return Edge{i, n - 1, float64(i), i == 1} })},
		} {
			checkPicture(t, f)
			svgTexts(t, f)
			liveData(t, f)
		}
	})
}

func TestLabelsStayAsTyped(t *testing.T) {
	for _, name := range []string{"bars-awkward", "forest-awkward", "heat-awkward"} {
		f := gallery()[name]
		texts := svgTexts(t, f)
		live := liveData(t, f)
		liveNames := slices.Concat(live.Options.XAxis[0].Data, live.Options.YAxis[0].Data)
		for _, want := range append(rawIDs, markup) {
			if !slices.Contains(texts, want) || !slices.Contains(liveNames, want) {
				t.Errorf("%s lacks %q: still %q, live %q", name, want, texts, liveNames)
			}
		}
	}
}

func TestLongTitleIsWrappedWhole(t *testing.T) {
	title := strings.TrimSpace(strings.Repeat(film(1)+" ", 5))
	if lines := mustScene(t, Lines{Title: title}).layOut().titleLines; len(lines) < 3 || strings.Join(lines, " ") != title {
		t.Errorf("the title became %q", lines)
	}
}

func TestPDFImagesAreMirrored(t *testing.T) {
	var canvas recorder.Canvas
	pdfCanvas{&canvas}.DrawImage(vg.Rectangle{Min: vg.Point{Y: 10}, Max: vg.Point{X: 5, Y: 30}}, nil)
	move, mirror := canvas.Actions[1].(*recorder.Translate), canvas.Actions[2].(*recorder.Scale)
	if top := float64(move.Point.Y) + 30*mirror.Y; top != 10 || mirror.X != 1 {
		t.Errorf("the top edge is drawn at %v, want it where the bottom edge was", top)
	}
}

func TestCharactersOutsideTheFont(t *testing.T) {
	f := Bars{Bars: []Bar{{Label: "千と千尋", Value: 1}}}
	if !slices.Contains(svgTexts(t, f), "千と千尋") {
		t.Error("the SVG lacks the label")
	}
	for _, format := range []Format{PNG, PDF} {
		if _, err := Render(f, format); err == nil || !strings.Contains(err.Error(), "千と千尋") {
			t.Errorf("%s: got %v, want an error that names the label", format, err)
		}
		mustRender(t, Bars{Title: "Δ Amélie Сталкер"}, format)
	}
}
