package datasets

import (
	"bufio"
	"errors"
	"fmt"
	"hash/crc32"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/recnb/recnb/datasets/internal/tabular"
)

// maxEvents follows from the 32 bits that number them.
const maxEvents = math.MaxInt32

// table gathers rows in file order and turns them into a Log. Every reader fills one.
type table struct {
	grid
	casting
	fileName string
	chosen   Columns
	format   format
	millisAt int // the column of format.millis, or -1

	user, item, session, behaviour column
	fields                         []column // by column
	times                          timeColumn
	positions                      []int64
	unread                         []int32 // a checksum of each row's ignored cells, which tells duplicates from repeats
	log                            Log     // Label, Rating, Supplied, Reading and Notes grow in place

	runs      []lineRun
	strays    int // rows that are kept although their time is outside the format's period
	shortLine int // a row that lacks cells, and is excused if it is the last
	shortErr  error
}

// lineRun starts a stretch of rows that lie on consecutive lines.
type lineRun struct {
	row, line int
	file      FileRole
}

func (t *table) rows() int { return len(t.user.codes) }

// read fills the table from a file in any of File's formats.
func (t *table) read(in input) error {
	t.fileName = in.name()
	sink := tabular.Sink{IsHeader: t.isHeader, Title: t.addTitle, Header: t.setHeader, Row: t.addRow, Preview: t.preview}
	err := in.decode(sink, func(text *bufio.Reader, head []string) error {
		if known := formatOfFirstLine(t.fileName, strings.TrimSpace(head[0])); known.name != "" {
			return t.readHeaderless(text, known)
		}
		if layout, ok := findLayout(head, t.isHeader); ok {
			return layout.read(text, sink)
		}
		if named := t.chosen.namedRoles(); named != nil {
			return fmt.Errorf("there is no header, so no column %q", named[0].name)
		}
		return t.readHistories(text)
	})
	if err != nil {
		return err
	}
	if err := t.check(); err != nil {
		return fmt.Errorf("%v: %w", in, err)
	}
	return nil
}

func (t *table) readHeaderless(text *bufio.Reader, known format) error {
	t.format = known
	if err := t.setHeader(0, known.header); err != nil {
		return err
	}
	return splitAhead(func(take rowFunc) error { return eachRow(text, known.separator, take) }, t.addRow, t.preview)
}

// castHeader returns a header's format and roles. What the user chose comes before what the format says.
func (t *table) castHeader(header columnNames) (format, casting) {
	known := t.format
	if known.name == "" {
		known = formatOfHeader(t.fileName, header)
	}
	return known, cast(header, append(t.chosen.namedRoles(), known.columns.namedRoles()...))
}

func (t *table) isHeader(cells []string) bool {
	_, c := t.castHeader(namesOf(cells))
	return c.has(asUser) && c.has(asItem)
}

// setHeader gives the columns their roles.
func (t *table) setHeader(line int, names []string) error {
	if err := t.takeHeader(line, names); errors.Is(err, errNotUTF8) || err != nil && t.isHeader(names) {
		return err
	}
	header := namesOf(t.header)
	if t.format, t.casting = t.castHeader(header); !t.has(asUser) || !t.has(asItem) {
		return errors.Join(t.checkChosen(header), fmt.Errorf("no header names both a user and an item column (the best is %.200q); "+
			"add one such as user,item,time, or name the columns with datasets.Columns", strings.Join(names, ",")))
	}
	if err := t.checkChosen(header); err != nil {
		return err
	}
	if t.has(asTime) && t.has(asPosition) {
		return errors.New("a log is ordered by a time or by an order column; name only one of them")
	}
	for at, r := range t.roles {
		if r == asOther && t.format.onlyNamed {
			t.roles[at] = asIgnored
		}
	}
	t.fields, t.millisAt = make([]column, len(t.header)), header.find(t.format.millis)
	t.log.Reading = t.describe(t.header)
	return nil
}

// checkChosen refuses a Columns that names a column twice, or one that the events' file lacks.
func (t *table) checkChosen(header columnNames) error {
	for _, n := range t.chosen.namedRoles() {
		switch at := header.find(n.name); {
		case at < 0 && t.file == EventsFile:
			return fmt.Errorf("there is no column %q (%v); the header has %.40q", n.name, n.role, t.header)
		case at >= 0 && t.roles[at] != n.role:
			return fmt.Errorf("the column %q is named twice, as %q and as %q", n.name, t.roles[at], n.role)
		}
	}
	return nil
}

// preview warms the columns of ids, which hold many values.
func (t *table) preview(column func(at int) iter.Seq[string]) {
	for at, r := range t.roles {
		switch r {
		case asUser:
			t.user.warm(column(at))
		case asItem:
			t.item.warm(column(at))
		case asSession:
			t.session.warm(column(at))
		}
	}
}

