package datasets

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recnb/recnb/datasets/internal/tabular"
	"github.com/recnb/recnb/internal/display"
	"github.com/recnb/recnb/internal/store"
)

// File is a log in a file, plain, gzipped or zipped: a table with a user and an item column, lines of
// "user item item ...", or one of the published formats that docs/data.md lists. A table is delimited text or JSON Lines;
// Parquet and xlsx need an import of the package of that name below this one.
func File(path string, options ...Option) Source {
	return Source{origin: newFile(path, options)}
}

type file struct {
	path         string
	alternatives []string // data set names that the path may have been meant as
	fileOptions
}

func newFile(path string, options []Option) file {
	f := file{path: path}
	for _, option := range options {
		option.apply(&f.fileOptions)
	}
	return f
}

func (f file) name() string { return filepath.Base(f.path) }

func (f file) locate() (located, error) {
	if f.split.Valid != "" && f.split.Test == "" {
		return located{}, errors.New("SplitFiles has a validation file and no test file")
	}
	var k fileKey
	in, err := k.add("the file", f.path)
	if errors.Is(err, ErrMissing) && f.alternatives != nil {
		err = fmt.Errorf("%w: %q is neither a file nor one of the data sets %s", ErrMissing, f.path, strings.Join(f.alternatives, ", "))
	}
	if err == nil {
		err = errors.Join(k.addOptions(f.fileOptions), k.addByName(in))
	}
	return located{inputs: k.parts, code: readerCode{readFiles, k.decoders}, read: func() (*Log, error) {
		l, err := readFiles(f.path, f.fileOptions)
		if err == nil {
			display.Notice(f.name() + ": " + strings.Join(slices.Concat([]string{l.Reading}, l.Notes, asideCounts(l), overlapNote(l)), "; ") + ".")
		}
		return l, err
	}}, err
}

// readerCode is what to fingerprint. A decoder counts only where a file needs it, so that programs agree whatever they import.
type readerCode struct {
	read     func(string, fileOptions) (*Log, error)
	decoders []tabular.Decoder
}

// fileKey gathers everything about files that can change their log.
type fileKey struct {
	parts    []store.Part
	decoders []tabular.Decoder
}

func (k *fileKey) add(what, path string) (input, error) {
	sum, err := hashContent(path)
	if errors.Is(err, fs.ErrNotExist) {
		where, _ := filepath.Abs(path)
		err = fmt.Errorf("%w: put the file %s at %s, or correct the path", ErrMissing, filepath.Base(path), where)
	}
	if err != nil {
		return input{}, err
	}
	k.parts = append(k.parts, store.Part{Name: "content of " + what, Value: sum})
	in, err := findInput(path)
	if err != nil {
		return in, err
	}
	for _, f := range formats() {
		if f.byName && f.fitsName(in.name()) {
			k.parts = append(k.parts, store.Part{Name: what + " is named as in", Value: f.name})
		}
	}
	kind, err := in.kind()
	if err != nil || kind == "" {
		return in, err
	}
	decode, err := decoderOf(kind)
	if err != nil {
		return in, fmt.Errorf("%v: %w", in, err)
	}
	k.decoders = append(k.decoders, decode)
	return in, nil
}

func (k *fileKey) addOptions(o fileOptions) error {
	if named := o.columns.namedRoles(); named != nil || o.dates != 0 {
		k.parts = append(k.parts, store.Part{Name: "columns and date order", Value: fmt.Sprintf("%q %d", o.columns, o.dates)})
	}
	for _, other := range []struct{ what, path string }{
		{"the validation file", o.split.Valid}, {"the test file", o.split.Test}, {"the candidates", o.candidates},
	} {
		if other.path == "" {
			continue
		}
		if _, err := k.add(other.what, other.path); err != nil {
			return err
		}
	}
	for i, s := range o.sides {
		if _, err := k.add(fmt.Sprintf("side table %d (%v, %q, %q)", i+1, s.owner, s.ID, s.ListSeparator), s.Path); err != nil {
			return err
		}
	}
	return nil
}

// addByName adds the side tables that the file would bring along if it had the format that its name suggests.
func (k *fileKey) addByName(in input) error {
	for _, f := range formats() {
		found, err := f.companions(in)
		if err != nil {
			return err
		}
		for _, c := range found {
			if c.in.path == in.path {
				continue
			}
			if _, err := k.add(fmt.Sprintf("the %v table of %s", c.owner, f.name), c.in.path); err != nil {
				return err
			}
		}
		earlier, isThere, err := f.earlierBeside(in)
		if isThere && err == nil {
			_, err = k.add("the behaviour log of "+f.name, earlier.path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// readFile reads one file and nothing beside it.
func readFile(path string) (*Log, error) {
	t, in, err := readSplit(path, fileOptions{})
	if err != nil {
		return nil, err
	}
	return t.finishFrom(in)
}

// finishFrom is finish with the file's name in an error.
func (t *table) finishFrom(in input) (*Log, error) {
	l, err := t.finish()
	if err != nil {
		return nil, fmt.Errorf("%v: %w", in, err)
	}
	return l, nil
}

// readFiles reads a log with its held-out files, side tables and candidates.
func readFiles(path string, o fileOptions) (*Log, error) {
	t, in, err := readSplit(path, o)
	if err != nil {
		return nil, err
	}
	l, err := t.finishFrom(in)
	if err != nil {
		return nil, err
	}
	if o.split.Test != "" && o.split.Valid == "" {
		validateOnNewest(l)
	}
	sides, err := sideTables(in, t.format, o.sides)
	if err != nil {
		return nil, err
	}
	for _, s := range sides {
		logsName := ""
		if t.header != nil {
			logsName = t.header[t.columns[s.owner]]
		}
		if err := s.join(l, s.in, logsName); err != nil {
			return nil, err
		}
	}
	earlier, found, err := t.format.earlierBeside(in)
	if found && err == nil {
		err = joinEarlier(l, earlier)
	}
	if err != nil {
		return nil, err
	}
	if o.candidates != "" {
		return l, addCandidates(l, o.candidates)
	}
	return l, nil
}

// readSplit gathers the rows of a file and of any held-out files.
func readSplit(path string, o fileOptions) (*table, input, error) {
	t := &table{file: EventsFile, chosen: o.columns}
	t.times.dayFirst, t.times.monthFirst = o.dates == DayFirst, o.dates == MonthFirst
	in, err := findInput(path)
	if err == nil {
		err = t.read(in)
	}
	for part, path := range [...]string{Valid: o.split.Valid, Test: o.split.Test} {
		if err == nil && path != "" {
			err = t.addHeldOut(path, Part(part))
		}
	}
	return t, in, err
}
