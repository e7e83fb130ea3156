package recnb

import (
	"cmp"
	"fmt"
	"reflect"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/recnb/recnb/internal/store"
)

// trial is one run that a study needs.
type trial struct {
	model  *openModel
	seed   int
	result *Result
	err    error
}

// openArm is an arm on its way to a result.
type openArm struct {
	name   string
	task   *openTask
	model  *openModel
	tuning string // what the search changed
	trials []*trial
	err    error
}

func (p studyPlan) run() (*StudyResult, error) {
	arms, err := p.open()
	if err != nil {
		return nil, err
	}
	protocol := arms[0].task.protocol()
	if p.metric = cmp.Or(p.metric, protocol.goal()); p.metric.OfClicks() != protocol.Click {
		return nil, fmt.Errorf("%s does not measure this task; %s does", p.metric.Label(), protocol.goal().Label())
	}
	progress := &studyProgress{title: p.title + " on " + p.arms[0].task.source.Name(), started: time.Now()}
	defer progress.end()
	if p.tuned {
		if err := p.tune(arms, progress); err != nil {
			return nil, err
		}
	}
	var trials []*trial
	for seed := 1; seed <= p.seeds; seed++ { // seed by seed, so that the first runs give a fair estimate of the time
		for _, a := range arms {
			if a.err == nil {
				t := &trial{model: a.model, seed: seed}
				a.trials, trials = append(a.trials, t), append(trials, t)
			}
		}
	}
	if err := p.runTrials(trials, progress); err != nil {
		return nil, err
	}
	return p.judge(arms), nil
}

// open readies every arm. A fault of the task is the study's; a fault of a model is that arm's alone.
func (p studyPlan) open() ([]*openArm, error) {
	if p.invalid != nil {
		return nil, p.invalid
	}
	if p.seeds < 1 {
		return nil, fmt.Errorf("a study needs at least 1 seed, not %d", p.seeds)
	}
	if p.slurm != nil {
		if err := p.slurm.Check(); err != nil {
			return nil, err
		}
	}
	arms, tasks := make([]*openArm, len(p.arms)), make([]*openTask, len(p.arms))
	for i, a := range p.arms {
		var err error
		if reflect.DeepEqual(a.task, p.arms[0].task) && i > 0 {
			tasks[i] = tasks[0]
		} else if tasks[i], err = a.task.open(); err != nil {
			return nil, err
		}
		if err := tasks[0].protocol().mustMatch(tasks[i].protocol()); err != nil {
			return nil, fmt.Errorf("arm %q: %w", a.name, err)
		}
		arms[i] = &openArm{name: a.name, task: tasks[i]}
		arms[i].model, arms[i].err = openModelFor(tasks[i], a.model, p.backend)
	}
	return arms, nil
}

// runTrials fills in each trial. Trials with one id, such as the seeds of a counted model, are run once.
func (p studyPlan) runTrials(trials []*trial, progress *studyProgress) (err error) {
	first, ids := map[string]*trial{}, make([]string, len(trials))
	var distinct []*trial
	for i, t := range trials {
		if ids[i] = t.id(); first[ids[i]] == nil {
			first[ids[i]], distinct = t, append(distinct, t)
		}
	}
	if p.slurm != nil {
		err = runOnSlurm(distinct, *p.slurm, progress.title)
	} else {
		runHere(distinct, progress)
	}
	for i, t := range trials {
		t.result, t.err = first[ids[i]].result, first[ids[i]].err
	}
	return err
}

func runHere(trials []*trial, progress *studyProgress) {
	watchers := make([]*trialProgress, len(trials))
	for i, t := range trials {
		_, stored, _ := t.model.store.Find(t.model.step(t.seed)) // a failure shows when the run is asked for
		watchers[i] = progress.add(stored)
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, t := range trials {
		group.Go(func() error {
			defer watchers[i].end()
			t.run(watchers[i])
			return nil
		})
	}
	_ = group.Wait() // each failure is in its trial
}

// id is the same in every program for trials with the same result.
func (t *trial) id() string {
	return fmt.Sprintf("%s %q", t.model.step(t.seed).Key(), t.model.evaluationHash())
}

func (t *trial) run(watch watcher) {
	var entry store.Entry
	if entry, t.err = t.model.train(t.seed, time.Now(), watch); t.err == nil {
		t.result, t.err = t.model.result(entry, t.seed)
	}
}
