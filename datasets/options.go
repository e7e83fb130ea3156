package datasets

import "slices"

// Option tells File what it cannot see in the file. It is a [Columns], a [DateOrder],
// an [ItemTable], a [UserTable], a [SplitFiles] or a [CandidateFile].
type Option interface{ apply(*fileOptions) }

type fileOptions struct {
	columns    Columns
	dates      DateOrder
	sides      []side
	split      SplitFiles
	candidates string
}

// Columns says which of a table's columns are what, in any letter case. Whatever it leaves out is found by its usual names.
type Columns struct {
	User, Item, Time, Order, Session, Behaviour, Label, Rating string

	Context []string // context fields, even if they have a usual name or hold times
	Ahead   []string // context fields that are known before the user acts
	OfUser  []string // fields of the row's user
	OfItem  []string // fields of the row's item
	Ignore  []string
}

func (c Columns) apply(o *fileOptions) {
	for _, names := range []*[]string{&c.Context, &c.Ahead, &c.OfUser, &c.OfItem, &c.Ignore} {
		*names = slices.Clone(*names)
	}
	o.columns = c
}

// DateOrder says how to read a date such as 01/02/2024 in a file where no row proves it.
type DateOrder uint8

// The orders of day and month.
const (
	DayFirst DateOrder = iota + 1
	MonthFirst
)

func (d DateOrder) apply(o *fileOptions) { o.dates = d }

// ItemTable is a file with a row for each item. Its columns become ItemFields, and one named title or name becomes Titles.
type ItemTable struct {
	Path string
	// ID names the column of ids. By default it is named as in the log, or has a usual name, or is "id".
	ID string
	// ListSeparator, such as "|", parts the values of a cell that has several.
	ListSeparator string
}

func (t ItemTable) apply(o *fileOptions) { o.sides = append(o.sides, side{t, asItem}) }

// UserTable is a file with a row for each user, described as an ItemTable is. Its columns become UserFields.
type UserTable ItemTable

func (t UserTable) apply(o *fileOptions) { o.sides = append(o.sides, side{ItemTable(t), asUser}) }

// SplitFiles names held-out files, which makes File's own path the training file and AsSupplied the default split.
// Without Valid, the newest training event of each user who has two or more is for validation.
type SplitFiles struct{ Valid, Test string }

func (s SplitFiles) apply(o *fileOptions) { o.split = s }

// CandidateFile is the path of the items to rank each user's target against, which become Log.Candidates.
// It holds lines of "user item item ...", or a table with a user and an item column.
type CandidateFile string

func (c CandidateFile) apply(o *fileOptions) { o.candidates = string(c) }
