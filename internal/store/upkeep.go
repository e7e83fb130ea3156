package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// keys lists the keys that have something in folder. Any other name there is not the store's.
func (s *Store) keys(folder string) ([]string, error) {
	items, err := os.ReadDir(filepath.Join(s.dir, folder))
	var keys []string
	for _, item := range items {
		key, isLock := strings.CutSuffix(item.Name(), lockSuffix)
		if keyPattern.MatchString(key) && (item.IsDir() || isLock) {
			keys = append(keys, key)
		}
	}
	return slices.Compact(keys), err
}

// List returns every stored result, newest first.
func (s *Store) List() ([]Entry, error) {
	entries, _, err := s.scan()
	return entries, err
}

// scan returns the whole results, newest first, and the keys of the damaged ones.
func (s *Store) scan() (entries []Entry, damaged []string, err error) {
	keys, err := s.keys(resultsFolder)
	if err != nil {
		return nil, nil, err
	}
	for _, key := range keys {
		switch entry, found, err := s.load(key); {
		case err != nil:
			return nil, nil, err
		case found:
			entries = append(entries, entry)
		default:
			damaged = append(damaged, key)
		}
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return b.Created.Compare(a.Created) })
	return entries, damaged, nil
}

// ByKey returns the one result whose key starts with prefix.
func (s *Store) ByKey(prefix string) (Entry, error) {
	keys, err := s.keys(resultsFolder)
	if err != nil {
		return Entry{}, err
	}
	keys = slices.DeleteFunc(keys, func(key string) bool {
		return prefix == "" || !strings.HasPrefix(key, strings.ToLower(prefix))
	})
	if len(keys) > 1 {
		return Entry{}, fmt.Errorf("%d stored results have a key that starts with %q; give more of it", len(keys), prefix)
	}
	if len(keys) == 1 {
		if entry, found, err := s.use(keys[0]); found || err != nil {
			return entry, err
		}
	}
	return Entry{}, fmt.Errorf("no stored result has a key that starts with %q", prefix)
}

// Size returns the bytes that results take, and the bytes of unfinished work, running or abandoned.
func (s *Store) Size() (results, unfinished int64, err error) {
	entries, damaged, err := s.scan()
	if err != nil {
		return 0, 0, err
	}
	for _, entry := range entries {
		results += entry.Bytes
	}
	for _, key := range damaged {
		unfinished += folderBytes(s.resultDir(key))
	}
	working, err := s.keys(workFolder)
	for _, key := range working {
		unfinished += folderBytes(s.workDir(key))
	}
	return results, unfinished, err
}

// folderBytes adds up the files under dir, passing over those that vanish meanwhile.
func folderBytes(dir string) (total int64) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			total += info.Size()
		}
		return nil
	})
	return total
}

// Selection says what Prune removes. A result goes if it meets every condition that is set;
// with no condition and without All, none does.
type Selection struct {
	OlderThan time.Duration
	Kind      string
	Keys      []string // the starts of keys
	All       bool

	// Abandoned selects what dead processes left behind, checkpoints included, and damaged results.
	Abandoned bool
}

// Pruned is what Prune did.
type Pruned struct {
	Removed        []Entry
	InUse          []Entry // selected, but kept for a running process
	Abandoned      int
	AbandonedBytes int64
}

// Prune removes what is selected, except what another process is computing or has read.
// A key that names no result, or several, is an error, and then nothing is removed.
func (s *Store) Prune(selection Selection) (Pruned, error) {
	var pruned Pruned
	entries, damaged, err := s.scan()
	if err == nil {
		entries, err = s.selected(entries, selection)
	}
	if err != nil {
		return pruned, err
	}
	for _, entry := range entries {
		switch err := s.removeResult(entry.Key); {
		case errors.Is(err, errInUse):
			pruned.InUse = append(pruned.InUse, entry)
		case err != nil:
			return pruned, err
		default:
			pruned.Removed = append(pruned.Removed, entry)
		}
	}
	if !selection.Abandoned {
		return pruned, nil
	}
	working, err := s.keys(workFolder)
	if err != nil {
		return pruned, err
	}
	for _, key := range slices.Concat(working, damaged) {
		freed, err := s.removeAbandoned(key)
		if err != nil && !errors.Is(err, errInUse) {
			return pruned, err
		}
		if freed > 0 {
			pruned.Abandoned++
			pruned.AbandonedBytes += freed
		}
	}
	return pruned, nil
}

func (s *Store) selected(entries []Entry, selection Selection) ([]Entry, error) {
	if !selection.All && selection.OlderThan <= 0 && selection.Kind == "" && len(selection.Keys) == 0 {
		return nil, nil
	}
	named := map[string]bool{}
	for _, prefix := range selection.Keys {
		entry, err := s.ByKey(prefix)
		if err != nil {
			return nil, err
		}
		named[entry.Key] = true
	}
	return slices.DeleteFunc(entries, func(e Entry) bool {
		return len(named) > 0 && !named[e.Key] ||
			selection.Kind != "" && !strings.EqualFold(selection.Kind, e.Step.Kind) ||
			selection.OlderThan > 0 && time.Since(e.Created) < selection.OlderThan
	}), nil
}

func (s *Store) removeResult(key string) error {
	unlock, err := s.tryLock(key)
	if err != nil {
		return err
	}
	defer unlock()
	admit, err := s.excludeReaders(key)
	if err != nil {
		return err
	}
	defer admit()
	// Without its manifest the result is absent, even if this process dies before the rest is gone.
	if err := unlessMissing(os.Remove(s.manifestPath(key))); err != nil {
		return err
	}
	return os.RemoveAll(s.resultDir(key))
}

func (s *Store) removeAbandoned(key string) (freed int64, err error) {
	unlock, err := s.tryLock(key)
	if err != nil {
		return 0, err
	}
	defer unlock()
	dirs := []string{s.workDir(key)}
	if _, whole, err := s.load(key); !whole && err == nil {
		dirs = append(dirs, s.resultDir(key))
	}
	for _, dir := range dirs {
		size := folderBytes(dir)
		if err := os.RemoveAll(dir); err != nil {
			return freed, err
		}
		freed += size
	}
	return freed, nil
}
