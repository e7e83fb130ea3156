package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

var errNotUTF8 = errors.New("the text is not UTF-8; save the file as CSV UTF-8")

// table gathers rows in file order and turns them into a Log. Every reader fills one.
type table struct {
	header  []string
	roles   []role         // by column
	columns [roleCount]int // by role; -1 for none
	reading string

	user, item, session, behaviour column
	context                        []column // by column
	times                          timeColumn
	positions                      []int64
	log                            Log // Label, Rating and Supplied grow in place
}

// setHeader gives the columns their roles. A later file must have the first one's header.
func (t *table) setHeader(header []string) error {
	header = slices.Clone(header)
	for i, name := range header {
		header[i] = strings.TrimSpace(name)
	}
	for header[len(header)-1] == "" {
		header = header[:len(header)-1]
	}
	if t.header != nil && !slices.Equal(header, t.header) {
		return fmt.Errorf("column 1: the header is not %q, as in the file before", t.header)
	}
	if t.header != nil {
		return nil
	}
	t.header, t.columns = header, findRoles(header)
	t.roles, t.context = make([]role, len(header)), make([]column, len(header))
	for i, name := range header {
		if !utf8.ValidString(name) {
			return fmt.Errorf("column %d: %w", i+1, errNotUTF8)
		}
		first := slices.IndexFunc(header, func(other string) bool { return strings.EqualFold(other, name) })
		if first < i && name != "" {
			return fmt.Errorf("column %d: %q is the name of column %d too; rename one", i+1, name, first+1)
		}
	}
	var taken []string
	for r, at := range t.columns {
		if at >= 0 {
			t.roles[at] = role(r)
			taken = append(taken, fmt.Sprintf("%v: %s", role(r), header[at]))
		}
	}
	t.reading = strings.Join(taken, ", ")
	return nil
}

// addRow adds one event. It passes over an empty row, and a repeated header as in joined files.
func (t *table) addRow(line int, row []string) error {
	filled := 0 // the length without empty cells at the end
	for i, cell := range row {
		if row[i] = strings.TrimSpace(cell); row[i] != "" {
			filled = i + 1
		}
	}
	switch {
	case filled == 0 || slices.Equal(row[:filled], t.header):
		return nil
	case len(row) < len(t.header) || filled > len(t.header):
		return t.cellError(line, min(len(row), len(t.header)),
			fmt.Errorf("the row has %d cells and the header has %d", len(row), len(t.header)))
	}
	for at := range t.header {
		if err := t.addCell(line, row, at); err != nil {
			return t.cellError(line, at, err)
		}
	}
	return nil
}

func (t *table) addCell(line int, row []string, at int) error {
	cell := row[at]
	switch t.roles[at] {
	case asUser:
		return addID(&t.user, cell)
	case asItem:
		return addID(&t.item, cell)
	case asSession:
		return addText(&t.session, cell)
	case asBehaviour:
		return addText(&t.behaviour, cell)
	case asTime:
		if date := t.columns[asDate]; date >= 0 && isTimeOfDay(cell) {
			cell = row[date] + " " + cell
		}
		return t.times.add(line, cell)
	case asPosition:
		position, err := strconv.ParseInt(strings.TrimSuffix(cell, ".0"), 10, 64)
		t.positions = append(t.positions, position)
		return unless(err == nil, cell, "a whole number")
	case asLabel:
		label, ok := parseLabel(cell)
		t.log.Label = append(t.log.Label, label)
		return unless(ok, cell, "a label (1 or 0, true or false, yes or no); rename the column if it holds something else")
	case asRating:
		rating, ok := parseRating(cell)
		t.log.Rating = append(t.log.Rating, rating)
		return unless(ok, cell, "a number")
	default:
		// Passing over the events' times would put histories in the wrong order without a sign.
		first := len(t.context[at].codes) == 0
		if first && t.columns[asTime] < 0 && t.columns[asPosition] < 0 && looksLikeTime(t.header[at], cell) {
			return fmt.Errorf(`%q looks like a time; name the column "time" if it says when the event happened, or else remove it`, cell)
		}
		return addText(&t.context[at], cell)
	}
}

func unless(ok bool, cell, expected string) error {
	if ok {
		return nil
	}
	return fmt.Errorf("%.80q is not %s", cell, expected)
}

func addID(c *column, cell string) error {
	if cell == "" {
		return errors.New("the id is empty")
	}
	return addText(c, cell)
}

