// Package tabular is the contract between package datasets and the decoders of file formats. The decoders of
// Parquet and xlsx register themselves here, so that only a program that imports one has to link its library.
package tabular

import (
	"fmt"
	"io"
	"iter"
)

// ListSeparator stands between the values of a cell that holds a list. It is ASCII's unit separator.
const ListSeparator = "\x1f"

// Limits on every table.
const (
	MaxColumns  = 4096
	HeaderLines = 50 // the header is among so many first lines

	unpackedSlack = 32 << 20
	unpackedRatio = 200
)

// ErrTooWide is the error for a table of more than MaxColumns.
var ErrTooWide = fmt.Errorf("there are more than %d columns", MaxColumns)

// CheckUnpacked refuses data that grows far more than any real log does when it is unpacked.
func CheckUnpacked(packed, unpacked int64) error {
	if unpacked > unpackedSlack+unpackedRatio*packed {
		return fmt.Errorf("it unpacks to more than %d MiB plus %d times its size; if it is a real log, save it as plain CSV",
			unpackedSlack>>20, unpackedRatio)
	}
	return nil
}

// Sink takes a table as text. Lines count from 1, and cells may be overwritten by either side after a call.
type Sink struct {
	IsHeader func(cells []string) bool
	// Title is told of each line above the header that is not empty.
	Title func(line int)
	// Header is called once. Where no row passes IsHeader it gets the likeliest one, and says what is wrong with it.
	// The line is 0 where the names have none.
	Header func(line int, names []string) error
	Row    func(line int, cells []string) error
	// Preview may be shown the columns of rows that Row is about to get. It changes no result, and may be nil.
	Preview func(column func(at int) iter.Seq[string])
}

// Decoder passes the table in a file's bytes to a sink.
type Decoder func(data *io.SectionReader, sink Sink) error

// Kind is a binary format, named as its package below datasets is.
type Kind string

// The binary formats.
const (
	Parquet  Kind = "parquet"
	Workbook Kind = "xlsx"
)

var decoders = map[Kind]Decoder{}

// Register makes a format readable. Call it from an init function.
func Register(kind Kind, decode Decoder) { decoders[kind] = decode }

// Lookup returns the format's decoder, or nil if the program does not import it.
func Lookup(kind Kind) Decoder { return decoders[kind] }
