package recnb

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/recnb/recnb/internal/clicks"
	"github.com/recnb/recnb/plots"
	"github.com/recnb/recnb/recnb/click"
	"github.com/recnb/recnb/recnb/graphs"
)

// Triangles is the recipe of a look at the co-occurrence graph of a click task's past. Nothing is trained.
type Triangles struct {
	task Task
}

// Triangles looks at the graph that TGIN has at its defaults. The task needs TrainOnNewest, which says where the past ends.
func (t Task) Triangles() Triangles { return Triangles{t} }

// itemGraph is an open Triangles.
type itemGraph struct {
	graphs.Graph
	*clicks.Data
	fields []graphs.Field
	names  []string // of the fields
}

func (t Triangles) view(draw func(itemGraph) (plots.Figure, error)) plots.View {
	return lazyFigure(func() (plots.Figure, error) {
		if !t.task.click || t.task.examples.Labelled == 0 {
			return nil, errors.New("triangles need a click task with TrainOnNewest, which says where the past ends")
		}
		task, err := t.task.open()
		if err != nil {
			return nil, err
		}
		var g itemGraph
		if g.Data, err = task.problem.(*clickProblem).data(); err != nil {
			return nil, err
		}
		known, err := g.ForGraphs(click.GraphRules{}, false)
		if err != nil {
			return nil, err
		}
		for _, f := range g.Attributes(click.OfItem) {
			g.names = append(g.names, f.Name)
		}
		g.fields = known.ItemFields
		if g.Graph, err = graphs.Cooccurrence(known.Past, graphs.DefaultCooccurrence()); err != nil {
			return nil, err
		}
		return draw(g)
	})
}

// Around draws the triangles chosen for an item, by raw id: so many of order 0, and as many of order 1.
func (t Triangles) Around(item string, count int) plots.View {
	return t.view(func(g itemGraph) (plots.Figure, error) {
		centre := int32(slices.Index(g.ItemIDs[:g.Items+1], item))
		if centre < 1 {
			return nil, fmt.Errorf("the item %q is not in the training data", item)
		}
		settings := graphs.DefaultIndex()
		settings.Triangles = count
		index, err := graphs.NewTriangleIndex(g.Graph, g.fields, settings)
		if err != nil {
			return nil, err
		}
		figure := plots.Network{Title: "Triangles around " + g.Titles()[centre], WeightLabel: "windows shared",
			Note: t.task.source.Name() + ". Dark edges make the triangles. Light ones join the centre to those of order 1."}
		var drawn []int32
		node := func(item int32, group string) int {
			if !slices.Contains(drawn, item) {
				drawn, figure.Nodes = append(drawn, item), append(figure.Nodes, plots.Node{Label: g.Titles()[item], Group: group})
			}
			return slices.Index(drawn, item)
		}
		edge := func(a, b int32, group string, dark bool) {
			e := plots.Edge{From: node(min(a, b), group), To: node(max(a, b), group), Weight: float64(g.Weight(a, b)), Highlight: dark}
			if e.Weight > 0 && !slices.ContainsFunc(figure.Edges, func(o plots.Edge) bool { return o.From == e.From && o.To == e.To }) {
				figure.Edges = append(figure.Edges, e)
			}
		}
		node(centre, "centre")
		for _, order := range settings.Orders {
			for _, triangle := range index.Of(centre, order) {
				for i, vertex := range triangle {
					edge(vertex, triangle[(i+1)%3], fmt.Sprint("order ", order), true)
				}
			}
		}
		for _, item := range drawn[1:] {
			edge(centre, item, "", false)
		}
		return figure, nil
	})
}

