package datasets

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Overlap counts the held-out events of a supplied split that make it easier or harder than it seems.
// An earlier part is training for a validation event, and training or validation for a test event.
type Overlap struct {
	Events   int // an earlier part has the same user, item and time, or the same user and item in a log without times
	Pairs    int // an earlier part has the same user and item
	Early    int // an earlier part has a later event of the same user
	NewUsers int // the user is not in training
	NewItems int // the item is not in training
}

// String gives the counts in a sentence.
func (o Overlap) String() string {
	return fmt.Sprintf("of the held-out events, %d are in an earlier part too, %d repeat its user and item, %d precede it in time, "+
		"%d have a user and %d an item that training lacks", o.Events, o.Pairs, o.Early, o.NewUsers, o.NewItems)
}

func overlapOf(l *Log) (o Overlap) {
	trained := make([]bool, l.Items.Len()+1)
	for event, part := range l.Supplied {
		trained[l.Item[event]] = trained[l.Item[event]] || part == Train
	}
	for user := int32(1); int(user) <= l.Users.Len(); user++ {
		from, to := l.Span(user)
		for _, part := range []Part{Valid, Test} {
			if slices.Contains(l.Supplied[from:to], part) {
				o.addUser(l, from, to, part, trained)
			}
		}
	}
	return o
}

// addUser counts the events of one part among a user's, which lie between from and to.
func (o *Overlap) addUser(l *Log, from, to int, part Part, trained []bool) {
	type visit struct {
		item int32
		time int64
	}
	visitAt := func(event int) visit {
		if l.Time == nil {
			return visit{l.Item[event], 0}
		}
		return visit{l.Item[event], l.Time[event]}
	}
	visits, items, latest := map[visit]bool{}, map[int32]bool{}, int64(math.MinInt64)
	for event := from; event < to; event++ {
		if v := visitAt(event); l.Supplied[event] < part {
			visits[v], items[v.item], latest = true, true, v.time
		}
	}
	count := func(counter *int, counts bool) {
		if counts {
			*counter++
		}
	}
	newUser := !slices.Contains(l.Supplied[from:to], Train)
	for event := from; event < to; event++ {
		if v := visitAt(event); l.Supplied[event] == part {
			count(&o.Events, visits[v])
			count(&o.Pairs, items[v.item])
			count(&o.Early, v.time < latest)
			count(&o.NewUsers, newUser)
			count(&o.NewItems, !trained[v.item])
		}
	}
}

// addHeldOut appends the rows of a validation or test file to those of the training file.
func (t *table) addHeldOut(path string, part Part) error {
	in, err := findInput(path)
	if err != nil {
		return err
	}
	held := table{file: FileRole(part.String()), chosen: t.chosen}
	held.times.dayFirst, held.times.monthFirst = t.times.dayFirst, t.times.monthFirst
	if err := held.read(in); err != nil {
		return err
	}
	if err := t.join(&held, part); err != nil {
		return fmt.Errorf("%v: %w", in, err)
	}
	return nil
}

// join appends another table, which may lack any column but the label and the order, and may have none that t lacks.
func (t *table) join(held *table, part Part) error {
	if (t.log.Label == nil) != (held.log.Label == nil) || (t.positions == nil) != (held.positions == nil) {
		return errors.New("it must have a label column and an order column exactly if the training file does")
	}
	fields, err := t.alignFields(held)
	if err != nil {
		return err
	}
	before, added := t.rows(), held.rows()
	t.log.Supplied = append(padded(t.log.Supplied, before, Train), slices.Repeat([]Part{part}, added)...)
	t.user.extend(held.user, added)
	t.item.extend(held.item, added)
	t.session.extend(held.session, added)
	t.behaviour.extend(held.behaviour, added)
	for at := range t.fields {
		t.fields[at].extend(fields[at], added)
	}
	t.log.Label, t.positions = append(t.log.Label, held.log.Label...), append(t.positions, held.positions...)
	if t.log.Rating != nil {
		t.log.Rating = append(t.log.Rating, padded(held.log.Rating, added, float32(math.NaN()))...)
	}
	t.unread = append(padded(t.unread, before, 0), padded(held.unread, added, 0)...)
	if t.times.micros != nil && held.times.micros == nil {
		t.dateLast(before)
		t.log.Notes = append(t.log.Notes, "the "+string(held.file)+" file has no times, so its events get their user's latest and come after it")
	}
	t.times.micros = append(t.times.micros, held.times.micros...)
	for _, run := range held.runs {
		t.runs = append(t.runs, lineRun{before + run.row, run.line, run.file})
	}
	t.aside, t.strays = append(t.aside, held.aside...), t.strays+held.strays
	return nil
}

