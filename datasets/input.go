package datasets

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/recnb/recnb/datasets/internal/tabular"
)

// Formats are told by their first bytes, not by a name, because only the content is in the store's key.
const (
	gzipMagic    = "\x1f\x8b"
	zipMagic     = "PK\x03\x04" // a workbook is a zip archive too
	parquetMagic = "PAR1"
	pickleMagic  = "\x80\x04"
	xlsMagic     = "\xd0\xcf\x11\xe0"
)

// maxBufferedBytes limits a binary file inside an archive, which is unpacked into memory to be read out of order.
const maxBufferedBytes = 1 << 30

// input is where a table lies: in a file, or in a member of a zip archive.
type input struct {
	path, member string
	members      []string // all of the archive's
}

// findInput looks into a zip archive for its only file, or for the only one named as a published table is.
func findInput(file string) (input, error) {
	in := input{path: file}
	var zipped bool
	if err := in.withBytes(func(c content) error { zipped = c.file != nil && c.magic() == zipMagic; return nil }); err != nil || !zipped {
		return in, err
	}
	archive, err := zip.OpenReader(file)
	if err != nil {
		return in, fmt.Errorf("%s: the archive or spreadsheet is damaged or cut off: %w", file, err)
	}
	defer func() { _ = archive.Close() }()
	for _, member := range archive.File {
		if member.Name == "[Content_Types].xml" {
			return input{path: file}, nil
		}
		// Finder adds files of its own.
		if !member.FileInfo().IsDir() && !strings.HasPrefix(member.Name, "__MACOSX/") && path.Base(member.Name) != ".DS_Store" {
			in.members = append(in.members, member.Name)
		}
	}
	tables := in.members
	if len(tables) > 1 {
		tables = slices.DeleteFunc(slices.Clone(tables), func(member string) bool {
			return !slices.ContainsFunc(formats(), func(f format) bool { return f.fitsName(path.Base(member)) })
		})
	}
	if len(tables) != 1 {
		return in, fmt.Errorf("%s: the archive has %d files (%.200s); unpack the table, or save a spreadsheet as xlsx or CSV UTF-8",
			file, len(in.members), strings.Join(in.members, ", "))
	}
	in.member = tables[0]
	return in, nil
}

func (in input) String() string {
	if len(in.members) > 1 {
		return in.path + ": " + in.member
	}
	return in.path
}

// name is the table's own file name, as it would be when unpacked.
func (in input) name() string {
	return strings.TrimSuffix(filepath.Base(cmp.Or(in.member, in.path)), ".gz")
}

// beside finds a file of the given name in the same archive or folder, where it may be packed.
func (in input) beside(name string) (other input, found bool, err error) {
	if member := path.Join(path.Dir(in.member), name); slices.Contains(in.members, member) {
		return input{in.path, member, in.members}, true, nil
	}
	return findPacked(filepath.Dir(in.path), name)
}

// findPacked finds a file in a folder, plain or packed.
func findPacked(dir, name string) (in input, found bool, err error) {
	for _, packing := range []string{"", ".gz", ".zip"} {
		file := filepath.Join(dir, name+packing)
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
			in, err = findInput(file)
			return in, true, err
		}
	}
	return input{}, false, nil
}

// content is an input's bytes, unpacked.
type content struct {
	*bufio.Reader
	file *io.SectionReader // the same bytes, if they were not packed
}

func (c content) magic() string {
	magic, _ := c.Peek(4)
	return string(magic)
}

// kind is empty for text.
func (c content) kind() tabular.Kind {
	return map[string]tabular.Kind{parquetMagic: tabular.Parquet, zipMagic: tabular.Workbook}[c.magic()]
}

// text is the content as UTF-8 without a byte-order mark. Cells are checked for validity where they are used.
func (c content) text() *bufio.Reader {
	return bufio.NewReaderSize(transform.NewReader(c, unicode.BOMOverride(transform.Nop)), headBytes)
}

// seekable is the content for a decoder that reads out of order.
func (c content) seekable() (*io.SectionReader, error) {
	if c.file != nil {
		return c.file, nil
	}
	data, err := io.ReadAll(io.LimitReader(c, maxBufferedBytes+1))
	if len(data) > maxBufferedBytes {
		return nil, fmt.Errorf("it unpacks to more than %d MiB; unpack it first", maxBufferedBytes>>20)
	}
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), err
}

func (in input) kind() (kind tabular.Kind, err error) {
	err = in.withBytes(func(c content) error { kind = c.kind(); return nil })
	return kind, err
}

// withBytes passes the input's content to read. Errors get the file's name.
func (in input) withBytes(read func(content) error) error {
	f, err := os.Open(in.path)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	c, err := unpack(f, in.member)
	if err == nil {
		err = read(c)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("%v: the file is cut off: %w", in, err)
	}
	if err != nil {
		return fmt.Errorf("%v: %w", in, err)
	}
	return nil
}

// withText passes a file's text to read.
func withText(path string, read func(text *bufio.Reader) error) error {
	return input{path: path}.withBytes(func(c content) error { return read(c.text()) })
}

func unpack(f *os.File, member string) (content, error) {
	info, err := f.Stat()
	if err != nil {
		return content{}, err
	}
	meter := &unpackMeter{file: f}
	c := content{bufio.NewReaderSize(io.NewSectionReader(meter, 0, info.Size()), headBytes), io.NewSectionReader(f, 0, info.Size())}
	if member != "" {
		archive, err := zip.NewReader(meter, info.Size())
		if err != nil {
			return c, err
		}
		at := slices.IndexFunc(archive.File, func(f *zip.File) bool { return f.Name == member })
		if at < 0 {
			return c, os.ErrNotExist
		}
		unzipped, err := archive.File[at].Open()
		if err != nil {
			return c, err
		}
		c = meter.limit(unzipped)
	}
	if strings.HasPrefix(c.magic(), gzipMagic) {
		gunzipped, err := gzip.NewReader(c)
		return meter.limit(gunzipped), err
	}
	return c, nil
}

// unpackMeter counts the bytes read from a packed file, so that unpacking can stop as soon as it outgrows them.
type unpackMeter struct {
	file   io.ReaderAt
	packed int64
}

func (m *unpackMeter) ReadAt(p []byte, offset int64) (int, error) {
	n, err := m.file.ReadAt(p, offset)
	m.packed += int64(n)
	return n, err
}

func (m *unpackMeter) limit(unpacking io.Reader) content {
	var unpacked int64
	return content{Reader: bufio.NewReaderSize(readerFunc(func(p []byte) (int, error) {
		if err := tabular.CheckUnpacked(m.packed, unpacked); err != nil {
			return 0, err
		}
		n, err := unpacking.Read(p)
		unpacked += int64(n)
		return n, err
	}), headBytes)}
}

type readerFunc func(p []byte) (int, error)

func (read readerFunc) Read(p []byte) (int, error) { return read(p) }
