package store

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"time"
)

// A work folder holds the result so far and the last checkpoint.
const (
	pendingFolder  = "result"
	checkpointFile = "checkpoint"
)

// Work is a result being computed. It is for one goroutine at a time.
type Work struct {
	store *Store
	step  Step
	key   string

	sizes      map[string]int64 // of the result files written
	incomplete error            // why a result file is not whole
	diskFailed bool
}

func (w *Work) path(names ...string) string {
	return filepath.Join(w.store.workDir(w.key), filepath.Join(names...))
}

// run computes and publishes the result. The caller has the key's lock.
func (w *Work) run(compute func(*Work) error) (Entry, error) {
	w.sizes = map[string]int64{}
	err := os.RemoveAll(w.path(pendingFolder)) // what a killed process left
	if err == nil {
		err = os.MkdirAll(w.path(pendingFolder, filesFolder), folderMode)
	}
	if err != nil {
		return Entry{}, w.diskError(err)
	}

	if err = compute(w); err == nil {
		err = w.incomplete
	}
	if err == nil {
		err = w.publish()
	}
	// Whatever cannot be removed here is abandoned work, for Prune.
	if err != nil && (w.diskFailed || errors.Is(err, context.Canceled)) {
		_ = os.RemoveAll(w.path(pendingFolder))
		_ = os.Remove(w.path()) // only if it holds no checkpoint
	} else {
		_ = os.RemoveAll(w.path())
	}
	if err != nil {
		return Entry{}, err
	}

	entry, found, err := w.store.use(w.key)
	if err == nil && !found {
		err = fmt.Errorf("%s vanished from the store as it was written", w.step.Name)
	}
	entry.Step, entry.Cached = w.step, false
	return entry, err
}

func (w *Work) publish() error {
	err := w.writeFile(w.path(pendingFolder, manifestFile), (*os.File).Sync, func(out io.Writer) error {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(manifest{Step: w.step, Created: time.Now(), Files: w.sizes})
	})
	if err != nil {
		return err
	}
	target := w.store.resultDir(w.key)
	if err := os.RemoveAll(target); err != nil { // a damaged entry
		return w.diskError(err)
	}
	return w.diskError(os.Rename(w.path(pendingFolder), target))
}

// Write writes one of the result's files. If it fails, no result is stored.
func (w *Work) Write(file string, write func(io.Writer) error) (err error) {
	defer func() { w.incomplete = errors.Join(w.incomplete, err) }()
	if !filepath.IsLocal(file) || filepath.Base(file) != file {
		return fmt.Errorf("%q is not a plain file name", file)
	}
	return w.writeFile(w.path(pendingFolder, filesFolder, file), func(f *os.File) error {
		info, err := f.Stat()
		if err != nil {
			return err
		}
		w.sizes[file] = info.Size()
		return f.Sync()
	}, write)
}

// Checkpoint replaces the saved progress, all at once. The progress outlives a kill, a panic, a
// failed write to the store and an error that wraps context.Canceled; success or any other error drops it.
func (w *Work) Checkpoint(write func(io.Writer) error) error {
	if w.step.Volatile != "" {
		return nil // no later attempt could trust it
	}
	// A checksum stands in for syncing, which would stall training at every epoch.
	sum := crc32.NewIEEE()
	next := w.path(checkpointFile + ".next")
	err := w.writeFile(next, func(f *os.File) error {
		_, err := f.Write(sum.Sum(nil))
		return err
	}, func(out io.Writer) error { return write(io.MultiWriter(out, sum)) })
	if err != nil {
		return err
	}
	return w.diskError(os.Rename(next, w.path(checkpointFile)))
}

// Resume passes the last checkpoint to read, and reports whether there was one. A damaged one counts as none.
func (w *Work) Resume(read func(io.Reader) error) (bool, error) {
	saved, err := os.ReadFile(w.path(checkpointFile))
	if err != nil || len(saved) < crc32.Size {
		return false, w.diskError(unlessMissing(err))
	}
	body := saved[:len(saved)-crc32.Size]
	sum := crc32.NewIEEE()
	_, _ = sum.Write(body) // a hash never fails
	if !bytes.Equal(sum.Sum(nil), saved[len(body):]) {
		return false, nil
	}
	if err := read(bytes.NewReader(body)); err != nil {
		return false, fmt.Errorf("resuming %s: %w", w.step.Name, err)
	}
	return true, nil
}

// writeFile creates path, fills it with write and calls finish before closing it. On failure it leaves no file.
func (w *Work) writeFile(path string, finish func(*os.File) error, write func(io.Writer) error) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, fileMode)
	if err != nil {
		return w.diskError(err)
	}
	out := bufio.NewWriterSize(f, 1<<16)
	err = write(out)
	// The buffer remembers a failed write, which tells the disk's errors from the caller's.
	if flushErr := out.Flush(); flushErr != nil {
		err = w.diskError(flushErr)
	}
	if err == nil {
		err = w.diskError(finish(f))
	}
	if closeErr := f.Close(); err == nil {
		err = w.diskError(closeErr)
	}
	if err != nil {
		_ = os.Remove(path)
	}
	return err
}

// diskError notes that err, if any, is the disk's fault and not the computation's.
func (w *Work) diskError(err error) error {
	if err == nil {
		return nil
	}
	w.diskFailed = true
	return fmt.Errorf("storing %s: %w", w.step.Name, err)
}
