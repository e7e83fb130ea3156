package recnb

import (
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/config"
	"github.com/recnb/recnb/internal/fingerprint"
	"github.com/recnb/recnb/internal/nextitem"
	"github.com/recnb/recnb/internal/settings"
	"github.com/recnb/recnb/internal/store"
)

// Task is a log, a split and a protocol. Its methods return a changed copy.
type Task struct {
	source     datasets.Source
	split      datasets.Split
	limits     nextitem.Limits
	negatives  int
	popular    bool
	removeSeen *bool // nil follows the data
}

// NextItem is the task of predicting each user's next item. It uses the source's own split, which is mostly
// leave-one-out, and ranks the target against all items. Seen items are removed unless users repeat items.
func NextItem(source datasets.Source) Task {
	return Task{source: source, split: source.DefaultSplit()}
}

// Split sets what is held out.
func (t Task) Split(split datasets.Split) Task {
	t.split = split
	return t
}

// Negatives ranks each target against a uniform sample of items, not all. Nothing is retrained.
func (t Task) Negatives(count int) Task {
	t.negatives, t.popular = count, false
	return t
}

// PopularNegatives ranks each target against a sample drawn by popularity. Nothing is retrained.
func (t Task) PopularNegatives(count int) Task {
	t.negatives, t.popular = count, true
	return t
}

// RemoveSeen says whether the items of a user's history leave the ranking, for every model alike. Nothing is retrained.
func (t Task) RemoveSeen(remove bool) Task {
	t.removeSeen = &remove
	return t
}

// Newest lets models read only so many events of each history, in training and in prediction.
// The held-out cases and their candidates stay the same.
func (t Task) Newest(events int) Task {
	t.limits.Newest = events
	return t
}

// Without hides the events of some behaviours, such as "view", from models.
// The held-out cases and their candidates stay the same.
func (t Task) Without(behaviours ...string) Task {
	t.limits.Without = slices.Concat(t.limits.Without, behaviours)
	return t
}

// reads describes the task's limits.
func (t Task) reads() string {
	var limits []string
	if t.limits.Newest > 0 {
		limits = append(limits, fmt.Sprintf("the newest %d events", t.limits.Newest))
	}
	if len(t.limits.Without) > 0 {
		limits = append(limits, "without "+strings.Join(t.limits.Without, " or "))
	}
	return strings.Join(limits, ", ")
}

// Files of a task's entry in the store.
const (
	summaryFile = "summary.gob"
	dataFile    = "data.gob"
)

// openTask is a task whose split is in the store.
type openTask struct {
	Task
	nextitem.Summary
	store *store.Store
	smoke bool
	data  func() (*nextitem.Data, error) // read on first use: a stored result needs only the summary
}

func (t Task) open() (*openTask, error) {
	if t.split == nil {
		return nil, errors.New("the task is empty; make one with recnb.NextItem")
	}
	if t.negatives < 0 || t.limits.Newest < 0 {
		return nil, fmt.Errorf("a task's Negatives (%d) and Newest (%d) cannot be below 0", t.negatives, t.limits.Newest)
	}
	o := &openTask{Task: t}
	var err error
	if o.smoke, err = config.Smoke(); err != nil {
		return nil, err
	}
	if o.store, err = store.Default(); err != nil {
		return nil, err
	}
	step, err := t.step()
	if err != nil {
		return nil, err
	}
	entry, err := o.store.Get(step, func(w *store.Work) error {
		_, data, _, err := t.prepare()
		if err != nil {
			return err
		}
		return errors.Join(writeGob(w, summaryFile, nextitem.Summarise(data)), writeGob(w, dataFile, data))
	})
	if err != nil {
		return nil, err
	}
	o.data = sync.OnceValues(func() (*nextitem.Data, error) { return readGob[*nextitem.Data](entry, dataFile) })
	o.Summary, err = readGob[nextitem.Summary](entry, summaryFile)
	return o, err
}

func (t Task) step() (store.Step, error) {
	source, err := t.source.Parts()
	if err != nil {
		return store.Step{}, err
	}
	code, err := fingerprint.Of(nextitem.Prepare, nextitem.Summarise, t.split)
	if err != nil {
		return store.Step{}, err
	}
	chosen, volatile := settings.Flatten(struct {
		Split datasets.Split
		nextitem.Limits
	}{t.split, t.limits})
	return store.Step{Kind: "task", Name: "next item on " + t.source.Name(),
		Parts: slices.Concat(source, chosen, code.Parts), Volatile: cmp.Or(code.Volatile, volatile)}, nil
}

// prepare splits the log. It also returns the log's event for each validation case and then each test case.
func (t Task) prepare() (*datasets.Log, *nextitem.Data, []int32, error) {
	log, err := t.source.Load()
	if err != nil {
		return nil, nil, nil, err
	}
	data, events, err := nextitem.Prepare(log, t.split, t.limits)
	return log, data, events, err
}

func (o *openTask) rules() nextitem.Rules {
	byDefault := !o.UsersRepeat
	return nextitem.Rules{RemoveSeen: *cmp.Or(o.removeSeen, &byDefault), Negatives: o.negatives, Popular: o.popular}
}

func writeGob[T any](w *store.Work, file string, value T) error {
	return w.Write(file, func(out io.Writer) error { return gob.NewEncoder(out).Encode(value) })
}

func readGob[T any](entry store.Entry, file string) (value T, err error) {
	err = entry.Read(file, func(in io.Reader) error { return gob.NewDecoder(in).Decode(&value) })
	return value, err
}
