package engine

import (
	"fmt"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"

	"github.com/recnb/recnb/recnb/blocks"
)

// Glimpse is the part of an exposed tensor that belongs to one history.
type Glimpse struct {
	Scope  string
	Axes   []blocks.Axis
	Dims   []int
	Values []float32
	Items  []int32                  // the item in each slot; 0 for padding and below 0 for a mask
	Events []int32                  // the log's row for each slot; only the click task knows them
	Labels map[blocks.Axis][]string // of axes whose indices have names
}

// TraceExposed builds a program that returns the tensors which build exposes under a name.
func TraceExposed[B any](on compute.Backend, name string, build func(*Tracer[B])) (*Program[B], []blocks.Exposed, error) {
	var found []blocks.Exposed
	var names []string
	program, err := Trace(on, func(t *Tracer[B]) (outputs []*graph.Node) {
		blocks.Watch(t.Graph, func(e blocks.Exposed) {
			if names = append(names, e.Name); e.Name == name {
				found, outputs = append(found, e), append(outputs, graph.ConvertDType(e.Node, dtypes.Float32))
			}
		})
		build(t)
		return outputs
	})
	if err == nil && len(found) == 0 {
		slices.Sort(names)
		err = fmt.Errorf("the model exposes no %q; it exposes %q", name, slices.Compact(names))
	}
	return program, found, err
}

// Cut takes a part out of an exposed tensor's values. span gives the indices to keep on an axis of some size, and whether
// the axis stays; only one that is cut to a single index can go.
func Cut(e blocks.Exposed, values []float32, span func(axis blocks.Axis, size int) (start, count int, stays bool)) Glimpse {
	g := Glimpse{Scope: e.Scope}
	offsets, stride := []int{0}, len(values)
	for i, axis := range e.Axes {
		stride /= e.Node.Shape().Dim(i)
		start, count, stays := span(axis, e.Node.Shape().Dim(i))
		if stays {
			g.Axes, g.Dims = append(g.Axes, axis), append(g.Dims, count)
		}
		longer := make([]int, 0, len(offsets)*count)
		for _, offset := range offsets {
			for j := range count {
				longer = append(longer, offset+(start+j)*stride)
			}
		}
		offsets = longer
	}
	for _, offset := range offsets {
		g.Values = append(g.Values, values[offset])
	}
	return g
}
