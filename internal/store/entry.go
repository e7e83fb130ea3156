package store

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const (
	manifestFile = "entry.json"
	filesFolder  = "files"
)

// Entry is a stored result.
type Entry struct {
	Key     string // Step.Key, except that each result of a volatile step has a key of its own
	Step    Step
	Cached  bool // whether it was in the store before the call that returned it
	Created time.Time
	Bytes   int64

	dir string
}

// manifest is the content of an entry's manifestFile.
type manifest struct {
	Step    Step
	Created time.Time
	Files   map[string]int64 // sizes by name
}

// ShortKey is enough of the key to name the entry to ByKey and Prune.
func (e Entry) ShortKey() string { return e.Key[:min(len(e.Key), 12)] }

// Path is where the file that Work.Write wrote under this name lies.
func (e Entry) Path(file string) string { return filepath.Join(e.dir, filesFolder, file) }

// Read passes one of the entry's files to read.
func (e Entry) Read(file string, read func(io.Reader) error) error {
	f, err := os.Open(e.Path(file))
	if err == nil {
		err = errors.Join(read(bufio.NewReader(f)), f.Close())
	}
	if err != nil {
		return fmt.Errorf("reading the stored %s (\"recnb store prune %s\" removes it): %w", e.Step.Name, e.ShortKey(), err)
	}
	return nil
}

// load reads the entry under key. One that was damaged from outside counts as absent.
func (s *Store) load(key string) (Entry, bool, error) {
	dir := s.resultDir(key)
	text, err := os.ReadFile(filepath.Join(dir, manifestFile))
	if err != nil {
		return Entry{}, false, unlessMissing(err)
	}
	var m manifest
	if json.Unmarshal(text, &m) != nil {
		return Entry{}, false, nil //nolint:nilerr // damaged, so absent
	}
	entry := Entry{Key: key, Step: m.Step, Cached: true, Created: m.Created, Bytes: int64(len(text)), dir: dir}
	for name, size := range m.Files {
		info, err := os.Stat(entry.Path(name))
		if err != nil || info.Size() != size {
			return Entry{}, false, unlessMissing(err)
		}
		entry.Bytes += size
	}
	return entry, true, nil
}

// use is load for a caller that will read the files: Prune spares them while this process lives.
func (s *Store) use(key string) (Entry, bool, error) {
	if err := s.hold(key); err != nil {
		return Entry{}, false, unlessMissing(err)
	}
	entry, found, err := s.load(key)
	if !found {
		s.release(key)
		return entry, false, err
	}
	return entry, true, noteUse(key)
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
