package datasets

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// role is what a table's column is taken for.
type role uint8

const (
	asContext role = iota
	asUser
	asItem
	asTime
	asDate // beside a time column, which may hold only the time of day
	asPosition
	asSession
	asBehaviour
	asLabel
	asRating
	roleCount
)

func (r role) String() string {
	return [...]string{"context", "user", "item", "time", "date", "order", "session", "behaviour", "label", "rating"}[r]
}

// usualNames lists a role's column names as plainName spells them, best first.
func (r role) usualNames() []string {
	return strings.Fields([...]string{
		asUser: "userid user uid visitorid customerid personid reviewerid memberid clientid accountid " +
			"visitor customer username shopper",
		asItem: "itemid item iid movieid productid contentid articleid songid trackid bookid videoid gameid artistid " +
			"asin sku isbn movie product article song track book video game artist",
		asTime: "timestamp time datetime eventtime eventtimestamp ts unixtime unixtimestamp unixreviewtime " +
			"timestampms timems createdat",
		asDate:      "date eventdate orderdate purchasedate invoicedate",
		asPosition:  "position seq sequence step",
		asSession:   "sessionid session usersession",
		asBehaviour: "behaviour behavior behaviourtype behaviortype eventtype event actiontype action btag",
		asLabel:     "label clicked click isclick clk",
		asRating:    "rating stars overall",
	}[r])
}

// plainName spells "User ID", "user_id:token" and "userId (hashed)" alike.
func plainName(name string) string {
	if note := strings.IndexAny(name, ":(["); note > 0 {
		name = name[:note]
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// findRoles returns the column of each role in a header, or -1.
func findRoles(header []string) (columns [roleCount]int) {
	plain := make([]string, len(header))
	for i, name := range header {
		plain[i] = plainName(name)
	}
	for r := range roleCount {
		columns[r] = -1
		for _, name := range r.usualNames() {
			if columns[r] = slices.Index(plain, name); columns[r] >= 0 {
				break
			}
		}
	}
	if columns[asUser] < 0 {
		columns[asUser], columns[asSession] = columns[asSession], -1
	}
	if columns[asTime] < 0 {
		columns[asTime], columns[asDate] = columns[asDate], -1
	}
	// Beside labels, a position is a slot on a page.
	if columns[asTime] >= 0 || columns[asLabel] >= 0 {
		columns[asPosition] = -1
	}
	return columns
}

// The header must lie within the first headBytes and headLines of a file.
const (
	headBytes = 64 << 10
	headLines = 50
)

// layout says how a table is written. The zero value stands for "user item item ..." lines.
type layout struct {
	separator rune
	header    []string
	line      int // the header's, from 1
}

// findLayout looks through the start of a file for a header, passing over any title.
func findLayout(head string) (layout, error) {
	switch {
	case strings.TrimSpace(head) == "":
		return layout{}, errors.New("the file is empty")
	case strings.ContainsRune(head, 0):
		return layout{}, errors.New("the file is not UTF-8 text; save a spreadsheet, an archive or a Parquet file as CSV UTF-8")
	case strings.ContainsRune(head, '\r') && !strings.ContainsRune(head, '\n'):
		return layout{}, errors.New("lines end in a bare carriage return; save the file as CSV UTF-8")
	case strings.HasPrefix(head, `{"`) || strings.HasPrefix(head, "[{"):
		return layout{}, errors.New("the file is JSON; save it as CSV UTF-8")
	}
	lines := strings.Split(head, "\n")
	lines = lines[:min(len(lines), headLines)]
	separators := ",\t;|"
	delimited := slices.IndexFunc(lines, func(line string) bool {
		return strings.ContainsAny(line, separators) || strings.Contains(line, "::")
	})
	if delimited < 0 {
		separators = " "
	}
	for i, line := range lines {
		for _, separator := range separators {
			header, err := newCSVReader(strings.NewReader(line), separator).Read()
			if columns := findRoles(header); err == nil && columns[asUser] >= 0 && columns[asItem] >= 0 {
				return layout{separator, header, i + 1}, nil
			}
		}
	}
	if delimited < 0 {
		return layout{}, nil
	}
	if !utf8.ValidString(lines[delimited]) {
		return layout{}, fmt.Errorf("line %d: %w", delimited+1, errNotUTF8)
	}
	return layout{}, fmt.Errorf("no header names both a user and an item column (line %d is %.80q); "+
		"add or correct it, for example: user,item,time", delimited+1, strings.TrimSpace(lines[delimited]))
}

func newCSVReader(text io.Reader, separator rune) *csv.Reader {
	r := csv.NewReader(text)
	r.Comma, r.FieldsPerRecord, r.ReuseRecord = separator, -1, true
	r.TrimLeadingSpace = separator != '\t' // it would swallow empty cells between tabs
	return r
}
