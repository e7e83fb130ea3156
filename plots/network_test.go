package plots

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// films is a co-occurrence graph: windows of three along short walks that mostly stay within a genre.
func films(nodes, walks int) Network {
	r, genres := rand.New(rand.NewPCG(3, 4)), []string{"Action", "Comedy", "Drama", "Sci-Fi"}
	f := Network{Title: "Films watched close together", Note: "Dark lines are the chosen triangles.", WeightLabel: "shared windows"}
	f.Nodes = generate(nodes, func(i int) Node { return Node{film(i), genres[i*len(genres)/nodes]} })
	join := func(a, b int, highlight bool) {
		e := Edge{min(a, b), max(a, b), float64(1 + r.IntN(3)*r.IntN(4)), highlight}
		if a != b && !slices.ContainsFunc(f.Edges, func(o Edge) bool { return o.From == e.From && o.To == e.To }) {
			f.Edges = append(f.Edges, e)
		}
	}
	for walk := range walks {
		a := walk * 7 % nodes
		b, c := (a+1+r.IntN(2))%nodes, (a+3+r.IntN(3))%nodes
		if walk < 3 {
			a = 0
		}
		join(a, b, walk < 3)
		join(a, c, walk < 3)
		join(b, c, walk < 3)
	}
	return f
}

func TestNetworkLabelsAreWholeAndClear(t *testing.T) {
	f := films(30, 22)
	l := mustScene(t, f).layOut()
	var throughLabels int
	for i, node := range f.Nodes {
		label := l.dotLabels[i]
		if strings.Join(label.lines, " ") != node.Label || !l.plot.contains(label.box) {
			t.Errorf("%q is written as %q in %v", node.Label, label.lines, label.box)
		}
		centre := l.at(l.dots[i].xy)
		disc := box{centre.x, centre.y, centre.x, centre.y}.grown(nodeRadius)
		for j := range f.Nodes {
			if disc.overlaps(l.dotLabels[j].box) || j != i && centre.distance(l.at(l.dots[j].xy)) < 2*nodeRadius {
				t.Errorf("node %d touches node %d or its label", i, j)
			}
		}
		for _, e := range f.Edges {
			line := segment{l.at(l.dots[e.From].xy), l.at(l.dots[e.To].xy)}
			if e.From != i && e.To != i && line.enters(disc) {
				t.Errorf("the edge from %d to %d seems to end at %d", e.From, e.To, i)
			}
			if line.enters(label.box) {
				throughLabels++
			}
		}
	}
	if throughLabels > len(f.Edges)/3 { // with room for rounding, which sends the layout another way on another processor
		t.Errorf("%d edges run behind a label %d times", len(f.Edges), throughLabels)
	}
}

func TestLargestNetworkFitsWithoutLabels(t *testing.T) {
	f := Network{
		Nodes: generate(maxNodes, func(i int) Node { return Node{Label: film(i)} }),
		Edges: generate(maxEdges, func(i int) Edge { return Edge{From: i % maxNodes, To: (i + 1 + i/maxNodes) % maxNodes} }),
	}
	l := mustScene(t, f).layOut()
	if len(l.dotLabels) > 0 || !strings.Contains(l.note, "More than 60 nodes have labels") {
		t.Errorf("%d labels are written, and the note is %q", len(l.dotLabels), l.note)
	}
	for i, d := range l.dots {
		at := l.at(d.xy)
		touches := func(other dot) bool { return at.distance(l.at(other.xy)) < 2*nodeRadius }
		if !l.plot.contains(box{at.x, at.y, at.x, at.y}.grown(nodeRadius)) || slices.ContainsFunc(l.dots[:i], touches) {
			t.Fatalf("node %d, at %v, leaves the plot or touches another", i, at)
		}
	}
}

func TestNetworkEdgesShowWeightAndHighlight(t *testing.T) {
	f := Network{
		WeightLabel: markup, Nodes: []Node{{markup, "007"}, {"7", "007"}, {}},
		Edges: []Edge{{0, 1, 9, true}, {1, 2, 1, false}},
	}
	s := mustScene(t, f)
	if light, heavy := s.shapes[0], s.shapes[1]; light.style != link || heavy.style != strongLink || light.width != thinnestEdge || heavy.width != widestEdge {
		t.Errorf("the edges are %+v, want the highlighted one wider and last", s.shapes)
	}
	if texts := svgTexts(t, f); !slices.Contains(texts, "007") || !slices.Contains(texts, "Line width: "+markup+", from 1 to 9.") {
		t.Errorf("the picture reads %q", texts)
	}
	var items []liveItem
	for _, series := range liveData(t, f).Options.Series {
		var some []liveItem
		if err := json.Unmarshal(series.Data, &some); err != nil {
			t.Fatal(err)
		}
		items = append(items, some...)
	}
	for tip, width := range map[string]float64{markup + "\n007": 0, markup + "\n7\n" + markup + ": 9": widestEdge} {
		if !slices.ContainsFunc(items, func(item liveItem) bool { return item.Tip == tip && item.Width == width }) {
			t.Errorf("nothing live has the tip %q and width %v: %+v", tip, width, items)
		}
	}
}

func TestSegmentsMeetBoxesAndEachOther(t *testing.T) {
	diagonal := segment{xy{0, 0}, xy{10, 10}}
	for b, want := range map[box]bool{{4, 4, 6, 6}: true, {-1, -1, 11, 11}: true, {6, 0, 10, 4}: false, {11, 11, 13, 13}: false} {
		if diagonal.enters(b) != want {
			t.Errorf("the diagonal enters %v: want %t", b, want)
		}
	}
	if !diagonal.crosses(segment{xy{0, 10}, xy{10, 0}}) || diagonal.crosses(segment{xy{0, 10}, xy{4, 6}}) {
		t.Error("the diagonal should cross the other one, and not its first part")
	}
}
