package recnb

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/plots"
	"github.com/recnb/recnb/recnb/blocks"
)

// meanTensor averages an exposed tensor over histories, with their slots sorted into groups.
type meanTensor struct {
	Tensor
	counts   []float64
	grouping slotGrouping
}

func newMeanTensor(name string, first engine.Glimpse, grouping slotGrouping) *meanTensor {
	m := &meanTensor{Tensor: Tensor{Name: name, Place: strings.TrimPrefix(first.Scope, "/"), Axes: first.Axes, events: first.Events}, grouping: grouping}
	size := 1
	for axis, dim := range first.Dims {
		labels := grouping.labels(first.Items)
		if named := first.Labels[first.Axes[axis]]; len(named) == dim {
			labels = named
		} else if first.Axes[axis] != blocks.Slot {
			labels = make([]string, dim)
			for i := range labels {
				labels[i] = strconv.Itoa(i + 1)
			}
		}
		m.Labels, size = append(m.Labels, labels), size*len(labels)
	}
	m.Values, m.counts = make([]float64, size), make([]float64, size)
	return m
}

func (m *meanTensor) add(g engine.Glimpse) {
	// walk visits the entries below an axis: values are those entries, and cell is their index in the mean so far.
	var walk func(axis int, values []float32, cell, ownSlot int, scale float64)
	walk = func(axis int, values []float32, cell, ownSlot int, scale float64) {
		if axis == len(g.Dims) {
			if value := float64(values[0]); !math.IsNaN(value) { // which marks an entry that this history lacks
				m.Values[cell] += scale * value
				m.counts[cell]++
			}
			return
		}
		stride, count := len(values)/g.Dims[axis], len(m.Labels[axis])
		relative := m.grouping.relative && axis == len(g.Dims)-1
		if relative {
			scale = 1 / meanOfOthers(values, ownSlot)
		}
		for i := range g.Dims[axis] {
			groups, slot := []int{i}, ownSlot
			if g.Axes[axis] == blocks.Slot {
				groups, slot = m.grouping.groups(g.Items, i, count), i
			}
			if relative && (i == ownSlot || values[i] == 0) {
				continue
			}
			for _, group := range groups {
				walk(axis+1, values[i*stride:(i+1)*stride], cell*count+group, slot, scale)
			}
		}
	}
	walk(0, g.Values, 0, -1, 1)
}

// meanOfOthers is the mean of the values that are not 0 and not at index own.
func meanOfOthers(values []float32, own int) float64 {
	sum, count := 0.0, 0.0
	for i, value := range values {
		if i != own && value != 0 {
			sum, count = sum+float64(value), count+1
		}
	}
	return sum / count
}

func (m *meanTensor) finish() Tensor {
	for cell, count := range m.counts {
		m.Values[cell] /= count // NaN for an empty cell
	}
	return m.Tensor
}

// figures draws the tensor; label names an axis.
func (t Tensor) figures(title, value string, label func(axis int) string) []plots.Figure {
	switch len(t.Axes) {
	case 0:
		return []plots.Figure{plots.Note(fmt.Sprintf("%s: %.4g", title, t.Values[0]))}
	case 1:
		bars := plots.Bars{Title: title, Value: plots.Axis{Label: value}}
		for i, v := range t.Values {
			bars.Bars = append(bars.Bars, plots.Bar{Label: t.Labels[0][i], Value: v})
		}
		return []plots.Figure{bars}
	case 2:
		heat := plots.HeatMap{Title: title, ValueLabel: value, RowLabel: label(0), ColumnLabel: label(1),
			Rows: t.Labels[0], Columns: t.Labels[1], Values: slices.Collect(slices.Chunk(t.Values, len(t.Labels[1])))}
		if t.Axes[0] == blocks.Slot && t.Axes[1] == blocks.Slot {
			heat.RowLabel, heat.ColumnLabel = "from: "+heat.RowLabel, "to: "+heat.ColumnLabel
		}
		return []plots.Figure{heat}
	}
	var figures []plots.Figure
	size := len(t.Values) / len(t.Labels[0])
	for i, index := range t.Labels[0] {
		part, partTitle := Tensor{Axes: t.Axes[1:], Labels: t.Labels[1:], Values: t.Values[i*size : (i+1)*size]}, title
		if len(t.Labels[0]) > 1 {
			partTitle = fmt.Sprintf("%s, %s %s", title, t.Axes[0], index)
		}
		figures = append(figures, part.figures(partTitle, value, func(axis int) string { return label(axis + 1) })...)
	}
	return figures
}
