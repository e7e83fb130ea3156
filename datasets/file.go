package datasets

import (
	"archive/zip"
	"bufio"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/recnb/recnb/internal/store"
)

// File is a log in a text file, plain, gzipped or zipped: either a table whose header names a
// user and an item column, or lines of "user item item ...". docs/data.md gives the details.
func File(path string) Source { return Source{origin: file{path: path}} }

type file struct {
	path         string
	alternatives []string // data set names that the path may have been meant as
}

func (f file) name() string { return filepath.Base(f.path) }

func (f file) locate() (located, error) {
	sum, err := hashFile(f.path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && f.alternatives != nil:
		return located{}, fmt.Errorf("%w: %q is neither a file nor one of the data sets %s",
			ErrMissing, f.path, strings.Join(f.alternatives, ", "))
	case errors.Is(err, fs.ErrNotExist):
		where, _ := filepath.Abs(f.path)
		return located{}, fmt.Errorf("%w: put the file %s at %s, or correct the path", ErrMissing, f.name(), where)
	case err != nil:
		return located{}, err
	}
	return located{
		inputs: []store.Part{{Name: "content of the file", Value: sum}},
		code:   readFile,
		read:   func() (*Log, error) { return readFile(f.path) },
	}, nil
}

// hashFile returns the SHA-256 of a file's content.
func hashFile(path string) (string, error) {
	// A pipe could be read only once, and opening it may wait forever.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a plain file; give the file that holds the events", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = f.Close() }()
	sum := sha256.New()
	_, err = io.Copy(sum, f)
	return fmt.Sprintf("%x", sum.Sum(nil)), err
}

func readFile(path string) (*Log, error) {
	var t table
	if err := t.readFile(path); err != nil {
		return nil, err
	}
	l, err := t.finish()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return l, nil
}

// readFile adds the events of a file in either of File's formats.
func (t *table) readFile(path string) error {
	return withText(path, func(text *bufio.Reader) error {
		head, err := text.Peek(headBytes)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		layout, err := findLayout(string(head))
		if err != nil {
			return err
		}
		if layout.header == nil {
			return t.readHistories(text)
		}
		return t.readDelimited(text, layout)
	})
}

// withText passes a file's text to read, unpacked and without a byte-order mark. Errors get the file's name.
func withText(path string, read func(text *bufio.Reader) error) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	content, err := unpack(f)
	if err == nil {
		err = read(bufio.NewReaderSize(transform.NewReader(content, unicode.BOMOverride(transform.Nop)), headBytes))
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("%s: the file is cut off: %w", path, err)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// unpack goes by the content, not the name, because only the content is in the store's key.
func unpack(f *os.File) (io.Reader, error) {
	raw := bufio.NewReader(f)
	switch magic, _ := raw.Peek(4); {
	case strings.HasPrefix(string(magic), "\x1f\x8b"):
		return gzip.NewReader(raw)
	case string(magic) == "PK\x03\x04":
		return onlyMember(f)
	}
	return raw, nil
}

// onlyMember opens the one file of a zip archive.
func onlyMember(f *os.File) (io.Reader, error) {
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(f, info.Size())
	if err != nil {
		return nil, fmt.Errorf("%w; save the table as CSV UTF-8", err)
	}
	members := slices.DeleteFunc(archive.File, func(member *zip.File) bool {
		return member.FileInfo().IsDir() || strings.HasPrefix(member.Name, "__MACOSX/") // Finder adds these
	})
	if len(members) != 1 {
		return nil, fmt.Errorf("it is a spreadsheet or an archive of %d files; save or unpack the table as CSV UTF-8", len(members))
	}
	return members[0].Open()
}

const maxLineBytes = 16 << 20

// eachLine calls do for every line that is not blank. Lines count from 1.
func eachLine(text io.Reader, do func(number int, line string) error) error {
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, maxLineBytes)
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
