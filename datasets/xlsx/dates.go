package xlsx

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// A workbook stores a date as a count of days, and only the cell's style says that it is one. The library's stream of
// rows tells no styles but does apply them. So date styles are changed, in memory, to print dateMark and the count, and
// all others to print the number as it is stored.
const (
	dateMark      = "\ue000" // for private use, so in no text
	markedDays    = `"` + dateMark + `"0.0000000000`
	unknownFormat = -1
)

// calendar is the day from which a workbook counts.
type calendar struct{ epoch time.Time }

func markDates(book *excelize.File) (calendar, error) {
	properties, err := book.GetWorkbookProps()
	if err != nil {
		return calendar{}, err
	}
	c := calendar{time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)}
	if properties.Date1904 != nil && *properties.Date1904 {
		c.epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	if book.Styles == nil || book.Styles.CellXfs == nil {
		return c, nil
	}
	marked, err := book.NewStyle(&excelize.Style{CustomNumFmt: new(markedDays)})
	if err != nil {
		return c, err
	}
	styles := book.Styles.CellXfs.Xf
	codes := map[int]string{}
	for _, format := range book.Styles.NumFmts.NumFmt {
		codes[format.NumFmtID] = format.FormatCode
	}
	markedFormat := styles[marked].NumFmtID
	for i, style := range styles {
		if styles[i].NumFmtID = new(unknownFormat); style.NumFmtID != nil && showsDate(*style.NumFmtID, codes[*style.NumFmtID]) {
			styles[i].NumFmtID = markedFormat
		}
	}
	return c, nil
}

// literals matches what a format code prints as it stands, and its notes on colour and language.
var literals = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]`)

// showsDate goes by a format's code or, for a built-in format, which has none in the file, by its number.
func showsDate(id int, code string) bool {
	if code != "" {
		return strings.ContainsAny(strings.ToLower(literals.ReplaceAllString(code, "")), "ymdhs")
	}
	return id >= 14 && id <= 22 || id >= 27 && id <= 36 || id >= 45 && id <= 47 || id >= 50 && id <= 58 || id >= 71 && id <= 81
}

// spell turns a marked count of days into a date or a time of day, and leaves any other cell as it is.
func (c calendar) spell(cell string) string {
	count, marked := strings.CutPrefix(cell, dateMark)
	if !marked {
		return cell
	}
	days, err := strconv.ParseFloat(count, 64)
	if err != nil {
		return count
	}
	at := time.UnixMilli(c.epoch.UnixMilli() + int64(math.Round(days*24*60*60*1000))).UTC()
	switch {
	case days < 1:
		return at.Format("15:04:05.999")
	case days == math.Trunc(days):
		return at.Format(time.DateOnly)
	}
	return at.Format("2006-01-02 15:04:05.999")
}
