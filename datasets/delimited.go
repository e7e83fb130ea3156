package datasets

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
)

// readDelimited adds the rows below a table's header.
func (t *table) readDelimited(text *bufio.Reader, layout layout) error {
	for range layout.line {
		if _, err := text.ReadString('\n'); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
	}
	if err := t.setHeader(layout.header); err != nil {
		return fmt.Errorf("line %d, %w", layout.line, err)
	}
	rows := newCSVReader(text, layout.separator)
	for {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return t.check()
		}
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return t.cellError(layout.line+bad.StartLine, len(row),
				fmt.Errorf("%w; put the cell in quotes and double the quotes inside it", bad.Err))
		}
		if err != nil {
			return err
		}
		line, _ := rows.FieldPos(0)
		if err := t.addRow(layout.line+line, row); err != nil {
			return err
		}
	}
}

// eachRow calls do for the rows of a file that has no header and no quoting, and a known number of columns.
func eachRow(text io.Reader, separator string, columns int, do func(line int, row []string) error) error {
	var row []string
	return eachLine(text, func(number int, line string) error {
		row = row[:0]
		for cell := range strings.SplitSeq(line, separator) {
			row = append(row, cell)
		}
		if len(row) != columns {
			return fmt.Errorf("line %d, column %d: %d columns separated by %q are expected, and the line has %d",
				number, min(len(row), columns)+1, columns, separator, len(row))
		}
		return do(number, row)
	})
}
