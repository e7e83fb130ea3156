package clicks

import (
	"github.com/gomlx/gomlx/core/graph"

	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/click"
)

// derive traces an Enhancer on its graphs. It returns nil for other Embeddings.
func (c *compiled) derive(program *engine.Program[*Batch], refreshed bool) (*engine.Derivation, error) {
	frame := c.Slots()
	enhancer, ok := frame.Embeddings.(click.Enhancer)
	if !ok || refreshed && !frame.Graphs.Refresh {
		return nil, nil
	}
	rules := frame.Graphs
	rules.Refresh = refreshed
	built, err := c.relations.source(Recipe{Grapher: enhancer.Grapher(), Rules: rules})
	if err != nil {
		return nil, err
	}
	return program.Derive(func(t *engine.DerivationTracer) map[string]*graph.Node {
		feed := blocks.Feeder{
			Ints:   func(v []int32) *graph.Node { return t.Ints(func([][]float32) []int32 { return v }, len(v)) },
			Floats: func(v []float32) *graph.Node { return t.Floats(func([][]float32) []float32 { return v }, len(v)) },
		}
		var adjacencies []blocks.Adjacency
		for _, g := range built.Graphs {
			adjacencies = append(adjacencies, blocks.NewAdjacency(g, feed))
		}
		lookup := enhancer.Open(t.Scope().In("learned fields"), click.Input{}, frame.FieldWidth)
		var learned click.Tables
		c.eachTable(&learned, func(field click.Field, values int, table **graph.Node) {
			all := make([]int32, values+1)
			for i := range all {
				all[i] = int32(i)
			}
			*table = lookup(field, blocks.IDs{Node: feed.Ints(all), Count: values})
		})
		enhanced, named := enhancer.Enhance(t.Scope().In("enhancer"), learned, adjacencies), map[string]*graph.Node{}
		c.eachTable(&enhanced, func(field click.Field, _ int, table **graph.Node) {
			named[field.Scope(t.Scope().In(click.FieldsScope)).Scope()] = *table
		})
		return named
	})
}

// eachTable visits the place in tables of each field that an Enhancer has.
func (c *compiled) eachTable(tables *click.Tables, visit func(field click.Field, values int, table **graph.Node)) {
	owner := func(of click.Owner, count int, ids **graph.Node, fields *[]*graph.Node) {
		visit(click.Field{Name: string(of), Of: of}, count, ids)
		for i, f := range c.data.Attributes(of) {
			if i == len(*fields) {
				*fields = append(*fields, nil)
			}
			visit(click.Field{Name: f.Name, Of: of}, f.Values, &(*fields)[i])
		}
	}
	owner(click.OfUser, c.data.Users, &tables.Users, &tables.UserFields)
	owner(click.OfItem, c.data.Items, &tables.Items, &tables.ItemFields)
}
