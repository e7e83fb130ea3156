package plots

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Node is a dot of a [Network].
type Node struct {
	Label string // optional: in the tooltip, and beside the dot if at most 60 nodes have one
	Group string // optional: gives the dot its colour and its name in the legend
}

// Edge is a line between two nodes of a [Network].
type Edge struct {
	From, To  int     // positions in Nodes
	Weight    float64 // optional: a heavier edge is wider
	Highlight bool    // drawn dark, over the others
}

// Network is a chart of an undirected graph, of up to 200 nodes and 1,000 edges. It places the nodes itself, the same
// way each time, so that no two nodes or labels overlap.
type Network struct {
	Title, Note string
	WeightLabel string // what the weights measure; "weight" if empty
	Nodes       []Node
	Edges       []Edge
}

// Figures returns the chart itself.
func (f Network) Figures() ([]Figure, error) { return []Figure{f}, nil }

const (
	maxNodes = 200
	maxEdges = 1000

	nodeRadius     = 6
	nodeLabelWidth = 128
	nodeLabelLines = 4
	thinnestEdge   = 1.2
	widestEdge     = 4.5
)

func (f Network) check() error {
	if len(f.Nodes) > maxNodes || len(f.Edges) > maxEdges {
		return fmt.Errorf("network %q has %s nodes and %s edges; the limits are %s and %s",
			f.Title, Count(len(f.Nodes)), Count(len(f.Edges)), Count(maxNodes), Count(maxEdges))
	}
	for i, e := range f.Edges {
		if min(e.From, e.To) < 0 || max(e.From, e.To) >= len(f.Nodes) || e.From == e.To {
			return fmt.Errorf("network %q: edge %d joins %d and %d, want two different positions among %d nodes", f.Title, i, e.From, e.To, len(f.Nodes))
		}
		if !finite(e.Weight) || e.Weight < 0 {
			return fmt.Errorf("network %q: edge %d has weight %v, want a finite one of 0 or more", f.Title, i, e.Weight)
		}
	}
	return nil
}

func (f Network) prepare() (renderer, error) {
	if err := f.check(); err != nil {
		return nil, err
	}
	s := newScene(f.Title, f.Note, scale{max: textWidth}, scale{})
	s.bare, s.dotRadius = true, nodeRadius
	for _, node := range f.Nodes {
		g, err := s.group(node.Group)
		if err != nil {
			return nil, err
		}
		s.dots = append(s.dots, dot{group: g, label: node.Label, tip: tipOf(cmp.Or(node.Label, "unnamed"), node.Group)})
	}
	s.account(len(f.Nodes), 0)
	labels, written := make([][]string, len(f.Nodes)), s.writtenDots()
	for _, i := range written {
		labels[i] = smallStyle.wrap(f.Nodes[i].Label, nodeLabelWidth, nodeLabelLines)
	}
	if written == nil && slices.ContainsFunc(f.Nodes, func(n Node) bool { return n.Label != "" }) {
		s.remark("More than %d nodes have labels, so only the live chart's tooltips show them.", maxWrittenLabels)
	}
	places, height := arrange(labels, f.Edges)
	s.plotHeight, s.y.max = height, height
	for i, p := range places {
		s.dots[i].xy, s.dots[i].fixed = xy{p.x, height - p.y}, &fixedLabel{labels[i], p.side}
	}
	f.addEdges(s)
	return s, nil
}

func tipOf(lines ...string) string {
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

func (f Network) addEdges(s *scene) {
	lightest, heaviest := math.Inf(1), 0.0
	for _, e := range f.Edges {
		lightest, heaviest = min(lightest, e.Weight), max(heaviest, e.Weight)
	}
	name := cmp.Or(f.WeightLabel, "weight")
	if lightest < heaviest {
		s.remark("Line width: %s, from %s to %s.", oneLine(name), label(lightest, 3), label(heaviest, 3))
	}
	for _, style := range []shapeStyle{link, strongLink} {
		for _, e := range f.Edges {
			if e.Highlight != (style == strongLink) {
				continue
			}
			from, to := s.dots[e.From], s.dots[e.To]
			line := shape{group: noGroup, style: style, points: []xy{from.xy, to.xy}, tip: tipOf(from.label, to.label)}
			if heaviest > 0 {
				line.tip = tipOf(line.tip, name+": "+label(e.Weight, 4))
			}
			if lightest < heaviest {
				line.width = rounded(thinnestEdge+(widestEdge-thinnestEdge)*((e.Weight-lightest)/(heaviest-lightest)), 2)
			}
			s.shapes = append(s.shapes, line)
		}
	}
}