// alignFields returns another table's fields in the order of t's columns, and notes those that it lacks.
func (t *table) alignFields(held *table) ([]column, error) {
	fields, names := make([]column, len(t.fields)), make([]string, len(t.header))
	for at := range names {
		names[at] = t.fieldName(at)
	}
	ownNames := namesOf(names)
	for at, r := range held.roles {
		switch own := ownNames.find(held.fieldName(at)); {
		case r.isField() && own >= 0 && t.roles[own].isField():
			fields[own] = held.fields[at]
		case r.isField(), r > asItem && r < singleRoles && !slices.Contains(t.roles, r):
			return nil, fmt.Errorf("the training file has no column like its %q", held.fieldName(at))
		}
	}
	for at, r := range t.roles {
		if r.isField() && fields[at].codes == nil || r >= asSession && r < singleRoles && !slices.Contains(held.roles, r) {
			t.log.Notes = append(t.log.Notes, fmt.Sprintf("the %s file has no column %s, which stays empty for its events", held.file, names[at]))
		}
	}
	return fields, nil
}

func padded[T any](values []T, length int, filler T) []T {
	return append(values, slices.Repeat([]T{filler}, length-len(values))...)
}

// dateLast gives the rows from first on the latest time of their user, or of the log for a new user.
func (t *table) dateLast(first int) {
	latest := map[int32]int64{}
	for row, at := range t.times.micros {
		if before, found := latest[t.user.codes[row]]; !found || at > before {
			latest[t.user.codes[row]] = at
		}
	}
	end := slices.Max(t.times.micros)
	for row := first; row < t.rows(); row++ {
		at, found := latest[t.user.codes[row]]
		if !found {
			at = end
		}
		// A time that the file did not give cannot make its rows duplicates.
		t.times.micros, t.unread[row] = append(t.times.micros, at), int32(row)
	}
}

// validateOnNewest finds validation events for a split that came without them.
func validateOnNewest(l *Log) {
	for user := int32(1); int(user) <= l.Users.Len(); user++ {
		from, to := l.Span(user)
		first, last := from+slices.Index(l.Supplied[from:to], Train), to-1
		for last > first && l.Supplied[last] != Train {
			last--
		}
		if first >= from && last > first {
			l.Supplied[last] = Valid
		}
	}
	l.Notes = append(l.Notes, "there is no validation file, so each user's newest training event, of two or more, is for validation")
}

// addCandidates reads the items that each user's target is to be ranked against.
func addCandidates(l *Log, path string) error {
	lists, err := readFile(path)
	if err != nil {
		return err
	}
	l.Candidates = make([][]int32, l.Users.Len()+1)
	kept := 0
	for row := range lists.Len() {
		user, knownUser := l.Users.Index(lists.Users.ID(lists.User[row]))
		item, knownItem := l.Items.Index(lists.Items.ID(lists.Item[row]))
		if knownUser && knownItem {
			l.Candidates[user] = append(l.Candidates[user], item)
			kept++
		}
	}
	if kept == 0 {
		return fmt.Errorf("%s: no candidate names both a user and an item of the log", path)
	}
	if kept < lists.Len() {
		l.Notes = append(l.Notes, fmt.Sprintf("%d of %d candidates are left out, as the log lacks their user or item", lists.Len()-kept, lists.Len()))
	}
	return nil
}

// pickCandidates keeps the lists of the users that remain, over the items that remain. Both are given by their old indices.
func pickCandidates(l *Log, users, items []int32) [][]int32 {
	lists := pick(l.Candidates, users)
	if lists == nil {
		return nil
	}
	renumbered := make([]int32, l.Items.Len()+1)
	for item, old := range items {
		renumbered[old] = int32(item)
	}
	for user, list := range lists {
		lists[user] = slices.DeleteFunc(pick(renumbered, list), func(item int32) bool { return item == 0 })
	}
	return lists
}
