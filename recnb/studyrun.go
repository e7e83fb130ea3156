package recnb

import (
	"cmp"
	"fmt"
	"reflect"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"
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
		p.tune(arms, progress)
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
	runTrials(trials, progress)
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
		arms[i].model, arms[i].err = openModelOn(tasks[i], a.model)
	}
	return arms, nil
}

// runTrials fills in each trial. Trials with one key, such as the seeds of a counted model, are run once.
func runTrials(trials []*trial, progress *studyProgress) {
	twins := map[string][]*trial{}
	var keys []string
	for _, t := range trials {
		key := t.model.step(t.seed).Key() + t.model.evaluationHash()
		if twins[key] = append(twins[key], t); len(twins[key]) == 1 {
			keys = append(keys, key)
		}
	}
	watchers := make([]*trialProgress, len(keys))
	for i, key := range keys {
		t := twins[key][0]
		_, stored, _ := t.model.store.Find(t.model.step(t.seed)) // a failure shows when the run is asked for
		watchers[i] = progress.add(stored)
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, key := range keys {
		group.Go(func() error {
			defer watchers[i].end()
			result, err := twins[key][0].run(watchers[i])
			for _, t := range twins[key] {
				t.result, t.err = result, err
			}
			return nil
		})
	}
	_ = group.Wait() // each failure is in its trial
}

func (t *trial) run(watch watcher) (*Result, error) {
	entry, err := t.model.train(t.seed, time.Now(), watch)
	if err != nil {
		return nil, err
	}
	return t.model.result(entry, t.seed)
}
