package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/recnb/recnb/datasets/internal/tabular"
)

// mostEarlier is how many of a user's earlier behaviours are kept. Alimama's log has about 600 for each.
const mostEarlier = 20

// earlierBeside finds the format's behaviour log beside a file that still has its published name.
func (f format) earlierBeside(events input) (in input, found bool, err error) {
	if f.earlierFile == "" || !f.fitsName(events.name()) {
		return input{}, false, nil
	}
	return events.beside(f.earlierFile)
}

// earlierColumns are those of a behaviour log: whose and when, and then what becomes fields.
func earlierColumns() []string { return []string{"user", "time_stamp", "cate", "brand"} }

type earlierBehaviour struct {
	seconds int64
	values  [2]int32 // codes of the category and brand
}

// earlierLog gathers each user's newest behaviours as the rows go by, since the file may not fit in memory.
type earlierLog struct {
	grid
	log    *Log
	at     []int                // of earlierColumns
	first  []int64              // each user's first time in the log
	newest [][]earlierBehaviour // by user, oldest first
	values column
	rows   int
}

// joinEarlier gives users the categories and brands of their newest behaviours before their first event. The behaviours
// name no items, so they cannot be events; and a later one could follow from a click that is to be predicted.
func joinEarlier(l *Log, in input) error {
	e := earlierLog{file: EarlierFile, log: l, first: make([]int64, l.Users.Len()+1), newest: make([][]earlierBehaviour, l.Users.Len()+1)}
	for event, at := range slices.Backward(l.Time) {
		e.first[l.User[event]] = at
	}
	sink := tabular.Sink{IsHeader: e.isHeader, Title: e.addTitle, Header: e.setHeader, Row: e.addRow}
	if err := in.decodeWithHeader(sink, func([]string) error { return errNoEarlierHeader }); err != nil {
		return err
	}
	for i, name := range earlierColumns()[2:] {
		l.UserFields = append(l.UserFields, attribute("earlier_"+name, l.Users, func(id string) (values []string) {
			user, _ := l.Users.Index(id)
			for _, b := range e.newest[user] {
				if value := e.values.id(b.values[i]); value != "" && !slices.Contains(values, value) {
					values = append(values, value)
				}
			}
			return values
		}))
	}
	kept := 0
	for _, behaviours := range e.newest {
		kept += len(behaviours)
	}
	l.SetAside = append(l.SetAside, e.aside...)
	l.Notes = append(l.Notes, fmt.Sprintf("the behaviour log gives users their newest %d behaviours before their first event, as fields; "+
		"that takes %d of its %d rows", mostEarlier, kept, e.rows))
	return nil
}

var errNoEarlierHeader = errors.New("a behaviour log needs a header with user, time_stamp, cate and brand")

func (*earlierLog) isHeader(cells []string) bool { return namesOf(cells).hasAll(earlierColumns()) }

func (e *earlierLog) setHeader(line int, names []string) error {
	if !e.isHeader(names) {
		return errNoEarlierHeader
	}
	for _, name := range earlierColumns() {
		e.at = append(e.at, namesOf(names).find(name))
	}
	return e.takeHeader(line, names)
}

func (e *earlierLog) addRow(line int, row []string) error {
	if ok, err := e.admit(line, row); !ok {
		return err
	}
	e.rows++
	seconds, err := strconv.ParseInt(row[e.at[1]], 10, 40)
	if err != nil {
		return cellError(e.header, line, e.at[1], unless(false, row[e.at[1]], "a time in Unix seconds"))
	}
	user, known := e.log.Users.Index(row[e.at[0]])
	if !known || seconds*1000 >= e.first[user] {
		return nil
	}
	e.values.codes = e.values.codes[:0]
	for _, at := range e.at[2:] {
		if err := addText(&e.values, row[at]); err != nil {
			return cellError(e.header, line, at, err)
		}
	}
	list := e.newest[user]
	place, _ := slices.BinarySearchFunc(list, seconds+1, func(b earlierBehaviour, seconds int64) int { return cmp.Compare(b.seconds, seconds) })
	if list = slices.Insert(list, place, earlierBehaviour{seconds, [2]int32(e.values.codes)}); len(list) > mostEarlier {
		list = slices.Delete(list, 0, 1)
	}
	e.newest[user] = list
	return nil
}
