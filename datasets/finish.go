package datasets

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
)

// finish sorts the rows into a Log, without exact duplicates. It uses the table up.
func (t *table) finish() (*Log, error) {
	l := &t.log
	var columns sync.WaitGroup
	columns.Go(func() { l.Users, l.User = t.user.finish() })
	columns.Go(func() { l.Items, l.Item = t.item.finish() })
	columns.Go(func() { l.Sessions, l.Session = t.session.finish() })
	columns.Go(func() { l.Behaviours, l.Behaviour = t.behaviour.finish() })
	columns.Wait()
	for at, r := range t.roles {
		if r.isField() {
			l.Context = append(l.Context, t.fields[at].field(t.fieldName(at)))
		}
	}
	order, err := t.order()
	if err != nil {
		return nil, err
	}
	l.Time, l.SetAside = t.times.micros, t.aside
	for i := range l.Time {
		l.Time[i] /= 1000
	}
	l.Notes = append(t.notes(), l.Notes...)
	l = pickEvents(l, order)
	t.placeFields(l)
	if l.Supplied != nil {
		l.Overlap = overlapOf(l)
	}
	return l, nil
}

// order lists the rows to keep, by user and time.
func (t *table) order() ([]int32, error) {
	l := &t.log
	// Two equal rows are certainly one event only if they name one moment. On one day, they may be two.
	key, certain := t.positions, t.positions != nil
	if t.times.micros != nil {
		key = t.times.micros
		certain = slices.ContainsFunc(key, func(at int64) bool { return at%(dayMillis*1000) != 0 })
	}
	order := historyOrder(l, key)
	if certain {
		order = t.withoutDuplicates(key, order)
	}
	for i := 1; t.positions != nil && i < len(order); i++ {
		if a, b := order[i-1], order[i]; l.User[a] == l.User[b] && key[a] == key[b] && (l.Supplied == nil || l.Supplied[a] == l.Supplied[b]) {
			_, line := t.lineOf(int(b))
			return nil, cellError(t.header, line, t.columns[asPosition], fmt.Errorf("user %q has two events at %d, so the column "+
				"does not order histories; rename it to keep the file's order", l.Users.ID(l.User[a]), key[a]))
		}
	}
	return order, nil
}

func (t *table) lineOf(row int) (file FileRole, line int) {
	after, _ := slices.BinarySearchFunc(t.runs, row+1, func(run lineRun, row int) int { return cmp.Compare(run.row, row) })
	run := t.runs[after-1]
	return run.file, run.line + row - run.row
}

// withoutDuplicates sets aside each of the sorted rows that equals an earlier one of its file in every column.
func (t *table) withoutDuplicates(key []int64, order []int32) []int32 {
	l := &t.log
	var tied, duplicates []int32
	for from := 0; from < len(order); from += len(tied) {
		first, to := order[from], from+1
		for to < len(order) && key[order[to]] == key[first] && l.User[order[to]] == l.User[first] {
			to++
		}
		if tied = append(tied[:0], order[from:to]...); len(tied) == 1 {
			continue
		}
		slices.SortStableFunc(tied, t.compareTied)
		for i := 1; i < len(tied); i++ {
			if t.compareTied(tied[i-1], tied[i]) == 0 {
				duplicates = append(duplicates, tied[i])
			}
		}
	}
	if duplicates == nil {
		return order
	}
	slices.Sort(duplicates)
	dropped := make([]bool, len(order))
	for _, row := range duplicates {
		file, line := t.lineOf(int(row))
		t.aside, dropped[row] = setAside(t.aside, file, asideDuplicate, line), true
	}
	return slices.DeleteFunc(order, func(row int32) bool { return dropped[row] })
}

// compareTied orders two rows of one user and time by their other columns.
func (t *table) compareTied(a, b int32) int {
	l := &t.log
	if l.Item[a] != l.Item[b] {
		return cmp.Compare(l.Item[a], l.Item[b])
	}
	order := cmp.Or(compareAt(l.Behaviour, a, b), compareAt(l.Session, a, b), compareAt(l.Rating, a, b),
		compareAt(l.Supplied, a, b), compareAt(t.unread, a, b))
	for _, f := range l.Context {
		order = cmp.Or(order, compareAt(f.Codes, a, b))
	}
	switch {
	case order != 0 || l.Positive(int(a)) == l.Positive(int(b)):
		return order
	case l.Label[a]:
		return 1
	}
	return -1
}

func compareAt[T cmp.Ordered](values []T, a, b int32) int {
	if values == nil {
		return 0
	}
	return cmp.Compare(values[a], values[b])
}

// notes tells what the reader did that the columns' roles do not show.
func (t *table) notes() (notes []string) {
	if t.format.name != "" {
		notes = append(notes, "read as "+t.format.name)
	}
	if t.format.year != "" {
		notes = append(notes, "times written MMDD are put in "+t.format.year+", as the file gives no year")
	}
	if t.format.millis != "" {
		notes = append(notes, t.format.millis+" is added to the time as milliseconds")
	}
	if t.strays > 0 {
		notes = append(notes, fmt.Sprintf("%d times lie outside the data set's period, %s to %s, and are kept; Between leaves them out",
			t.strays, t.format.from.Format("2006-01-02"), t.format.to.AddDate(0, 0, -1).Format("2006-01-02 (MST)")))
	}
	if t.header != nil && !t.has(asTime) && !t.has(asPosition) {
		notes = append(notes, "no column gives times, so events keep the file's order")
	}
	return notes
}

// placeFields splits the lists in the log's context, and moves what describes users and items to them.
func (t *table) placeFields(l *Log) {
	columns := l.Context
	l.Context = nil
	for at, r := range t.roles {
		if !r.isField() {
			continue
		}
		_, separator := atomicName(t.header[at])
		f := columns[0].splitAt(cmp.Or(t.format.lists[t.header[at]], separator))
		switch columns = columns[1:]; r {
		case asOfUser:
			l.UserFields = append(l.UserFields, f.gatheredBy(l.User, l.Users))
		case asOfItem:
			l.ItemFields = append(l.ItemFields, f.gatheredBy(l.Item, l.Items))
		default:
			f.Ahead = r == asAhead
			l.Context = append(l.Context, f)
		}
	}
}
