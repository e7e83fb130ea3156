package datasets

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const dayMillis = 24 * 60 * 60 * 1000

// notation is the way that a time is written. One column has one, so that a damaged cell cannot pass for another unit.
type notation string

const (
	unixSeconds notation = "Unix seconds"
	unixMillis  notation = "Unix milliseconds"
	unixMicros  notation = "Unix microseconds"
	unixNanos   notation = "Unix nanoseconds"
	digitsDate  notation = "a date in digits"
	calendar    notation = "a calendar date"
)

// timeColumn reads a column of times. Dates such as 01/02/2024 are read both ways
// until one of them, such as 13/02/2024, rules a way out.
type timeColumn struct {
	micros    []int64 // Unix microseconds, finer than a Log keeps, to sort by
	notation  notation
	firstLine int

	dayFirst, monthFirst bool    // which way a date has proved
	swapped              []int64 // micros as they are with the month first, from the first doubtful date on
	doubtLine            int
	doubtCell            string

	layouts []string // for time.Parse; the last one that fitted comes first
}

func (c *timeColumn) add(line int, cell string) error {
	at, written, ok := parseISOTime(cell)
	if !ok {
		at, written, ok = parseNumericTime(cell, c.notation)
	}
	monthFirst := at
	if !ok {
		var err error
		if at, monthFirst, err = c.parseCalendar(cell); err != nil {
			return err
		}
		written = calendar
	}
	if c.notation == "" {
		c.notation, c.firstLine = written, line
	}
	if written != c.notation {
		return fmt.Errorf("%q reads as %s, and the first row as %s; write all times in one way", cell, written, c.notation)
	}
	if at != monthFirst && c.doubtLine == 0 {
		c.doubtLine, c.doubtCell, c.swapped = line, cell, slices.Clone(c.micros)
	}
	if c.doubtLine != 0 {
		c.swapped = append(c.swapped, monthFirst)
	}
	c.micros = push(c.micros, at)
	return nil
}

// delayLast moves the latest row's time on.
func (c *timeColumn) delayLast(micros int64) {
	if c.micros[len(c.micros)-1] += micros; c.swapped != nil {
		c.swapped[len(c.swapped)-1] += micros
	}
}

// settle chooses between day and month first, or returns the line of a time that stays ambiguous.
func (c *timeColumn) settle() (line int, err error) {
	// Spreadsheets count days from 1900, so these are the years 1982 to 2064.
	if c.notation == unixSeconds && slices.Min(c.micros) >= 30_000*1e6 && slices.Max(c.micros) < 60_000*1e6 {
		return c.firstLine, errors.New("the times look like a spreadsheet's count of days; save them as 2024-01-31 18:30:00")
	}
	if c.doubtLine != 0 && !c.dayFirst && !c.monthFirst {
		return c.doubtLine, fmt.Errorf("the date %q is ambiguous: no row shows whether the day or the month comes first; "+
			"write dates as 2024-01-31, or give the order as datasets.DayFirst or MonthFirst", c.doubtCell)
	}
	if c.doubtLine != 0 && c.monthFirst {
		c.micros = c.swapped
	}
	c.doubtLine, c.swapped = 0, nil
	return 0, nil
}

// parseISOTime reads 2024-01-31T18:30:00Z, also with a space for the T or without a zone.
// These are most of the times in large logs, and the time package has a fast path for RFC 3339 alone.
func parseISOTime(cell string) (micros int64, written notation, ok bool) {
	const shortest, longest = len(time.DateTime), len(time.RFC3339Nano)
	if len(cell) < shortest || len(cell) > longest || cell[4] != '-' || cell[10] != 'T' && cell[10] != ' ' {
		return 0, "", false
	}
	text := append(make([]byte, 0, longest+1), cell...)
	if text[10] = 'T'; !strings.ContainsAny(cell[shortest:], "Z+-") {
		text = append(text, 'Z')
	}
	var t time.Time
	err := t.UnmarshalText(text)
	return t.UnixMicro(), calendar, err == nil
}

// parseNumericTime reads a number. Its size gives the unit: from 1973 to 5138, no two units overlap.
func parseNumericTime(cell string, sofar notation) (micros int64, written notation, ok bool) {
	digits := 0
	for digits < len(cell) && cell[digits]-'0' <= 9 {
		digits++
	}
	whole, fraction := cell[:digits], cell[min(digits+1, len(cell)):]
	marked := digits == len(cell) || cell[digits] == '.' || cell[digits] == ','
	padded := len(whole) > 1 && whole[0] == '0'                             // 0829 is a day or an hour
	grouped := len(whole) <= 3 && strings.HasPrefix(cell[len(whole):], ",") // 1,234 may be over a thousand
	if whole == "" || !marked || fraction != "" && !allDigits(fraction) || padded || grouped {
		return 0, "", false
	}
	n, err := strconv.ParseInt(whole, 10, 64)
	if err != nil {
		return 0, "", false
	}
	if size := len(whole); (sofar == "" || sofar == digitsDate) && (size == 8 || size == 12 || size == 14) {
		if t, err := time.Parse("20060102150405"[:size], whole); err == nil && t.Year() >= 1900 && t.Year() < 2100 {
			return t.UnixMicro(), digitsDate, true
		}
	}
	part := 0.0
	if fraction != "" {
		part, _ = strconv.ParseFloat("0."+fraction, 64)
	}
	switch {
	case n < 1e11:
		return n*1e6 + int64(math.Round(part*1e6)), unixSeconds, true
	case n < 1e14:
		return n*1e3 + int64(math.Round(part*1e3)), unixMillis, true
	case n < 1e17:
		return n, unixMicros, true
	default:
		return n / 1e3, unixNanos, true
	}
}

