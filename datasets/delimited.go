package datasets

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/recnb/recnb/datasets/internal/tabular"
)

const (
	separators  = ",\t;|"
	maxRowBytes = 4 << 20
)

// One quote too many makes a single row of all that follows, so the limit is on rows and not on lines.
var errTooLong = fmt.Errorf("the row is longer than %d MiB, or a quote is never closed", maxRowBytes>>20)

// layout says how a delimited table is written.
type layout struct {
	separator rune
	header    []string
	line      int // the header's, from 1
}

// findLayout looks through the first lines of a file for a header, passing over any title. Without one it returns the
// first of the widest lines, for the error's sake. ok is false if no line has a separator.
func findLayout(head []string, isHeader func([]string) bool) (found layout, ok bool) {
	delimited := slices.IndexFunc(head, func(line string) bool {
		return strings.ContainsAny(line, separators) || strings.Contains(line, "::")
	})
	tried := separators
	if delimited < 0 {
		tried = " "
	}
	for i, line := range head {
		for _, separator := range tried {
			header, err := newCSVReader(strings.NewReader(line), separator).Read()
			if err == nil && isHeader(header) {
				return layout{separator, header, i + 1}, true
			}
			if delimited >= 0 && len(header) > len(found.header) {
				found = layout{separator, header, i + 1}
			}
		}
	}
	if delimited >= 0 && found.header == nil {
		found = layout{',', head[delimited : delimited+1], delimited + 1}
	}
	return found, delimited >= 0
}

// read passes a text of this layout to a sink.
func (l layout) read(text *bufio.Reader, sink tabular.Sink) error {
	rowBytes := 0
	limited := bufio.NewReaderSize(readerFunc(func(p []byte) (int, error) {
		if rowBytes > maxRowBytes {
			return 0, errTooLong
		}
		n, err := text.Read(p)
		rowBytes += n
		return n, err
	}), headBytes)
	for line := 1; line <= l.line; line++ {
		above, err := limited.ReadString('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return fmt.Errorf("line %d: %w", line, err)
		}
		if line < l.line && strings.Trim(above, separators+" \r\n") != "" {
			sink.Title(line)
		} else if line == l.line && len(above) >= headBytes {
			return fmt.Errorf("line %d: the header is longer than %d KiB", line, headBytes>>10)
		}
	}
	if err := sink.Header(l.line, l.header); err != nil {
		return err
	}
	return splitAhead(func(take rowFunc) error {
		rows, line := newCSVReader(limited, l.separator), l.line
		for {
			rowBytes = 0
			row, err := rows.Read()
			if err != nil {
				return l.explain(err, line+1, len(row))
			}
			line, _ = rows.FieldPos(0)
			line += l.line
			if err := take(line, row); err != nil {
				return err
			}
		}
	}, sink.Row, sink.Preview)
}

// explain places the error that ended the rows, of which the last had so many good cells. The text's end is none.
func (l layout) explain(err error, line, cells int) error {
	if bad, ok := errors.AsType[*csv.ParseError](err); ok {
		return cellError(l.header, l.line+bad.StartLine, cells,
			fmt.Errorf("%w; put the cell in quotes and double the quotes inside it", bad.Err))
	}
	switch {
	case errors.Is(err, io.EOF):
		return nil
	case errors.Is(err, errTooLong):
		return fmt.Errorf("line %d: %w", line, err)
	}
	return err
}

func newCSVReader(text io.Reader, separator rune) *csv.Reader {
	r := csv.NewReader(text)
	r.Comma, r.FieldsPerRecord, r.ReuseRecord = separator, -1, true
	r.TrimLeadingSpace = separator != '\t' // it would swallow empty cells between tabs
	return r
}
