package datasets

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/recnb/recnb/internal/store"
)

// FromHistories is a log typed into a program: one list of item ids per user, oldest first.
// The users are "1", "2" and so on. The log has no times.
func FromHistories(name string, histories [][]string) Source {
	typed := typedIn{title: name}
	for _, history := range histories {
		typed.histories = append(typed.histories, slices.Clone(history))
	}
	return Source{origin: typed}
}

type typedIn struct {
	title     string
	histories [][]string
}

func (t typedIn) name() string { return t.title }

func (t typedIn) locate() (located, error) {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", t.histories))
	return located{
		inputs: []store.Part{{Name: "histories", Value: fmt.Sprintf("%x", sum)}},
		code:   logOfHistories,
		read:   func() (*Log, error) { return logOfHistories(t.histories) },
	}, nil
}

func logOfHistories(histories [][]string) (*Log, error) {
	var t table
	for i, history := range histories {
		if at := slices.Index(history, ""); at >= 0 {
			return nil, fmt.Errorf("history %d has an empty id at place %d", i+1, at+1)
		}
		t.addHistory(strconv.Itoa(i+1), history)
	}
	if err := t.check(); err != nil {
		return nil, err
	}
	return t.finish()
}

func (t *table) addHistory(user string, items []string) {
	for _, item := range items {
		t.user.add(user)
		t.item.add(item)
	}
}

// readHistories adds lines of "user item item ...". As nearly any text has that form,
// it refuses what is more likely a table without a header, or a file with a title.
func (t *table) readHistories(text io.Reader) error {
	var repeated, title error
	pairs, numbered := true, true // every line has one item; every later line's user is a number
	lines := 0
	err := eachLine(text, func(number int, line string) error {
		words := strings.Fields(line)
		if at := slices.IndexFunc(words, func(word string) bool { return !utf8.ValidString(word) }); at >= 0 {
			return fmt.Errorf("line %d, column %d: %w", number, at+1, errNotUTF8)
		}
		if lines++; lines > 1 {
			numbered = numbered && allDigits(words[0])
		} else if !allDigits(words[0]) {
			title = fmt.Errorf("line %d, column 1: %.80q looks like a title or a header, as all other users are numbers; "+
				`remove it, or make it a header such as "user item time"`, number, line)
		}
		if t.user.has(words[0]) && repeated == nil {
			repeated = fmt.Errorf("line %d, column 1: user %q has a second line; a file without a header has one line per user, "+
				`or one item per line, and a table needs a header such as "user item time"`, number, words[0])
		}
		pairs = pairs && len(words) == 2
		t.addHistory(words[0], words[1:])
		return nil
	})
	switch {
	case err != nil:
		return err
	case title != nil && numbered && lines > 1:
		return title
	case repeated != nil && !pairs:
		return repeated
	case len(t.user.codes) == 0:
		return errors.New(`no line has the form "user item item ...", and no header names a user and an item column`)
	}
	t.log.Reading = `lines of "user item item ..."`
	return nil
}

func allDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return text != ""
}