var dayAndMonth = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d\d?)[-/.](\d\d?)[-/.](\d{4})(\D.*)?$`)
})

// parseCalendar reads a date, with or without a time of day, once with the day
// first and once with the month first. The two differ only where both are possible.
func (c *timeColumn) parseCalendar(cell string) (dayFirst, monthFirst int64, err error) {
	var parts []string
	if len(cell) > 4 && !allDigits(cell[:3]) {
		parts = dayAndMonth().FindStringSubmatch(cell)
	}
	if parts == nil {
		at, ok := c.parseLayouts(cell)
		return at, at, unreadable(ok, cell)
	}
	first, second, year, rest := parts[1], parts[2], parts[3], parts[4]
	// An impossible month is not tried, as a failure goes through every layout.
	parse := func(month, day string) (int64, bool) {
		if n, _ := strconv.Atoi(month); n > 12 {
			return 0, false
		}
		return c.parseLayouts(year + "-" + month + "-" + day + rest)
	}
	dayFirst, dayOK := parse(second, first)
	monthFirst, monthOK := parse(first, second)
	switch {
	case dayOK && !monthOK:
		c.dayFirst, monthFirst = true, dayFirst
	case monthOK && !dayOK:
		c.monthFirst, dayFirst = true, monthFirst
	}
	if c.dayFirst && c.monthFirst {
		return 0, 0, fmt.Errorf("%q has day and month in the other order than an earlier row or the option says; write dates as 2024-01-31", cell)
	}
	return dayFirst, monthFirst, unreadable(dayOK || monthOK, cell)
}

func unreadable(ok bool, cell string) error {
	if cell == "" {
		return errors.New("the time is empty")
	}
	return unless(ok, cell, "a time; write Unix seconds or milliseconds with all their digits, or 2024-01-31 18:30:00 with the year in full")
}

// parseLayouts reads a date whose order is certain. Without a zone it is UTC.
func (c *timeColumn) parseLayouts(cell string) (micros int64, ok bool) {
	if c.layouts == nil {
		c.layouts = timeLayouts()
	}
	cell = strings.ToUpper(cell) // for "pm"; months and days match in any case
	for i, layout := range c.layouts {
		if t, err := time.Parse(layout, cell); err == nil {
			copy(c.layouts[1:i+1], c.layouts[:i])
			c.layouts[0] = layout
			return t.UnixMicro(), true
		}
	}
	return 0, false
}

// timeLayouts has no zone abbreviations but UTC and GMT, because time.Parse reads an unknown one as UTC.
func timeLayouts() []string {
	var layouts []string
	for _, date := range []string{"2006-1-2", "2006/1/2", "2006.1.2", "2 Jan 2006", "2 January 2006", "2-Jan-2006",
		"Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "January 2 2006", "Mon, 2 Jan 2006", "Monday, January 2, 2006"} {
		layouts = append(layouts, date)
		for _, clock := range []string{"T15:04:05", " 15:04:05", "T15:04", " 15:04", " 3:04:05 PM", " 3:04 PM", ", 15:04:05", ", 3:04:05 PM"} {
			for _, zone := range []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " UTC", " GMT"} {
				layouts = append(layouts, date+clock+zone)
			}
		}
	}
	return layouts
}

// isTimeOfDay reports whether a cell starts like 9:30 or 18:30.
func isTimeOfDay(cell string) bool {
	colon := strings.IndexByte(cell, ':')
	return colon == 1 || colon == 2
}

// looksLikeTime reports whether a cell in a column of unusual name holds a date, or a Unix time under a fitting name.
func looksLikeTime(columnName, cell string) bool {
	var c timeColumn
	if c.add(1, cell) != nil {
		return false
	}
	name := plainName(columnName)
	fitting := strings.Contains(name, "time") || strings.Contains(name, "date") || strings.Contains(name, "epoch") ||
		strings.HasSuffix(name, "edat") || strings.HasSuffix(name, "ts")
	return c.notation == calendar || fitting && c.micros[0] > 1e8*1e6
}
