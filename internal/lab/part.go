package lab

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// part is one folder that set-up fills. The folder appears whole or not at all, and its name
// carries its versions, so checkouts with different pins can share a private folder.
type part struct {
	name     string
	dir      string
	proof    string // a file in dir without which the part is installed again
	optional bool   // the lab works without it
	fill     func(ctx context.Context, dir string) error
}

func (p part) path() string { return filepath.Join(p.dir, p.proof) }

func (p part) installed() bool {
	_, err := os.Stat(p.path())
	return err == nil
}

// install fills the part's folder unless that is done, here or by another process meanwhile.
func (l *Lab) install(ctx context.Context, p part) error {
	if p.installed() {
		return nil
	}
	scratch := filepath.Join(l.home, "partial", filepath.Base(p.dir))
	if err := errors.Join(os.MkdirAll(filepath.Dir(scratch), 0o755), os.MkdirAll(filepath.Dir(p.dir), 0o755)); err != nil {
		return err
	}
	return l.report("Installing "+p.name, 0, func() error {
		lock := flock.New(scratch + ".lock")
		if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
			return err
		}
		defer func() { _ = lock.Close() }()
		if p.installed() {
			return nil
		}
		// A killed set-up leaves files, and perhaps a child that still writes: take a new name.
		_ = os.RemoveAll(scratch)
		defer func() { _ = os.RemoveAll(scratch) }()
		fresh := filepath.Join(scratch, fmt.Sprint(time.Now().UnixNano()))
		if err := os.MkdirAll(fresh, 0o755); err != nil {
			return err
		}
		if err := p.fill(ctx, fresh); err != nil {
			return err
		}
		if _, err := os.Stat(filepath.Join(fresh, p.proof)); err != nil {
			return err
		}
		if err := os.RemoveAll(p.dir); err != nil {
			return err
		}
		return os.Rename(fresh, p.dir)
	})
}

// report runs work under a line of progress, which appears once the work has outlasted patience.
func (l *Lab) report(title string, patience time.Duration, work func() error) error {
	start, done := time.Now(), make(chan error, 1)
	go func() { done <- work() }()
	shown := false
	show := func() {
		if !shown {
			l.printf("%s ", title)
		}
		shown = true
		l.printf(".")
	}
	const beat = 3 * time.Second
	if patience == 0 {
		show()
		patience = beat
	}
	for wait := patience; ; wait = beat {
		select {
		case <-time.After(wait):
			show()
		case err := <-done:
			outcome := fmt.Sprintf("%.0f s", time.Since(start).Seconds())
			if err != nil {
				outcome, err = "failed", fmt.Errorf("%s: %w", title, err)
			}
			if shown {
				l.printf(" %s\n", outcome)
			}
			return err
		}
	}
}

func (l *Lab) printf(format string, args ...any) { _, _ = fmt.Fprintf(l.progress, format, args...) }

// folder names a part's folder after everything that decides its content.
func (l *Lab) folder(kind string, inputs ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", inputs))
	return filepath.Join(l.home, "lab", fmt.Sprintf("%s-%x", kind, sum[:6]))
}
