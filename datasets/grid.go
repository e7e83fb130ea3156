package datasets

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/recnb/recnb/datasets/internal/tabular"
)

var errNotUTF8 = errors.New("the text is not UTF-8 (Windows-1252, perhaps); save the file as CSV UTF-8")

// SetAside lists the lines of one file that were left out of a log for one reason.
type SetAside struct {
	File   FileRole
	Reason string
	Lines  []int // from 1, ascending
}

// FileRole says which of a source's files is meant.
type FileRole string

// The files of a source. EventsFile is the one that File is given first.
const (
	EventsFile    FileRole = "events"
	ValidFile     FileRole = "valid"
	TestFile      FileRole = "test"
	ItemTableFile FileRole = "item table"
	UserTableFile FileRole = "user table"
	EarlierFile   FileRole = "behaviour log"
)

// HoldsEvents reports whether the file's rows become the log's events.
func (f FileRole) HoldsEvents() bool { return f == EventsFile || f == ValidFile || f == TestFile }

// Duplicates counts the rows of events that the reader dropped for repeating another exactly.
func (l *Log) Duplicates() (count int) {
	for _, s := range l.SetAside {
		if s.File.HoldsEvents() && s.Reason == asideDuplicate {
			count += len(s.Lines)
		}
	}
	return count
}

// The reasons for setting a row aside that any file can have.
const (
	asideTitle     = "above the header"
	asideHeader    = "repeats the header"
	asideDuplicate = "repeats an earlier row"
)

func setAside(list []SetAside, file FileRole, reason string, line int) []SetAside {
	at := slices.IndexFunc(list, func(s SetAside) bool { return s.File == file && s.Reason == reason })
	if at < 0 {
		return append(list, SetAside{file, reason, []int{line}})
	}
	list[at].Lines = append(list[at].Lines, line)
	return list
}

// grid is what tables of events and side tables share: a header, and the rules for a row's shape.
type grid struct {
	file   FileRole
	header []string
	aside  []SetAside
}

func (g *grid) setAside(line int, reason string) { g.aside = setAside(g.aside, g.file, reason, line) }

func (g *grid) addTitle(line int) { g.setAside(line, asideTitle) }

func (g *grid) takeHeader(line int, names []string) error {
	header := slices.Clone(names)
	header = header[:trimCells(header)]
	if len(header) > tabular.MaxColumns {
		return cellError(nil, line, tabular.MaxColumns, tabular.ErrTooWide)
	}
	first := map[string]int{}
	for at, name := range header {
		if !utf8.ValidString(name) {
			return cellError(nil, line, at, errNotUTF8)
		}
		if other, found := first[strings.ToLower(name)]; found && name != "" {
			return cellError(nil, line, at, fmt.Errorf("%q is the name of column %d too; rename one", name, other+1))
		}
		first[strings.ToLower(name)] = at
	}
	g.header = header
	return nil
}

// trimCells removes the spaces around cells, and returns the row's length without empty cells at its end.
func trimCells(row []string) (filled int) {
	for i, cell := range row {
		if row[i] = strings.TrimSpace(cell); row[i] != "" {
			filled = i + 1
		}
	}
	return filled
}

// admit trims a row and reports whether it holds data. An empty row does not, nor does a header repeated in joined files.
func (g *grid) admit(line int, row []string) (bool, error) {
	switch filled := trimCells(row); {
	case filled == 0:
		return false, nil
	case filled == len(g.header) && slices.EqualFunc(row[:filled], g.header, sameName):
		g.setAside(line, asideHeader)
		return false, nil
	case len(row) < len(g.header) || filled > len(g.header):
		return false, cellError(g.header, line, min(len(row), len(g.header)),
			fmt.Errorf("the row has %d cells and the header has %d", len(row), len(g.header)))
	}
	return true, nil
}

// sameName allows for the byte-order mark that each of several joined files began with.
func sameName(cell, name string) bool { return strings.TrimPrefix(cell, "\ufeff") == name }

// fieldName names a column that has no name by its place.
func (g *grid) fieldName(at int) string {
	if g.header[at] == "" {
		return fmt.Sprint("column ", at+1)
	}
	return g.header[at]
}

// cellError places an error in the column at, from 0. Line 0 stands for a header that has no line.
func cellError(header []string, line, at int, err error) error {
	place := fmt.Sprint("column ", at+1)
	if line > 0 {
		place = fmt.Sprintf("line %d, %s", line, place)
	}
	if at < len(header) && header[at] != "" {
		return fmt.Errorf("%s (%s): %w", place, strings.TrimSpace(header[at]), err)
	}
	return fmt.Errorf("%s: %w", place, err)
}
