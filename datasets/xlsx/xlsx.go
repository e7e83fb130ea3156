// Package xlsx lets datasets.File read Excel workbooks. Import it for its effect:
//
//	import _ "github.com/recnb/recnb/datasets/xlsx"
//
// It is apart from package datasets because its library adds to the time that every importing program takes to link.
package xlsx

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/xuri/excelize/v2"

	"github.com/recnb/recnb/datasets/internal/tabular"
)

func init() { tabular.Register(tabular.Workbook, decode) }

// The library holds a workbook's parts in memory or in temporary files.
const maxUnpackedBytes = 2 << 30

func decode(data *io.SectionReader, sink tabular.Sink) error {
	if err := checkSize(data); err != nil {
		return err
	}
	book, err := excelize.OpenReader(data, excelize.Options{UnzipSizeLimit: maxUnpackedBytes})
	if err != nil {
		return fmt.Errorf("the workbook cannot be opened: %w", err)
	}
	defer func() { _ = book.Close() }()
	dates, err := markDates(book)
	if err != nil {
		return err
	}
	found, err := findTable(book, sink.IsHeader)
	if err != nil {
		return err
	}
	width := 0
	return eachRow(book, found.sheet, math.MaxInt, func(line int, cells []string) error {
		switch {
		case line < found.line:
			sink.Title(line)
			return nil
		case line == found.line:
			width = len(cells)
			return sink.Header(line, cells)
		}
		for at, cell := range cells {
			cells[at] = dates.spell(cell)
		}
		// A sheet does not store the empty cells at the end of a row.
		return sink.Row(line, append(cells, make([]string, max(width-len(cells), 0))...))
	})
}

func checkSize(data *io.SectionReader) error {
	archive, err := zip.NewReader(data, data.Size())
	if err != nil {
		return fmt.Errorf("the workbook is damaged or cut off: %w", err)
	}
	var unpacked int64
	for _, part := range archive.File {
		unpacked += int64(min(part.UncompressedSize64, maxUnpackedBytes))
	}
	return tabular.CheckUnpacked(data.Size(), unpacked)
}

// headerPlace is where a table starts.
type headerPlace struct {
	sheet string
	line  int
}

// findTable returns the one sheet that has a header, or else the workbook's first row.
func findTable(book *excelize.File, isHeader func([]string) bool) (headerPlace, error) {
	var first headerPlace
	var found []headerPlace
	for _, sheet := range book.GetSheetList() {
		err := eachRow(book, sheet, tabular.HeaderLines, func(line int, cells []string) error {
			if first.line == 0 {
				first = headerPlace{sheet, line}
			}
			if isHeader(cells) && !slices.ContainsFunc(found, func(p headerPlace) bool { return p.sheet == sheet }) {
				found = append(found, headerPlace{sheet, line})
			}
			return nil
		})
		if err != nil {
			return first, err
		}
	}
	switch {
	case len(found) > 1:
		return first, fmt.Errorf("the sheets %q and %q both hold such a table; save the one to read as a file of its own",
			found[0].sheet, found[1].sheet)
	case len(found) == 1:
		return found[0], nil
	case first.line == 0:
		return first, errors.New("the workbook is empty")
	}
	return first, nil
}

// eachRow calls do for the rows up to lastLine that are not empty.
func eachRow(book *excelize.File, sheet string, lastLine int, do func(line int, cells []string) error) error {
	rows, err := book.Rows(sheet)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for line := 1; line <= lastLine && rows.Next(); line++ {
		cells, err := rows.Columns()
		if err != nil {
			return fmt.Errorf("line %d: %w", line, err)
		}
		if len(cells) == 0 {
			continue
		}
		if err := do(line, cells); err != nil {
			return err
		}
	}
	return rows.Error()
}