// Sharing tabulates how often the items of a triangle, of an edge and of a random triple have a value in common.
func (t Triangles) Sharing() plots.View {
	return t.view(func(g itemGraph) (plots.Figure, error) {
		sharing, err := graphs.MeasureSharing(g.Graph, g.fields, 1)
		if err != nil {
			return nil, err
		}
		heavier := g.heavyTriangles()
		table := plots.Table{Title: "Shared attributes on " + t.task.source.Name(),
			Note: "Each share is of sets whose items all have a value in common. The last column asks that of each pair in a set, so it " +
				fmt.Sprintf("is fair to triangles. %s of the triangles have no edge of weight 1.", plots.Count(heavier)),
			Columns: slices.Concat([]string{"Sets of items", "Count"}, g.names, []string{"Any field", "Any field, by pair"})}
		for i, shared := range []graphs.Shared{sharing.Triangles, sharing.Edges, sharing.RandomTriples} {
			row := []plots.Cell{plots.Text([]string{"triangles", "edges", "random triples"}[i]), plots.Count(shared.Sets)}
			for _, share := range append(shared.ByField, shared.Any, shared.Pairs) {
				row = append(row, plots.Number(share, 3))
			}
			table.Rows = append(table.Rows, row)
		}
		return table, nil
	})
}

// heavyTriangles counts the triangles that one window alone could not have made.
func (g itemGraph) heavyTriangles() (count int) {
	for e := range g.Edges() {
		neighbours, weights := g.Row(e.To)
		for i := 0; e.Weight > 1 && i < len(neighbours); i++ {
			if neighbours[i] > e.To && weights[i] > 1 && g.Weight(e.From, neighbours[i]) > 1 {
				count++
			}
		}
	}
	return count
}

// Selections tabulates how much an item's triangles differ from each other, when so many of each order are chosen by DPP at
// each theta, by relevance alone, and at random.
func (t Triangles) Selections(count int, thetas ...float64) plots.View {
	return t.view(func(g itemGraph) (plots.Figure, error) {
		table := plots.Table{Title: "Selections of triangles on " + t.task.source.Name(),
			Note:    fmt.Sprintf("Means over the items that have a triangle, with %d chosen of each of the orders 0 and 1.", count),
			Columns: []string{"Selection", "Relevance", "Distinct items"}}
		for _, name := range g.names {
			table.Columns = append(table.Columns, "Distinct values of "+name)
		}
		selections := append(slices.Repeat([]graphs.Selection{graphs.Diverse}, len(thetas)), graphs.MostRelevant, graphs.Random)
		for i, selection := range selections {
			settings, name := graphs.DefaultIndex(), string(selection)
			if settings.Triangles, settings.Selection = count, selection; i < len(thetas) {
				settings.Theta, name = thetas[i], fmt.Sprint("DPP, theta ", thetas[i])
			}
			row, err := g.reach(settings)
			if err != nil {
				return nil, err
			}
			table.Rows = append(table.Rows, append([]plots.Cell{plots.Text(strings.ToUpper(name[:1]) + name[1:])}, row...))
		}
		return table, nil
	})
}

func (g itemGraph) reach(settings graphs.IndexSettings) ([]plots.Cell, error) {
	index, err := graphs.NewTriangleIndex(g.Graph, g.fields, settings)
	if err != nil {
		return nil, err
	}
	relevance, filled := 0.0, 0.0
	for at, score := range index.Scores {
		if index.Mask[at] {
			relevance, filled = relevance+float64(score), filled+1
		}
	}
	reach, err := index.Reach(graphs.Field{Of: make([][]int32, g.Items+1)})
	cells := []plots.Cell{plots.Number(relevance/filled, 2), plots.Number(reach.Items, 1)}
	for i := 0; i < len(g.fields) && err == nil; i++ {
		reach, err = index.Reach(g.fields[i])
		cells = append(cells, plots.Number(reach.Values, 1))
	}
	return cells, err
}

// Bloom tabulates what a Bloom filter of the edges saves at each rate of false positives, and what trusting it would cost.
func (t Triangles) Bloom(rates ...float64) plots.View {
	return t.view(func(g itemGraph) (plots.Figure, error) {
		table := plots.Table{Title: "Bloom filters of the edges on " + t.task.source.Name(),
			Columns: []string{"Rate", "Bytes", "Bytes of the exact lists", "True triangles", "False triangles"}}
		for _, rate := range rates {
			r, err := graphs.MeasureBloom(g.Graph, rate)
			if err != nil {
				return nil, err
			}
			table.Rows = append(table.Rows, []plots.Cell{plots.Text(fmt.Sprint(rate)), plots.Count(r.Bytes), plots.Count(r.ExactBytes),
				plots.Count(r.Triangles), plots.Count(r.FalseTriangles)})
		}
		return table, nil
	})
}
