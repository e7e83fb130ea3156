package datasets

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/recnb/recnb/internal/fingerprint"
	"github.com/recnb/recnb/internal/store"
)

// ErrMissing marks the error for real data that is not there and cannot be fetched.
// The error's message says which file it is and where to put it.
var ErrMissing = errors.New("data missing")

// Source describes a log: where it comes from and how it is filtered.
// It is immutable, and declaring one reads nothing.
type Source struct {
	origin  origin
	filters []filter
}

// origin is a place that logs come from.
type origin interface {
	name() string
	// locate finds the data, by download if need be, and parses nothing.
	locate() (located, error)
}

// located is data that is ready to be read.
type located struct {
	inputs []store.Part // its content or settings
	code   any          // the function behind read, to fingerprint
	read   func() (*Log, error)
	about  []fact // for the summary
}

type fact struct{ name, value string }

// listing is a source with the name that Open knows it by.
type listing struct {
	name string
	Source
}

func catalogue() []listing {
	return []listing{
		{"ml-100k", MovieLens100K()}, {"ml-1m", MovieLens1M()}, {"beauty", Beauty()}, {"lastfm", LastFM()},
		{"yoochoose-100k", Yoochoose100K()}, {"retailrocket", CMLRetailRocket()},
		{"cml-tmall", CMLTmall()}, {"cml-ijcai", CMLIJCAI()}, {"deskdrop", Deskdrop()},
		{"taobao", Taobao()}, {"tmall", Tmall()}, {"alipay", Alipay()}, {"alimama", Alimama()},
		{"amazon-electronics", Amazon("Electronics")}, {"shop", Shop()},
	}
}

// Names lists the data sets that Open knows.
func Names() (names []string) {
	for _, listed := range catalogue() {
		names = append(names, listed.name)
	}
	return names
}

// Open returns the data set with one of the Names, in any letter case, or else the File at that path.
// Options are for a file; with a data set they are an error.
func Open(nameOrPath string, options ...Option) Source {
	for _, listed := range catalogue() {
		switch {
		case !strings.EqualFold(listed.name, nameOrPath):
		case len(options) > 0:
			return Source{origin: withFileOptions(nameOrPath)}
		default:
			return listed.Source
		}
	}
	f := newFile(nameOrPath, options)
	f.alternatives = Names()
	return Source{origin: f}
}

// withFileOptions is the name of a data set that was given a file's options.
type withFileOptions string

func (set withFileOptions) name() string { return string(set) }

func (set withFileOptions) locate() (located, error) {
	return located{}, fmt.Errorf("the data set %s takes no options for columns, dates or other files; for a file of that name, write ./%[1]s", string(set))
}

// Name names the data for people, with any filter or changed setting.
func (s Source) Name() string {
	if s.origin == nil {
		return "no data"
	}
	name := s.origin.name()
	for _, f := range s.filters {
		name += ", " + f.String()
	}
	return name
}

// Simulated reports whether the events are made up, by Shop or MatchingFields.
func (s Source) Simulated() bool {
	switch s.origin.(type) {
	case shopOrigin, matchingFields:
		return true
	}
	return false
}

// DefaultSplit is AsSupplied for data that comes with a split, and LeaveOneOut otherwise.
func (s Source) DefaultSplit() Split {
	if set, ok := s.origin.(published); ok && set.hasSplit {
		return AsSupplied{}
	}
	if f, ok := s.origin.(file); ok && f.split.Test != "" {
		return AsSupplied{}
	}
	return LeaveOneOut{}
}

// Parts lists everything that can change the log: the content of its files or its
// settings, the filters, and the code of both. It downloads missing files and parses nothing.
func (s Source) Parts() ([]store.Part, error) {
	_, parts, err := s.locate()
	return parts, err
}

func (s Source) locate() (located, []store.Part, error) {
	if s.origin == nil {
		return located{}, nil, errors.New("empty datasets.Source: make one with Open, File, Shop or a data set's function")
	}
	data, err := s.origin.locate()
	if err != nil {
		return located{}, nil, err
	}
	parts, roots := slices.Clone(data.inputs), []any{data.code, applyFilters, writeStored}
	for i, f := range s.filters {
		parts = append(parts, store.Part{Name: fmt.Sprint("filter ", i+1), Value: f.String()})
		roots = append(roots, f)
	}
	code, err := fingerprint.Of(roots...)
	if err != nil {
		return located{}, nil, err
	}
	if code.Volatile != "" {
		return located{}, nil, fmt.Errorf("the code that reads %s cannot be fingerprinted: %s", s.Name(), code.Volatile)
	}
	return data, append(parts, code.Parts...), nil
}

// Load returns the log. It is read once and then comes from the store. Each call returns a copy of its own.
func (s Source) Load() (*Log, error) {
	l, _, err := s.load()
	return l, err
}

func (s Source) load() (*Log, located, error) {
	data, parts, err := s.locate()
	if err != nil {
		return nil, data, err
	}
	results, err := store.Default()
	if err != nil {
		return nil, data, err
	}
	entry, err := results.Get(store.Step{Kind: "log", Name: s.Name(), Parts: parts}, func(w *store.Work) error {
		l, err := data.read()
		if err != nil {
			return err
		}
		// A log must not be stored under the hash of what its file held a moment ago.
		if now, err := s.origin.locate(); err != nil || !slices.Equal(now.inputs, data.inputs) {
			return errors.Join(fmt.Errorf("%s changed while it was being read; try again", s.Name()), err)
		}
		if l, _, err = applyFilters(l, s.filters); err != nil {
			return err
		}
		return writeStored(w, l)
	})
	if err != nil {
		return nil, data, err
	}
	if !entry.Cached {
		runtime.GC() // so that the copy takes the place of what parsing left behind
	}
	l, err := readStored(entry)
	return l, data, err
}
