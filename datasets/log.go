package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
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
	Duplicates int        // rows that the reader dropped as exact duplicates
	Reading    string     // which of a table's columns were taken for what
	SetAside   []SetAside // every row that was left out, duplicates too
	Overlap    Overlap    // between the files of a supplied split
	Notes      []string   // anything else that was assumed, joined or left out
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
	p.User, p.Item = pick(l.User, events), pick(l.Item, events)
	p.Behaviour, p.Session = pick(l.Behaviour, events), pick(l.Session, events)
	p.Time, p.Label = pick(l.Time, events), pick(l.Label, events)
	p.Rating, p.Supplied = pick(l.Rating, events), pick(l.Supplied, events)
	p.Context = l.Context.pick(events)

	var users, items []int32
	p.Users, users = compact(l.Users.ids, p.User)
	p.Items, items = compact(l.Items.ids, p.Item)
	p.Behaviours, _ = compact(l.Behaviours.ids, p.Behaviour)
	p.Sessions, _ = compact(l.Sessions.ids, p.Session)
	p.UserFields, p.ItemFields = l.UserFields.pick(users), l.ItemFields.pick(items)
	p.Titles, p.Candidates = pick(l.Titles, items), pickCandidates(l, users, items)
	return &p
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
	for user := 1; key != nil && user <= l.Users.Len(); user++ {
		slices.SortFunc(order[next[user-1]:next[user]], func(a, b int32) int {
			return cmp.Or(cmp.Compare(key[a], key[b]), cmp.Compare(a, b))
		})
	}
	return order
}
