package datasets

import (
	"bufio"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/charmap"
)

// readMovieLens100K reads u.item, u.user and u.data.
func readMovieLens100K(paths []string) (*Log, error) {
	// u.item has a flag for each of these after its first five columns.
	genres := strings.Fields("unknown Action Adventure Animation Children's Comedy Crime Documentary Drama Fantasy " +
		"Film-Noir Horror Musical Mystery Romance Sci-Fi Thriller War Western")
	l, err := readRatings(paths[2], "\t")
	if err != nil {
		return nil, err
	}
	err = addFilms(l, paths[0], "|", 5+len(genres), func(row []string) (flagged []string) {
		for i, flag := range row[5:] {
			if flag == "1" {
				flagged = append(flagged, genres[i])
			}
		}
		return flagged
	})
	if err != nil {
		return nil, err
	}
	return l, addViewers(l, paths[1], "|", "age", "gender", "occupation", "zip")
}

// readMovieLens1M reads movies.dat, users.dat, and ratings.dat or a table in its place.
func readMovieLens1M(paths []string) (l *Log, err error) {
	if filepath.Base(paths[2]) == "ratings.dat" {
		l, err = readRatings(paths[2], "::")
	} else {
		l, err = readFile(paths[2])
	}
	if err != nil {
		return nil, err
	}
	if err := addFilms(l, paths[0], "::", 3, func(row []string) []string { return strings.Split(row[2], "|") }); err != nil {
		return nil, err
	}
	return l, addViewers(l, paths[1], "::", "gender", "age", "occupation", "zip")
}

func readRatings(path, separator string) (*Log, error) {
	t := table{file: EventsFile}
	err := withText(path, func(text *bufio.Reader) error {
		if err := t.readHeaderless(text, format{header: ratingsHeader(), separator: separator}); err != nil {
			return err
		}
		return t.check()
	})
	if err != nil {
		return nil, err
	}
	return t.finish()
}

func ratingsHeader() []string { return []string{"user", "movie", "rating", "timestamp"} }

// addFilms adds titles, genres and years from rows that start with an id and a title such as "Fargo (1996)".
func addFilms(l *Log, path, separator string, columns int, genres func(row []string) []string) error {
	films, err := readLatin1Rows(path, separator, columns)
	if films == nil {
		return err
	}
	l.Titles = make([]string, l.Items.Len()+1)
	genresOf, yearOf := map[string][]string{}, map[string][]string{}
	for item, id := range l.Items.IDs() {
		row, found := films[id]
		if !found {
			continue
		}
		l.Titles[item], genresOf[id] = strings.TrimSpace(row[1]), genres(row)
		for _, rest := range strings.Split(row[1], "(")[1:] {
			if year, _, _ := strings.Cut(rest, ")"); len(year) == 4 && allDigits(year) {
				yearOf[id] = []string{year}
			}
		}
	}
	l.ItemFields = Fields{
		attribute("genre", l.Items, func(id string) []string { return genresOf[id] }),
		attribute("year", l.Items, func(id string) []string { return yearOf[id] }),
	}
	return nil
}

// addViewers adds user fields from rows of an id and the named columns.
func addViewers(l *Log, path, separator string, names ...string) error {
	viewers, err := readLatin1Rows(path, separator, 1+len(names))
	if viewers == nil {
		return err
	}
	for i, name := range names {
		l.UserFields = append(l.UserFields, attribute(name, l.Users, func(id string) []string {
			if row, found := viewers[id]; found && row[1+i] != "" {
				return row[1+i : 2+i]
			}
			return nil
		}))
	}
	return nil
}

// readLatin1Rows returns a file's rows by their first cell, and nil if there is no file or an error.
func readLatin1Rows(path, separator string, columns int) (map[string][]string, error) {
	if path == "" {
		return nil, nil
	}
	rows := map[string][]string{}
	err := withText(path, func(text *bufio.Reader) error {
		return eachRow(charmap.ISO8859_1.NewDecoder().Reader(text), separator, func(line int, row []string) error {
			if len(row) != columns {
				return cellError(nil, line, min(len(row), columns),
					fmt.Errorf("%d columns separated by %q are expected, and the line has %d", columns, separator, len(row)))
			}
			rows[row[0]] = slices.Clone(row)
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	return rows, nil
}