func addText(c *column, cell string) error {
	if c.add(cell) && !utf8.ValidString(cell) {
		return errNotUTF8
	}
	return nil
}

func parseLabel(cell string) (label, ok bool) {
	switch strings.ToLower(cell) {
	case "1", "1.0", "true", "yes":
		return true, true
	case "0", "0.0", "-1", "false", "no":
		return false, true
	}
	return false, false
}

// parseRating takes a decimal comma too, except where it could separate thousands.
func parseRating(cell string) (rating float32, ok bool) {
	if cell == "" || cell == "NA" {
		return float32(math.NaN()), true
	}
	if whole, fraction, found := strings.Cut(cell, ","); found && len(fraction) != 3 {
		cell = whole + "." + fraction
	}
	value, err := strconv.ParseFloat(cell, 32)
	return float32(value), err == nil && !math.IsInf(value, 0)
}

func (t *table) cellError(line, at int, err error) error {
	if at < len(t.header) && t.header[at] != "" {
		return fmt.Errorf("line %d, column %d (%s): %w", line, at+1, t.header[at], err)
	}
	return fmt.Errorf("line %d, column %d: %w", line, at+1, err)
}

// check reports what only the whole of a file shows.
func (t *table) check() error {
	if len(t.user.codes) == 0 {
		return errors.New("there are no events")
	}
	if line, err := t.times.settle(); err != nil {
		return t.cellError(line, t.columns[asTime], err)
	}
	return nil
}

// finish sorts the rows into a Log, without exact duplicates.
func (t *table) finish() (*Log, error) {
	l := &t.log
	l.Reading = t.reading
	l.Users, l.User = t.user.finish()
	l.Items, l.Item = t.item.finish()
	l.Sessions, l.Session = t.session.finish()
	l.Behaviours, l.Behaviour = t.behaviour.finish()
	for at := range t.context {
		if c := &t.context[at]; c.codes != nil {
			l.Context = append(l.Context, c.field(cmp.Or(t.header[at], fmt.Sprint("column ", at+1))))
		}
	}
	// Two equal rows are certainly one event only if they name one moment. On one day, they may be two.
	key, certain := t.positions, t.positions != nil
	if micros := t.times.micros; micros != nil {
		key, l.Time = micros, make([]int64, len(micros))
		for i, at := range micros {
			l.Time[i] = at / 1000
			certain = certain || at%(dayMillis*1000) != 0
		}
	}
	order := historyOrder(l, key)
	if certain {
		order = withoutDuplicates(l, key, order)
		l.Duplicates = l.Len() - len(order)
	}
	for i := 1; t.positions != nil && i < len(order); i++ {
		if a, b := order[i-1], order[i]; l.User[a] == l.User[b] && key[a] == key[b] {
			return nil, fmt.Errorf("column %d (%s): user %q has two events at %d, so the column does not order histories; "+
				"rename it to keep the file's order", t.columns[asPosition]+1, t.header[t.columns[asPosition]], l.Users.ID(l.User[a]), key[a])
		}
	}
	return pickEvents(l, order), nil
}

// withoutDuplicates drops from sorted rows each one that equals an earlier one in every column.
func withoutDuplicates(l *Log, key []int64, order []int32) []int32 {
	columns := [][]int32{l.Item, l.Behaviour, l.Session}
	for _, f := range l.Context {
		columns = append(columns, f.Codes)
	}
	compare := func(a, b int32) int {
		for _, c := range columns {
			if c != nil && c[a] != c[b] {
				return cmp.Compare(c[a], c[b])
			}
		}
		switch {
		case l.Label != nil && l.Label[a] && !l.Label[b]:
			return 1
		case l.Label != nil && l.Label[b] && !l.Label[a]:
			return -1
		case l.Rating != nil:
			return cmp.Compare(l.Rating[a], l.Rating[b])
		}
		return 0
	}
	duplicate := make([]bool, len(order))
	var tied []int32
	for from := 0; from < len(order); from += len(tied) {
		first, to := order[from], from+1
		for to < len(order) && l.User[order[to]] == l.User[first] && key[order[to]] == key[first] {
			to++
		}
		tied = append(tied[:0], order[from:to]...)
		slices.SortStableFunc(tied, compare)
		for i := 1; i < len(tied); i++ {
			duplicate[tied[i]] = compare(tied[i-1], tied[i]) == 0
		}
	}
	return slices.DeleteFunc(order, func(row int32) bool { return duplicate[row] })
}
