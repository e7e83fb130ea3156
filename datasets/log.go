package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
)

// Log is a table of events, stored by column. Events are sorted by user, then by
// time; ties, and logs without times, keep the order of the file. A column that
// the data lacks is nil. Every user and item has at least one event.
type Log struct {
	Users, Items Vocabulary
	Behaviours   Vocabulary // such as view, cart and buy
	Sessions     Vocabulary

	// One element per event.
	User, Item []int32
	Time       []int64   // Unix milliseconds
	Behaviour  []int32   // index into Behaviours; 0 for none
	Session    []int32   // index into Sessions; 0 for none
	Label      []bool    // whether an impression was clicked
	Rating     []float32 // NaN for none
	Supplied   []Part    // the split that the data's makers chose
	Context    Fields    // every other column

	UserFields Fields   // rows are user indices
	ItemFields Fields   // rows are item indices
	Titles     []string // by item index

	// Candidates are the items that the data's makers chose to rank a user's target against, by user index.
	// A filter takes out of them the items that it takes out of the log.
	Candidates [][]int32

	// What the reader did, before any filter.
	Reading  string     // which of a table's columns were taken for what
	SetAside []SetAside // every row that was left out, duplicates too
	Overlap  Overlap    // between the files of a supplied split
	Notes    []string   // anything else that was assumed, joined or left out
}

// Len is the number of events.
func (l *Log) Len() int { return len(l.User) }

// Span returns the bounds of a user's events: from is the first, to is one past the last.
func (l *Log) Span(user int32) (from, to int) {
	from, _ = slices.BinarySearch(l.User, user)
	count, _ := slices.BinarySearch(l.User[from:], user+1)
	return from, from + count
}

// Positive is false for an impression that was shown and not clicked. Ratings are all positive.
func (l *Log) Positive(event int) bool { return l.Label == nil || l.Label[event] }

// Title returns an item's title, or its raw id where it has none.
func (l *Log) Title(item int32) string {
	if l.Titles != nil && l.Titles[item] != "" {
		return l.Titles[item]
	}
	return l.Items.ID(item)
}

// ItemValues returns an item's values in a field such as "genre". ItemFields.Names lists the fields.
func (l *Log) ItemValues(field string, item int32) []string {
	return l.ItemFields.Values(field, int(item))
}

// UserValues returns a user's values in a field such as "age". UserFields.Names lists the fields.
func (l *Log) UserValues(field string, user int32) []string {
	return l.UserFields.Values(field, int(user))
}

// BehavioursNamed returns a flag for each index of Behaviours, or nil if no name is given.
func (l *Log) BehavioursNamed(names []string) ([]bool, error) {
	if len(names) == 0 {
		return nil, nil
	}
	if l.Behaviour == nil {
		return nil, errors.New("this log has no behaviours to leave out")
	}
	named := make([]bool, l.Behaviours.Len()+1)
	for _, name := range names {
		index, found := l.Behaviours.Index(name)
		if !found {
			return nil, fmt.Errorf("the log has no behaviour %q; it has %q", name, l.Behaviours.IDs()[1:])
		}
		named[index] = true
	}
	return named, nil
}

// pickEvents returns a log of the given events, renumbered over the users, items and values that remain.
func pickEvents(l *Log, events []int32) *Log {
	p := *l
	var users, items []int32
	// Each column is read in random order, which keeps a core waiting for memory.
	var columns sync.WaitGroup
	columns.Go(func() { p.Time, p.Label = pick(l.Time, events), pick(l.Label, events) })
	columns.Go(func() { p.Rating, p.Supplied = pick(l.Rating, events), pick(l.Supplied, events) })
	columns.Go(func() { p.Context = l.Context.pick(events) })
	columns.Go(func() { p.Users, p.User, users = pickCodes(l.Users, l.User, events) })
	columns.Go(func() { p.Items, p.Item, items = pickCodes(l.Items, l.Item, events) })
	columns.Go(func() { p.Behaviours, p.Behaviour, _ = pickCodes(l.Behaviours, l.Behaviour, events) })
	columns.Go(func() { p.Sessions, p.Session, _ = pickCodes(l.Sessions, l.Session, events) })
	columns.Wait()
	p.UserFields, p.ItemFields = l.UserFields.pick(users), l.ItemFields.pick(items)
	p.Titles, p.Candidates = pick(l.Titles, items), pickCandidates(l, users, items)
	return &p
}

// pickCodes gathers rows of a column of codes, and renumbers them as compact does.
func pickCodes(v Vocabulary, codes, rows []int32) (remaining Vocabulary, picked, old []int32) {
	picked = pick(codes, rows)
	remaining, old = compact(v.ids, picked)
	return remaining, picked, old
}

// pick gathers rows of a column. An absent column stays absent.
func pick[T any](values []T, rows []int32) []T {
	if values == nil {
		return nil
	}
	picked := make([]T, len(rows))
	for i, row := range rows {
		picked[i] = values[row]
	}
	return picked
}

// historyOrder lists the rows of an unsorted log by user, then by key (which may be nil), then as they came.
func historyOrder(l *Log, key []int64) []int32 {
	// A counting sort by user leaves only short histories to sort by comparison.
	next := make([]int, l.Users.Len()+2)
	for _, user := range l.User {
		next[user+1]++
	}
	for user := 1; user < len(next); user++ {
		next[user] += next[user-1]
	}
	order := make([]int32, l.Len())
	for row, user := range l.User {
		order[next[user]] = int32(row)
		next[user]++
	}
	if key == nil {
		return order
	}
	var sorters sync.WaitGroup
	cores, users := runtime.GOMAXPROCS(0), l.Users.Len()
	for core := range cores {
		sorters.Go(func() { sortStretches(order, next[users*core/cores:users*(core+1)/cores+1], key) })
	}
	sorters.Wait()
	return order
}

// sortStretches sorts the rows between each two bounds by key, and then by their numbers.
func sortStretches(order []int32, bounds []int, key []int64) {
	type keyed struct {
		key int64
		row int32
	}
	var stretch []keyed // fetching all keys first lets the waits for memory overlap
	for i := 1; i < len(bounds); i++ {
		rows := order[bounds[i-1]:bounds[i]]
		stretch = stretch[:0]
		for _, row := range rows {
			stretch = append(stretch, keyed{key[row], row})
		}
		slices.SortFunc(stretch, func(a, b keyed) int {
			if a.key != b.key {
				return cmp.Compare(a.key, b.key)
			}
			return cmp.Compare(a.row, b.row)
		})
		for at := range rows {
			rows[at] = stretch[at].row
		}
	}
}
