package recnb

import (
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"sync"

	"github.com/recnb/recnb/datasets"
	"github.com/recnb/recnb/internal/config"
	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/internal/fingerprint"
	"github.com/recnb/recnb/internal/settings"
	"github.com/recnb/recnb/internal/store"
	"github.com/recnb/recnb/plots"
)

// openTask is a task whose split is in the store.
type openTask struct {
	Task
	problem
	store *store.Store
	smoke bool
}

// problem is all that differs between the tasks. Runs, studies and the store are written against it.
type problem interface {
	// trainingHash covers what training reads, and evaluationHash what evaluation reads and its rules.
	trainingHash() string
	evaluationHash() string
	fillProtocol(*Protocol)
	// counts reports whether a model needs no back end.
	counts(Model) bool
	// prepareModel fills in a model's defaults, checks it, and fingerprints the code that trains it.
	prepareModel(model Model, backend string) (learner, fingerprint.Code, error)

	figures(note string) []plots.Figure
	example(user string) (plots.Table, error)
	// inspect calls visit once for each user that it returns, in order.
	inspect(i Inspection, model Model, weights engine.Weights, visit func([]engine.Glimpse)) (users []string, err error)
	testCases() ([]testCase, error)
	// testEvents returns each test case's event and item in the log.
	testEvents(*datasets.Log) (events, items []int32, err error)
}

// learner is a model on a problem.
type learner interface {
	// fit trains, and describes the data as a saved model must.
	fit(seed uint64, smoke bool, session engine.Session) (engine.Outcome, description, error)
	// validate scores all validation cases and drops the scores, for Pace. It returns the number of training examples.
	validate(engine.Weights) (examples int, err error)
	// evaluate fills in a result's metrics and answers.
	evaluate(m *openModel, run store.Entry, into *Result) error

	// The rest is for exports. Users and items count from 1.
	userIDs() ([]string, error)
	// scoreUsers may call visit for several users at once. scores is [Items+1].
	scoreUsers(weights engine.Weights, visit func(user int32, seen []int32, scores []float32) error) error
	itemVectors(engine.Weights) (*engine.Tensor, error)
	userVectors(engine.Weights) (*engine.Tensor, error)
}

func (t Task) open() (*openTask, error) {
	if t.split == nil {
		return nil, errors.New("the task is empty; make one with recnb.NextItem, recnb.Click or recnb.MultiBehaviour")
	}
	if t.negatives < 0 || t.limits.Newest < 0 || t.examples.Labelled < 0 {
		return nil, fmt.Errorf("a task's Negatives (%d), Newest (%d) and TrainOnNewest (%d) cannot be below 0", t.negatives, t.limits.Newest, t.examples.Labelled)
	}
	if t.limits.KeepFunnel && t.limits.Target == "" {
		return nil, errors.New("KeepFunnel is for recnb.MultiBehaviour")
	}
	o := &openTask{Task: t}
	var err error
	if o.smoke, err = config.Smoke(); err != nil {
		return nil, err
	}
	if o.store, err = store.Default(); err != nil {
		return nil, err
	}
	open := openNextItem
	if t.click {
		open = openClick
	}
	o.problem, err = open(t, o.store)
	return o, err
}

// Files of a task's entry in the store.
const (
	summaryFile = "summary.gob"
	dataFile    = "data.gob"
)

// prepared is a task's data in the store.
type prepared[Data, Summary any] struct {
	summary Summary
	data    func() (*Data, error) // read on first use: a stored result needs only the summary
}

// storePrepared returns the stored data of a task, and first prepares it if it is missing.
func storePrepared[Data, Options, Summary any](t Task, s *store.Store, name string, options Options,
	prepare func(*datasets.Log, datasets.Split, Options) (*Data, error), summarise func(*Data) (Summary, error),
) (p prepared[Data, Summary], err error) {
	source, err := t.source.Parts()
	if err != nil {
		return p, err
	}
	code, err := fingerprint.Of(prepare, summarise, t.split, encodeFields)
	if err != nil {
		return p, err
	}
	chosen, volatile := settings.Flatten(struct {
		Split   datasets.Split
		Options Options
	}{t.split, options})
	step := store.Step{Kind: "task", Name: name + " on " + t.source.Name(),
		Parts: slices.Concat(source, chosen, code.Parts), Volatile: cmp.Or(code.Volatile, volatile)}
	entry, err := s.Get(step, func(w *store.Work) error {
		log, err := t.source.Load()
		if err != nil {
			return err
		}
		data, err := prepare(log, t.split, options)
		if err != nil {
			return err
		}
		summary, err := summarise(data)
		return errors.Join(err, writeGob(w, summaryFile, summary),
			w.Write(dataFile, func(out io.Writer) error { return encodeFields(out, reflect.ValueOf(data).Elem()) }))
	})
	if err != nil {
		return p, err
	}
	p.data = sync.OnceValues(func() (*Data, error) {
		data := new(Data)
		return data, entry.Read(dataFile, func(in io.Reader) error { return decodeFields(in, reflect.ValueOf(data).Elem()) })
	})
	p.summary, err = readGob[Summary](entry, summaryFile)
	return p, err
}

func writeGob[T any](w *store.Work, file string, value T) error {
	return w.Write(file, func(out io.Writer) error { return gob.NewEncoder(out).Encode(value) })
}

func readGob[T any](entry store.Entry, file string) (value T, err error) {
	err = entry.Read(file, func(in io.Reader) error { return gob.NewDecoder(in).Decode(&value) })
	return value, err
}
