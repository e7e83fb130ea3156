package datasets

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/recnb/recnb/datasets/internal/tabular"
)

// side describes a table of user or item attributes.
type side struct {
	ItemTable
	owner role // asUser or asItem
}

// sideTable gathers the rows of a side table whose ids are in the log.
type sideTable struct {
	grid
	side
	idNames []string // best first
	ids     Vocabulary

	idAt    int
	kept    []int    // columns
	cells   []column // by kept column
	rowOf   []int32  // by index in ids; from 1, with 0 for none
	lines   []int    // by row
	foreign int      // rows whose id is not in the log
}

// join adds the table's columns to a log, whose own column of these ids has the given name.
func (s side) join(l *Log, in input, logsName string) error {
	t := sideTable{file: FileRole(s.owner.String() + " table"), side: s, ids: l.Items, idNames: []string{s.ID}, lines: []int{0}}
	fields := &l.ItemFields
	if s.owner == asUser {
		t.ids, fields = l.Users, &l.UserFields
	}
	if s.ID == "" {
		t.idNames = slices.Concat([]string{logsName}, s.owner.usualNames(), []string{"id"})
	}
	t.rowOf = make([]int32, t.ids.Len()+1)
	sink := tabular.Sink{IsHeader: t.isHeader, Title: t.addTitle, Header: t.setHeader, Row: t.addRow}
	if err := in.decodeWithHeader(sink, t.noHeader); err != nil {
		return err
	}
	if len(t.lines) == 1 {
		return fmt.Errorf("%v: no id in the column %q is one of the log's %vs, such as %q", in, t.header[t.idAt], s.owner, t.ids.ID(1))
	}
	if err := t.addFields(l, fields); err != nil {
		return fmt.Errorf("%v: %w", in, err)
	}
	l.SetAside = append(l.SetAside, t.aside...)
	l.Notes = append(l.Notes, t.note())
	return nil
}

// isHeader asks for a second column, so that a title such as "Product" is not taken for one.
func (t *sideTable) isHeader(cells []string) bool {
	return trimCells(slices.Clone(cells)) > 1 && namesOf(cells).find(t.idNames...) >= 0
}

func (t *sideTable) noHeader(best []string) error {
	return fmt.Errorf("no header names both a column of %v ids, such as %q, and another (the best is %.200q); correct it, or set the table's ID",
		t.owner, cmp.Or(t.idNames...), strings.Join(best, ","))
}

func (t *sideTable) setHeader(line int, names []string) error {
	if !t.isHeader(names) {
		return t.noHeader(names)
	}
	if err := t.takeHeader(line, names); err != nil {
		return err
	}
	header := namesOf(t.header)
	known := sideFormatOf(header)
	t.idAt, t.ListSeparator = header.find(t.idNames...), cmp.Or(t.ListSeparator, known.listSeparator)
	for at, name := range t.header {
		if at != t.idAt && (known.only == nil || slices.Contains(known.only, name)) {
			t.kept = append(t.kept, at)
			t.cells = append(t.cells, column{codes: []int32{0}})
		}
	}
	return nil
}

func (t *sideTable) addRow(line int, row []string) error {
	if ok, err := t.admit(line, row); !ok {
		return err
	}
	id := row[t.idAt]
	if err := checkID(id); err != nil {
		return cellError(t.header, line, t.idAt, err)
	}
	owner, found := t.ids.Index(id)
	if !found {
		t.foreign++
		return nil
	}
	if earlier := t.rowOf[owner]; earlier != 0 {
		for i, at := range t.kept {
			if c := &t.cells[i]; c.id(c.codes[earlier]) != row[at] {
				return cellError(t.header, line, at, fmt.Errorf("%v %q has another value on line %d; keep one row for each id", t.owner, id, t.lines[earlier]))
			}
		}
		t.setAside(line, asideDuplicate)
		return nil
	}
	t.rowOf[owner], t.lines = int32(len(t.lines)), append(t.lines, line)
	for i, at := range t.kept {
		if err := addText(&t.cells[i], row[at]); err != nil {
			return cellError(t.header, line, at, err)
		}
	}
	return nil
}

func (t *sideTable) addFields(l *Log, fields *Fields) error {
	titleAt := -1
	if t.owner == asItem && l.Titles == nil {
		titleAt = namesOf(t.header).find("title", "movie_title", "item_title", "product_title", "name", "item_name", "product_name")
	}
	for i, at := range t.kept {
		name, separator := atomicName(t.fieldName(at))
		c := column{ids: t.cells[i].ids, codes: pick(t.cells[i].codes, t.rowOf)}
		if at == titleAt {
			l.Titles = pick(append([]string{""}, c.ids...), c.codes)
			continue
		}
		if _, taken := fields.Get(name); taken {
			return fmt.Errorf("column %d: the log's %vs have a field %q already; rename one", at+1, t.owner, name)
		}
		*fields = append(*fields, c.field(name).splitAt(cmp.Or(separator, t.ListSeparator)))
	}
	return nil
}

func (t *sideTable) note() string {
	note := fmt.Sprintf("the %s is joined by %s and describes %d of %d %vs", t.file, t.header[t.idAt], len(t.lines)-1, t.ids.Len(), t.owner)
	if t.foreign > 0 {
		note += fmt.Sprintf("; %d of its rows name none of them", t.foreign)
	}
	if ignored := len(t.header) - 1 - len(t.kept); ignored > 0 {
		note += fmt.Sprintf("; %d of its columns are ignored", ignored)
	}
	return note
}

// placedSide is a side table and where it lies.
type placedSide struct {
	side
	in input
}

// sideTables lists the chosen tables and, for users or items that have none, the one that the format brings along.
func sideTables(events input, f format, chosen []side) ([]placedSide, error) {
	tables, err := f.companions(events)
	if err != nil {
		return nil, err
	}
	tables = slices.DeleteFunc(tables, func(brought placedSide) bool {
		return slices.ContainsFunc(chosen, func(s side) bool { return s.owner == brought.owner })
	})
	for _, s := range chosen {
		in, err := findInput(s.Path)
		if err != nil {
			return nil, err
		}
		tables = append(tables, placedSide{s, in})
	}
	return tables, nil
}

// companions finds the side tables that are published beside a file of this format, if it still has its published name.
func (f format) companions(events input) (tables []placedSide, err error) {
	for owner, nameOf := range [...]func(string) string{asUser: f.userFile, asItem: f.itemFile} {
		if nameOf == nil || !f.fitsName(events.name()) {
			continue
		}
		in, found, err := events.beside(nameOf(events.name()))
		if err != nil {
			return nil, err
		}
		if found {
			tables = append(tables, placedSide{side{owner: role(owner)}, in})
		}
	}
	return tables, nil
}
