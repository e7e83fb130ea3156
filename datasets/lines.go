package datasets

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/recnb/recnb/datasets/internal/tabular"
)

const maxLineBytes = 16 << 20

// eachLine calls do for every line that is not blank. Lines count from 1.
func eachLine(text io.Reader, do func(number int, line string) error) error {
	lines := bufio.NewScanner(text)
	lines.Buffer(make([]byte, headBytes), maxLineBytes)
	number := 1
	for ; lines.Scan(); number++ {
		if line := lines.Text(); strings.TrimSpace(line) != "" {
			if err := do(number, line); err != nil {
				return errors.Join(lines.Err(), err) // a failed read leaves half a line
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than %d MiB", number, maxLineBytes>>20)
	}
	return lines.Err()
}

// eachRow calls do for the rows of a file that has no quoting.
func eachRow(text io.Reader, separator string, do rowFunc) error {
	var row []string
	return eachLine(text, func(number int, line string) error {
		row = row[:0]
		for cell := range strings.SplitSeq(line, separator) {
			if row = append(row, cell); len(row) > tabular.MaxColumns {
				return fmt.Errorf("line %d: %w", number, tabular.ErrTooWide)
			}
		}
		return do(number, row)
	})
}
