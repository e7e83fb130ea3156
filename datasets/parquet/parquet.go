// Package parquet lets datasets.File read Parquet files. Import it for its effect:
//
//	import _ "github.com/recnb/recnb/datasets/parquet"
//
// It is apart from package datasets because its library adds to the time that every importing program takes to link.
package parquet

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/recnb/recnb/datasets/internal/tabular"
)

func init() { tabular.Register(tabular.Parquet, decode) }

func decode(data *io.SectionReader, sink tabular.Sink) error {
	file, err := parquet.OpenFile(data, data.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return fmt.Errorf("the Parquet file is damaged or cut off: %w", err)
	}
	if err := checkSize(file); err != nil {
		return err
	}
	var names []string
	var spellers []speller
	for _, path := range file.Schema().Columns() {
		leaf, _ := file.Schema().Lookup(path...)
		names, spellers = append(names, columnName(path)), append(spellers, spellerOf(leaf.Node.Type()))
	}
	if err := sink.Header(0, names); err != nil {
		return err
	}
	reader := parquet.NewReader(file)
	defer func() { _ = reader.Close() }()
	rows, cells := make([]parquet.Row, 256), make([]string, len(names))
	for line := 0; ; {
		count, readErr := reader.ReadRows(rows)
		for _, row := range rows[:count] {
			line++
			spellRow(cells, row, spellers)
			if err := sink.Row(line, cells); err != nil {
				return err
			}
		}
		if errors.Is(readErr, io.EOF) && int64(line) == file.NumRows() {
			return nil
		}
		if readErr != nil {
			return fmt.Errorf("the Parquet file is damaged after row %d of %d: %w", line, file.NumRows(), readErr)
		}
	}
}

// checkSize counts a value as a byte at least, because a run of equal values takes no room even when unpacked.
func checkSize(file *parquet.File) error {
	var unpacked int64
	for _, group := range file.Metadata().RowGroups {
		for _, chunk := range group.Columns {
			unpacked += max(chunk.MetaData.TotalUncompressedSize, chunk.MetaData.NumValues)
		}
	}
	return tabular.CheckUnpacked(file.Size(), unpacked)
}

// columnName leaves out the levels that Parquet wraps around the elements of a list.
func columnName(path []string) string {
	path = slices.Clone(path)
	for at := len(path) - 2; at > 0; at-- {
		if path[at] == "list" && at+1 < len(path) {
			path = slices.Delete(path, at, at+2)
		}
	}
	return strings.Join(path, ".")
}

func spellRow(cells []string, row parquet.Row, spellers []speller) {
	clear(cells)
	for _, value := range row {
		if value.IsNull() {
			continue
		}
		at := value.Column()
		if cells[at] != "" {
			cells[at] += tabular.ListSeparator
		}
		cells[at] += spellers[at](value)
	}
}
