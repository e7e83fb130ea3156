package datasets

import (
	"slices"
	"strings"

	"github.com/recnb/recnb/datasets/internal/tabular"
)

// Field is a categorical column. Its rows are events, user indices or item
// indices; in the last two, row 0 is the padding and has no value.
type Field struct {
	Name   string
	Values Vocabulary
	// Codes are indices into Values. A single-valued field has one per row, 0 for none.
	Codes []int32
	// Offsets is nil for a single-valued field. Otherwise row r has Codes[Offsets[r]:Offsets[r+1]].
	Offsets []int32
	// Ahead marks a context field that is known before the user acts, so that a click model may see it on a candidate.
	Ahead bool
}

// At returns the indices of a row's values, as a view into Codes.
func (f Field) At(row int) []int32 {
	switch {
	case f.Offsets != nil:
		return f.Codes[f.Offsets[row]:f.Offsets[row+1]]
	case f.Codes[row] == 0:
		return nil
	default:
		return f.Codes[row : row+1]
	}
}

// Fields is a list of columns with the same rows.
type Fields []Field

// Names lists the fields in order.
func (fs Fields) Names() []string {
	var names []string
	for _, f := range fs {
		names = append(names, f.Name)
	}
	return names
}

// Get finds a field by name.
func (fs Fields) Get(name string) (Field, bool) {
	for _, f := range fs {
		if f.Name == name {
			return f, true
		}
	}
	return Field{}, false
}

// Values returns a row's values in the named field as text, or nil if there is no such field.
func (fs Fields) Values(name string, row int) []string {
	f, found := fs.Get(name)
	if !found {
		return nil
	}
	var values []string
	for _, code := range f.At(row) {
		values = append(values, f.Values.ID(code))
	}
	return values
}

// pick returns the fields at the given rows, without the values that no longer occur.
func (fs Fields) pick(rows []int32) Fields {
	var picked Fields
	for _, f := range fs {
		p := Field{Name: f.Name, Ahead: f.Ahead}
		if f.Offsets == nil {
			p.Codes = pick(f.Codes, rows)
		} else {
			p.Offsets = make([]int32, 1, len(rows)+1)
			for _, row := range rows {
				p.Codes = append(p.Codes, f.At(int(row))...)
				p.Offsets = append(p.Offsets, int32(len(p.Codes)))
			}
		}
		p.Values, _ = compact(f.Values.ids, p.Codes)
		picked = append(picked, p)
	}
	return picked
}

// attribute makes a field about users or items from each raw id's values.
// It is single-valued unless one of them has several.
func attribute(name string, owners Vocabulary, valuesOf func(id string) []string) Field {
	rows := make([][]string, 1, owners.Len()+1)
	several := false
	for _, id := range owners.ids {
		values := valuesOf(id)
		rows = append(rows, values)
		several = several || len(values) > 1
	}
	var c column
	offsets := []int32{0}
	for _, values := range rows {
		for _, value := range values {
			c.add(value)
		}
		if len(values) == 0 && !several {
			c.add("")
		}
		offsets = append(offsets, int32(len(c.codes)))
	}
	f := c.field(name)
	if several {
		f.Offsets = offsets
	}
	return f
}

func (c *column) field(name string) Field {
	values, codes := c.finish()
	return Field{Name: name, Values: values, Codes: codes}
}

// splitAt makes a single-valued field multi-valued if its values are lists,
// either as JSON and Parquet have them or parted by a separator, which may be empty.
func (f Field) splitAt(separator string) Field {
	isList := func(value string) bool {
		return strings.Contains(value, tabular.ListSeparator) || separator != "" && strings.Contains(value, separator)
	}
	if !slices.ContainsFunc(f.Values.ids, isList) {
		return f
	}
	var c column
	offsets := make([]int32, 1, len(f.Codes)+1)
	for _, code := range f.Codes {
		list := f.Values.ID(code)
		if separator != "" {
			list = strings.ReplaceAll(list, separator, tabular.ListSeparator)
		}
		for value := range strings.SplitSeq(list, tabular.ListSeparator) {
			if value = strings.TrimSpace(value); value != "" {
				c.add(value)
			}
		}
		offsets = append(offsets, int32(len(c.codes)))
	}
	split := c.field(f.Name)
	split.Offsets = offsets
	return split
}

// gatheredBy turns a field of events into one of their users or items. An owner whose events disagree has all their values.
func (f Field) gatheredBy(ownerOf []int32, owners Vocabulary) Field {
	gathered := make([][]int32, owners.Len()+1)
	for event, owner := range ownerOf {
		for _, code := range f.At(event) {
			if at, found := slices.BinarySearch(gathered[owner], code); !found {
				gathered[owner] = slices.Insert(gathered[owner], at, code)
			}
		}
	}
	return attribute(f.Name, owners, func(id string) (values []string) {
		owner, _ := owners.Index(id)
		for _, code := range gathered[owner] {
			values = append(values, f.Values.ID(code))
		}
		return values
	})
}
