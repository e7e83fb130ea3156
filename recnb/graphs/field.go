package graphs

import (
	"errors"
	"fmt"
	"math"
)

// Field is one attribute of the users or of the items, such as occupation or genre. Put numbers in buckets first.
type Field struct {
	// Values is the number of distinct values.
	Values int
	// Of lists the values of each user or item, by its id. It may list several, and none or 0 for a missing one.
	Of [][]int32
}

// checkFields checks fields that describe a table of that many rows, padding included.
func checkFields(fields []Field, rows int) error {
	room := math.MaxInt32 - rows
	for j, f := range fields {
		if len(f.Of) != rows {
			return fmt.Errorf("field %d has %d rows, want %d: one for each id and row 0 for the padding", j, len(f.Of), rows)
		}
		if f.Values < 0 || f.Values >= room {
			return fmt.Errorf("the number of values of field %d, %d, is out of range", j, f.Values)
		}
		room -= f.Values + 1
		for id, values := range f.Of {
			for _, value := range values {
				if value < 0 || int(value) > f.Values {
					return fmt.Errorf("field %d gives id %d the value %d, but values run from 1 to %d", j, id, value, f.Values)
				}
				if id == 0 && value != 0 {
					return fmt.Errorf("field %d gives a value to id 0, the padding", j)
				}
			}
		}
	}
	return nil
}

// multiHot lists each owner's values as rows of the stacked tables [owners; field 0; field 1; ...].
func multiHot(fields []Field, rows int) (lists[int32], stack) {
	tables := stackOf(rows)
	for _, f := range fields {
		tables = tables.with(f.Values + 1)
	}
	return sortedSets(rows, func(nodes []int32, owner int32) []int32 {
		for j, f := range fields {
			for _, value := range f.Of[owner] {
				if value != 0 {
					nodes = append(nodes, tables[j+1]+value)
				}
			}
		}
		return nodes
	}), tables
}

// AttributeGraph joins users or items to their values, over the tables [owners; field 0; field 1; ...].
// DG-ENN makes one graph for each field.
func AttributeGraph(fields ...Field) (Graph, error) {
	if len(fields) == 0 {
		return Graph{}, errors.New("an attribute graph needs a field")
	}
	rows := max(len(fields[0].Of), 1)
	if err := checkFields(fields, rows); err != nil {
		return Graph{}, err
	}
	return attributeGraph(fields, rows), nil
}

func attributeGraph(fields []Field, rows int) Graph {
	values, tables := multiHot(fields, rows)
	return fromEdges(tables, keepHeavier, func(yield func(Edge) bool) {
		for owner := range int32(rows) {
			for _, value := range values.row(owner) {
				if !yield(Edge{owner, value, 1}) {
					return
				}
			}
		}
	})
}
