package store

import (
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"
)

// There are two locks per key, and the system frees both when their process dies.
// Whoever computes or removes a result has the lock beside its work folder.
// Whoever reads a result shares a lock on its manifest.

const lockSuffix = ".lock"

var errInUse = errors.New("in use")

// lock waits for the sole right to change what lies under key.
func (s *Store) lock(key string) (unlock func(), err error) {
	return s.acquire(key, func(l *flock.Flock) (bool, error) { return true, l.Lock() })
}

// tryLock is lock, but returns errInUse where that would wait.
func (s *Store) tryLock(key string) (unlock func(), err error) {
	return s.acquire(key, (*flock.Flock).TryLock)
}

func (s *Store) acquire(key string, take func(*flock.Flock) (bool, error)) (unlock func(), err error) {
	for {
		l := flock.New(s.workDir(key)+lockSuffix, flock.SetFlag(os.O_CREATE|os.O_RDWR))
		taken, err := take(l)
		if err != nil {
			return nil, err
		}
		if !taken {
			return nil, errInUse
		}
		// The last owner removes the file as it leaves, and a lock on a removed file excludes nobody.
		current, err := isCurrent(l)
		if current {
			return func() {
				_ = os.Remove(l.Path())
				_ = l.Close()
			}, nil
		}
		if err := errors.Join(err, l.Close()); err != nil {
			return nil, err
		}
	}
}

// isCurrent reports whether the locked file is still the one at its path.
func isCurrent(l *flock.Flock) (bool, error) {
	locked, err := l.Stat()
	if err != nil {
		return false, err
	}
	named, err := os.Stat(l.Path())
	return err == nil && os.SameFile(locked, named), unlessMissing(err)
}

// held maps the manifests of the results that this process reads to its shared locks on them.
var held sync.Map

func (s *Store) manifestPath(key string) string { return filepath.Join(s.resultDir(key), manifestFile) }

func (s *Store) hold(key string) error {
	l := flock.New(s.manifestPath(key), flock.SetFlag(os.O_RDONLY))
	if err := l.RLock(); err != nil {
		return err
	}
	if earlier, ok := held.Swap(l.Path(), l); ok {
		return earlier.(*flock.Flock).Close()
	}
	return nil
}

func (s *Store) release(key string) {
	if l, ok := held.LoadAndDelete(s.manifestPath(key)); ok {
		_ = l.(*flock.Flock).Close()
	}
}

// excludeReaders keeps readers from a result, or returns errInUse if another process has read it and lives.
func (s *Store) excludeReaders(key string) (admit func(), err error) {
	s.release(key)
	l := flock.New(s.manifestPath(key), flock.SetFlag(os.O_RDWR))
	taken, err := l.TryLock()
	if err == nil && !taken {
		err = errInUse
	}
	return func() { _ = l.Close() }, unlessMissing(err)
}
