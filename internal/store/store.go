// Package store keeps results on disk, each under a key made from everything that can change it.
//
// A result is a folder that appears by one rename, so it is either whole or absent.
// docs/store.md gives the rerun rules and the layout.
package store

import (
	"crypto/rand"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/recnb/recnb/internal/config"
	"github.com/recnb/recnb/internal/display"
)

// Format is the version of the layout on disk.
const Format = 1

// The names are recnb's own, because the store may share its folder with other files.
const (
	formatFile    = "recnb-format"
	resultsFolder = "recnb-results"
	workFolder    = "recnb-work"
	jobsFolder    = "recnb-jobs"
	smokeFolder   = "recnb-smoke"
)

// Results hold copies of a user's data, so only their owner can read them.
const (
	folderMode = 0o700
	fileMode   = 0o600
)

// Store is a folder of results. Any number of goroutines and processes may use it at once.
type Store struct {
	dir      string
	notice   func(string)
	findOnly bool
}

// Default opens the store that the environment names. Smoke effort has a store of its own inside it.
func Default() (*Store, error) {
	dir, err := config.StoreDir()
	if err != nil {
		return nil, err
	}
	smoke, err := config.Smoke()
	if err != nil {
		return nil, err
	}
	if smoke {
		dir = filepath.Join(dir, smokeFolder)
	}
	return Open(dir)
}

// Open opens the store in dir, creating it if need be. It refuses a store of another format.
func Open(dir string) (*Store, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = checkFormat(dir)
	}
	for _, folder := range []string{resultsFolder, workFolder} {
		if err == nil {
			err = os.MkdirAll(filepath.Join(dir, folder), folderMode)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the store in %s: %w", dir, err)
	}
	return &Store{dir: dir, notice: display.Notice}, nil
}

func checkFormat(dir string) error {
	path := filepath.Join(dir, formatFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err := os.MkdirAll(dir, folderMode); err != nil {
			return err
		}
		return renameio.WriteFile(path, fmt.Appendln(nil, Format), fileMode, renameio.WithTempDir(dir))
	}
	if err != nil {
		return err
	}
	switch format, err := strconv.Atoi(strings.TrimSpace(string(text))); {
	case err != nil || format < 1:
		return fmt.Errorf("its file %s holds no format number; set RECNB_STORE to another folder", formatFile)
	case format > Format:
		return fmt.Errorf("it has format %d and this recnb reads format %d; update recnb, or set RECNB_STORE to another folder", format, Format)
	}
	return nil
}

// Dir is the store's folder.
func (s *Store) Dir() string { return s.dir }

// JobsDir is the folder for jobs that fill the store from other machines.
func (s *Store) JobsDir() string { return filepath.Join(s.dir, jobsFolder) }

// ErrAbsent is what a store from FindOnly returns in place of computing.
var ErrAbsent = errors.New("not in the store")

// FindOnly returns the same store, except that Get and Value compute nothing.
func (s *Store) FindOnly() *Store { return &Store{dir: s.dir, notice: s.notice, findOnly: true} }

func (s *Store) resultDir(key string) string { return filepath.Join(s.dir, resultsFolder, key) }
func (s *Store) workDir(key string) string   { return filepath.Join(s.dir, workFolder, key) }

// Find returns the step's result if the store has it. A volatile step is never found.
func (s *Store) Find(step Step) (Entry, bool, error) {
	if step.Volatile != "" {
		return Entry{}, false, nil
	}
	entry, found, err := s.use(step.Key())
	if found {
		entry.Step = step
	}
	return entry, found, err
}

// Get returns the step's result, and computes it first if the store lacks it. Of several
// callers that want one result, one computes while the others say that they wait.
func (s *Store) Get(step Step, compute func(w *Work) error) (Entry, error) {
	if entry, found, err := s.Find(step); found || err != nil {
		return entry, err
	}
	if s.findOnly {
		return Entry{}, ErrAbsent
	}
	key := step.Key()
	if step.Volatile != "" {
		s.notice(fmt.Sprintf("%s is computed afresh every time: %s", step.Name, step.Volatile))
		key = Step{Kind: step.Kind, Parts: slices.Concat(step.Parts, []Part{{"attempt", rand.Text()}})}.Key()
	}

	unlock, err := s.tryLock(key)
	if errors.Is(err, errInUse) {
		s.notice(fmt.Sprintf("Waiting for %s, which is already being computed.", step.Name))
		unlock, err = s.lock(key)
	}
	if err != nil {
		return Entry{}, fmt.Errorf("locking %s in the store: %w", step.Name, err)
	}
	defer unlock()

	if entry, found, err := s.Find(step); found || err != nil {
		return entry, err
	}
	work := &Work{store: s, step: step, key: key}
	return work.run(compute)
}

const valueFile = "value.gob"

// Value is Get for a result that is one value, kept with encoding/gob. The value always comes
// back from its file, so the first call returns just what later calls will.
func Value[T any](s *Store, step Step, compute func(w *Work) (T, error)) (T, Entry, error) {
	var value T
	entry, err := s.Get(step, func(w *Work) error {
		computed, err := compute(w)
		if err != nil {
			return err
		}
		return w.Write(valueFile, func(out io.Writer) error { return gob.NewEncoder(out).Encode(computed) })
	})
	if err != nil {
		return value, Entry{}, err
	}
	err = entry.Read(valueFile, func(in io.Reader) error { return gob.NewDecoder(in).Decode(&value) })
	return value, entry, err
}