// addRow adds one event.
func (t *table) addRow(line int, row []string) error {
	if t.shortErr != nil {
		return t.shortErr
	}
	ok, err := t.admit(line, row)
	if err != nil && t.format.oftenCut && len(row) < len(t.header) {
		t.shortLine, t.shortErr = line, err
		return nil
	}
	if !ok || t.farOutOfPeriod(line, row) {
		return err
	}
	if t.rows() == maxEvents {
		return fmt.Errorf("line %d: there are more than %d events", line, maxEvents)
	}
	if last := len(t.runs) - 1; last < 0 || line-t.runs[last].line != t.rows()-t.runs[last].row {
		t.runs = append(t.runs, lineRun{t.rows(), line, t.file})
	}
	var unread uint32
	ignores := false
	for at, r := range t.roles {
		if r == asIgnored {
			unread, ignores = crc32.Update(unread, crc32.IEEETable, []byte(row[at]+"\n")), true
		} else if err := t.addCell(line, row, at); err != nil {
			return cellError(t.header, line, at, err)
		}
	}
	if ignores {
		t.unread = push(t.unread, int32(unread))
	}
	return nil
}

// farOutOfPeriod checks a row's time against the period that the format's makers state.
// It counts a time just outside, and sets the row aside for one that no clock could have shown.
func (t *table) farOutOfPeriod(line int, row []string) bool {
	from, to := t.format.from, t.format.to
	if to.IsZero() || !t.has(asTime) {
		return false
	}
	seconds, err := strconv.ParseInt(row[t.columns[asTime]], 10, 64)
	switch {
	case err != nil || seconds >= from.Unix() && seconds < to.Unix():
		return false
	case seconds >= from.AddDate(-1, 0, 0).Unix() && seconds < to.AddDate(1, 0, 0).Unix():
		t.strays++
		return false
	}
	t.setAside(line, "time over a year outside the data set's period")
	return true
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
		if len(cell) == 1 && int(cell[0]-'0') < len(t.format.behaviours) {
			cell = t.format.behaviours[cell[0]-'0']
		}
		return addText(&t.behaviour, cell)
	case asTime:
		return t.addTime(line, row, cell)
	case asPosition:
		position, err := strconv.ParseInt(strings.TrimSuffix(cell, ".0"), 10, 64)
		t.positions = push(t.positions, position)
		return unless(err == nil, cell, "a whole number")
	case asLabel:
		label, ok := parseLabel(cell)
		t.log.Label = append(t.log.Label, label)
		return unless(ok, cell, "a label (1 or 0, true or false, yes or no); rename the column if it holds something else")
	case asRating:
		rating, ok := parseRating(cell)
		t.log.Rating = push(t.log.Rating, rating)
		return unless(ok, cell, "a number")
	case asOther:
		// Passing over the events' times would put histories in the wrong order without a sign.
		first := cell != "" && len(t.fields[at].ids) == 0
		if first && !t.has(asTime) && !t.has(asPosition) && looksLikeTime(t.header[at], cell) {
			return fmt.Errorf(`%q looks like a time; name the column "time" if it says when the event happened, `+
				"or else remove it or list it in datasets.Columns", cell)
		}
	}
	return addText(&t.fields[at], cell)
}

func (t *table) addTime(line int, row []string, cell string) error {
	if t.has(asDate) && isTimeOfDay(cell) {
		cell = strings.TrimSpace(row[t.columns[asDate]]) + " " + cell
	}
	if day := len(cell) - 2; t.format.year != "" && (day == 1 || day == 2) {
		cell = t.format.year + "-" + cell[:day] + "-" + cell[day:]
	}
	if err := t.times.add(line, cell); err != nil || t.millisAt < 0 {
		return err
	}
	millis, err := strconv.ParseUint(row[t.millisAt], 10, 40)
	t.times.delayLast(int64(millis) * 1000)
	return unless(err == nil, row[t.millisAt], "a count of milliseconds, as "+t.format.millis+" must be")
}

// check reports what only the whole of a file shows.
func (t *table) check() error {
	if t.rows() == 0 {
		return errors.New("there are no events")
	}
	if t.shortErr != nil {
		t.setAside(t.shortLine, "the last line is cut off")
	}
	if line, err := t.times.settle(); err != nil {
		return cellError(t.header, line, t.columns[asTime], err)
	}
	// Such numbers are clock times like 1830, or durations, and would order the events without regard to their dates.
	if t.times.notation == unixSeconds && t.has(asDate) && !t.named[asTime] && slices.Max(t.times.micros) < 1e8*1e6 {
		return cellError(t.header, t.times.firstLine, t.columns[asTime], fmt.Errorf("these are neither Unix times nor times of day such as 18:30; "+
			"name this column or %q as the Time of datasets.Columns", t.header[t.columns[asDate]]))
	}
	return nil
}
