package clicks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/recnb/click"
)

// column is a field before its values are numbered.
type column struct {
	name  string
	of    click.Owner
	ahead bool
	after bool                  // it cannot exist before a click
	texts []string              // of its values, by code; element 0 is ""
	at    func(row int) []int32 // the codes of an item, user or event
	fixed bool                  // its values are a closed list, not the data's
}

// takeFields chooses and numbers the fields.
func (p *preparation) takeFields() error {
	context := map[click.Owner][]column{}
	for _, f := range p.log.Context {
		owner, rows := p.trueOwner(f)
		context[owner] = append(context[owner], logged(f, owner, rows))
	}
	all := slices.Concat(ownColumns(click.OfItem, p.Items, p.log.ItemFields, p.items), context[click.OfItem],
		context[click.OfEvent], p.builtInColumns(), ownColumns(click.OfUser, p.Users, p.log.UserFields, p.users), context[click.OfUser])
	var names []string
	for _, c := range all {
		names = append(names, c.name)
	}
	for _, name := range slices.Concat(p.Kept, p.Dropped, p.Ahead, p.Numbers) {
		if place(names, name) < 0 {
			return fmt.Errorf("the log has no field %q; it has %q", name, names)
		}
	}
	all = slices.DeleteFunc(all, func(c column) bool {
		return place(p.Dropped, c.name) >= 0 || p.Kept != nil && place(p.Kept, c.name) < 0
	})
	slices.SortStableFunc(all, func(a, b column) int { return place(p.Kept, a.name) - place(p.Kept, b.name) })
	for _, c := range all {
		if place(p.Ahead, c.name) >= 0 && !c.ahead {
			if c.ahead = true; c.after || p.onlyOnClicks(c) {
				return fmt.Errorf("the field %q is known only after a click, so a candidate cannot have it", c.name)
			}
		}
		field, err := p.numberValues(c)
		if err != nil {
			return err
		}
		p.Fields = append(p.Fields, field)
	}
	return nil
}

// place finds a name in any letter case.
func place(names []string, name string) int {
	return slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// onlyOnClicks reports whether a column varies over the training clicks, and is empty or constant on the non-clicks, as a
// dwell time is.
func (p *preparation) onlyOnClicks(c column) bool {
	var onMisses []int32
	missed := false
	for _, e := range p.Train {
		if e.Clicked || e.Item == 0 {
			continue
		}
		if missed && !slices.Equal(onMisses, c.at(int(e.Event))) {
			return false
		}
		onMisses, missed = c.at(int(e.Event)), true
	}
	return missed && slices.ContainsFunc(p.Train, func(e Example) bool { return e.Clicked && !slices.Equal(onMisses, c.at(int(e.Event))) })
}

// logged is a field of the log, whose row for each item, user or event is in rows.
func logged(f datasets.Field, of click.Owner, rows []int32) column {
	return column{name: f.Name, of: of, ahead: f.Ahead || of != click.OfEvent, texts: f.Values.IDs(),
		at: func(row int) []int32 { return f.At(int(rows[row])) }}
}

// ids is the column of the ids themselves.
func ids(of click.Owner, trained int) column {
	return column{name: string(of), of: of, ahead: true, fixed: true, texts: make([]string, trained+1), at: func(row int) []int32 {
		if row > trained {
			return nil
		}
		return []int32{int32(row)}
	}}
}

// ownColumns lists the id and the side table's fields.
func ownColumns(of click.Owner, trained int, fields datasets.Fields, indices []int32) []column {
	columns := []column{ids(of, trained)}
	for _, f := range fields {
		columns = append(columns, logged(f, of, indices))
	}
	return columns
}

// leastRepeats is how many training events must repeat an owner's value before a column counts as that owner's.
const leastRepeats = 20

// trueOwner finds that a column of a flat table describes its item, as a category does, or its user. A sampled negative
// then brings its own value. rows holds the log's row that has each owner's value.
func (p *preparation) trueOwner(f datasets.Field) (_ click.Owner, rows []int32) {
	if rows := p.constantOver(f, p.Item, len(p.items)); rows != nil {
		return click.OfItem, rows
	}
	if rows := p.constantOver(f, p.User, len(p.users)); rows != nil {
		return click.OfUser, rows
	}
	return click.OfEvent, p.Row
}

// constantOver returns the first row of each owner, if all of an owner's training events agree in the field.
func (p *preparation) constantOver(f datasets.Field, owners []int32, count int) []int32 {
	rows, repeats := slices.Repeat([]int32{-1}, count), 0
	for _, training := range []bool{true, false} {
		for event := 1; event < len(owners); event++ {
			switch first := &rows[owners[event]]; {
			case training != (p.parts[event] == datasets.Train):
			case *first < 0:
				*first = p.Row[event]
			case !training:
			case !slices.Equal(f.At(int(*first)), f.At(int(p.Row[event]))):
				return nil
			case len(f.At(int(*first))) > 0:
				repeats++
			}
		}
	}
	if repeats < leastRepeats {
		return nil
	}
	return rows
}

// builtInColumns follow from an event's time and outcome. The log's own column of the same name wins.
func (p *preparation) builtInColumns() []column {
	return slices.DeleteFunc(slices.Concat(p.timeColumns(), p.outcomeColumns()), func(c column) bool {
		return place(p.log.Context.Names(), c.name) >= 0
	})
}

// outcomeColumns are what came of a click.
func (p *preparation) outcomeColumns() (columns []column) {
	if p.log.Behaviour != nil {
		columns = append(columns, logged(datasets.Field{Name: "behaviour", Values: p.log.Behaviours, Codes: p.log.Behaviour}, click.OfEvent, p.Row))
	}
	if p.log.Rating != nil {
		ratings := slices.Compact(slices.Sorted(slices.Values(p.log.Rating)))
		ratings = slices.DeleteFunc(ratings, func(rating float32) bool { return rating != rating }) // NaN
		c := column{name: "rating", of: click.OfEvent, texts: []string{""}, at: func(event int) []int32 {
			if at, found := slices.BinarySearch(ratings, p.log.Rating[p.Row[event]]); found {
				return []int32{int32(at + 1)}
			}
			return nil
		}}
		for _, rating := range ratings {
			c.texts = append(c.texts, fmt.Sprint(rating))
		}
		columns = append(columns, c)
	}
	for i := range columns {
		columns[i].after = true
	}
	return columns
}
