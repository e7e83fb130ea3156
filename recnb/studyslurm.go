package recnb

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/recnb/recnb/internal/backend"
	"github.com/recnb/recnb/internal/display"
	"github.com/recnb/recnb/internal/slurm"
	"github.com/recnb/recnb/internal/store"
	"github.com/recnb/recnb/plots"
)

// Slurm says what each task of a study asks of a cluster: Partition, Account, GPUs, Cores, MemoryGB and TimeLimit.
// AtOnce limits how many tasks run at one time. A field left at zero takes the cluster's default.
type Slurm = slurm.Options

// OnSlurm has a Slurm job array compute the runs that the store lacks. The store must be on a shared file system.
// Each task runs this program from its start up to the study, so whatever comes before must be safe to repeat.
// An interrupt leaves the tasks running, and asking for the result again joins them.
func (s Study[M]) OnSlurm(options Slurm) Study[M] {
	s.plan.slurm = &options
	return s
}

// Cancel stops the study's Slurm tasks when it is shown. Finished runs and checkpoints stay.
func (s Study[M]) Cancel() plots.View {
	return lazyFigure(func() (plots.Figure, error) {
		count, err := s.plan.cancel()
		return plots.Note(fmt.Sprintf("Cancelled %d Slurm tasks.", count)), err
	})
}

func (p studyPlan) cancel() (int, error) {
	if p.slurm == nil {
		return 0, errors.New("only a study with OnSlurm has tasks to cancel")
	}
	if slurm.InTask() {
		return 0, nil // a cell that cancels and then submits must not cancel its new tasks
	}
	arms, err := p.open()
	if err != nil {
		return 0, err
	}
	var runs []string
	for _, a := range arms {
		if a.err != nil {
			continue
		}
		candidates := []candidate{{model: a.model}}
		if p.tuned {
			candidates = a.model.candidates()
		}
		for _, c := range candidates {
			for seed := 1; seed <= p.seeds; seed++ {
				runs = append(runs, (&trial{model: c.model, seed: seed}).id())
			}
		}
	}
	return slurm.Queue{Dir: arms[0].task.store.JobsDir()}.Cancel(runs)
}

// backend names the back end of the study's networks. That of a cluster's nodes need not run on this machine.
func (p studyPlan) backend() (string, error) {
	if p.slurm != nil && p.slurm.GPUs > 0 {
		return backend.CUDA, nil
	}
	name, err := backend.Name()
	if p.slurm != nil && name == backend.CUDA {
		name = backend.CPU
	}
	return name, err
}

// runOnSlurm fills in trials that all differ. In a task it trains the one that is assigned and ends the program.
func runOnSlurm(trials []*trial, options Slurm, title string) error {
	if slurm.InTask() {
		return runAssigned(trials)
	}
	var missing []*trial
	var ids []string
	for _, t := range trials {
		if t.lookUp(); errors.Is(t.err, store.ErrAbsent) {
			missing, ids = append(missing, t), append(ids, t.id())
		}
	}
	if len(missing) == 0 {
		return nil
	}
	// What the program trained before the study has this back end in its key, whichever a node would choose.
	local, err := backend.Name()
	if err != nil {
		return err
	}
	results := missing[0].model.store
	failures, err := slurm.Queue{Dir: results.JobsDir()}.Run(title, ids, options, []string{"GOMLX_BACKEND=" + local})
	if err != nil {
		return err
	}
	if _, err := results.List(); err != nil { // reading the folder makes an NFS client forget what it saw absent
		return err
	}
	logShown := map[*openModel]bool{}
	for _, t := range missing {
		switch t.lookUp(); {
		case t.err == nil:
			t.result.Cached = false
		case failures[t.id()] != nil:
			failure := failures[t.id()]
			if t.err = failure; failure.Log != "" && !logShown[t.model] {
				logShown[t.model] = true
				display.Notice(failure.Log)
			}
		}
	}
	return nil
}

// runAssigned returns only if the task's run belongs to a later study, or to a later stage of this one.
func runAssigned(trials []*trial) error {
	id, err := slurm.Assigned()
	if err != nil {
		return err
	}
	if at := slices.IndexFunc(trials, func(t *trial) bool { return t.id() == id }); at >= 0 {
		t, started := trials[at], time.Now()
		progress := &runProgress{title: fmt.Sprintf("%s, seed %d", t.model.step(t.seed).Name, t.seed), protocol: t.model.protocol()}
		host, _ := os.Hostname()
		display.Notice(fmt.Sprintf("%s, on %s", progress.title, host))
		t.run(progress)
		progress.end(t.err, time.Since(started))
		slurm.Finish(t.err)
	}
	for _, t := range trials {
		t.lookUp()
	}
	return nil
}

// lookUp is run without computing anything. The error is store.ErrAbsent if the weights or their scores are missing.
func (t *trial) lookUp() {
	if why := t.model.code.Volatile; why != "" {
		t.err = fmt.Errorf("a Slurm task hands its run back through the store, which cannot keep this one: %s", why)
		return
	}
	model, task := *t.model, *t.model.openTask
	model.openTask, task.store = &task, task.store.FindOnly()
	stored := trial{model: &model, seed: t.seed}
	stored.run(nil)
	t.result, t.err = stored.result, stored.err
}
