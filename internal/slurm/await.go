package slurm

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/recnb/recnb/internal/display"
)

// attempts is how often one call of Run tries a run whose task is interrupted.
const attempts = 3

// Failure is a task that ended without its result.
type Failure struct {
	Cause string // one line
	Log   string // the path and the last lines; empty if the task wrote none
	// OfRun is false if the cluster or the user stopped the task, which says nothing about its run.
	OfRun bool
}

func (f *Failure) Error() string { return f.Cause }

// Run has a task do each run, and returns the failures by run once all have ended. It joins tasks that are in the
// queue already, and submits the rest. The tasks get env on top of this program's variables.
func (q Queue) Run(title string, runs []string, options Options, env []string) (map[string]*Failure, error) {
	started, bar := time.Now(), display.NewProgress(title)
	defer bar.Close("")
	failures, total := map[string]*Failure{}, len(runs)
	for attempt := 1; len(runs) > 0; attempt++ {
		watched, err := q.enqueue(runs, options, env)
		if err != nil {
			return nil, err
		}
		for runs = nil; len(watched) > 0; {
			// A short study is answered soon, and a long one does not burden the controller.
			time.Sleep(min(max(time.Since(started)/20, time.Second), 30*time.Second))
			tasks, err := q.tasks()
			if err != nil {
				return nil, fmt.Errorf("lost sight of the tasks, which go on; run this again to join them: %w", err)
			}
			listed, running := map[place]task{}, 0
			for _, t := range tasks {
				listed[t.place] = t
			}
			for run, at := range watched {
				switch t, isListed := listed[at]; {
				case isListed && !t.ended():
					if t.state != "PENDING" {
						running++
					}
					continue
				case t.interrupted() && attempt < attempts:
					runs = append(runs, run)
				case t.state != "COMPLETED":
					failures[run] = q.failure(at, t)
				}
				delete(watched, run)
			}
			ended := total - len(watched) - len(runs)
			bar.Update(float64(ended)/float64(total), fmt.Sprintf("%d of %d runs on Slurm, %d running, %d queued, %d failed",
				ended, total, running, total-ended-running, len(failures)))
		}
	}
	bar.Close(fmt.Sprintf("%s: %d new runs on Slurm in %.0f s, %d failed.", title, total-len(failures), time.Since(started).Seconds(), len(failures)))
	return failures, nil
}

// enqueue returns the task of each run, and submits those that the queue lacks as one array.
func (q Queue) enqueue(runs []string, options Options, env []string) (map[string]place, error) {
	tasks, err := q.tasks()
	if err != nil {
		return nil, err
	}
	places, jobs := map[string]place{}, map[string]bool{}
	for _, t := range tasks {
		if !t.ended() && t.state != "COMPLETING" && slices.Contains(runs, t.run) { // a cancelled task is COMPLETING for a while
			id, _, _ := strings.Cut(t.id, "_")
			places[t.run], jobs[id] = t.place, true
		}
	}
	if len(places) > 0 {
		display.Notice(fmt.Sprintf("Joined %d runs of Slurm job %s.", len(places), strings.Join(slices.Sorted(maps.Keys(jobs)), ", ")))
	}
	missing := slices.DeleteFunc(slices.Clone(runs), func(run string) bool { return places[run].job != "" })
	if len(missing) == 0 {
		return places, nil
	}
	job, id, err := q.submit(missing, options, env)
	if err != nil {
		return nil, err
	}
	display.Notice(fmt.Sprintf("Submitted %d runs as Slurm job %s. They go on if you interrupt this.", len(missing), id))
	for index, run := range missing {
		places[run] = place{job, index}
	}
	return places, nil
}

// failure explains a task that did not complete. t is empty for one that Slurm no longer lists.
func (q Queue) failure(at place, t task) *Failure {
	const shownLines = 20
	path := filepath.Join(q.Dir, at.job, fmt.Sprint(at.index, ".log"))
	text, err := os.ReadFile(path)
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	f := &Failure{}
	switch {
	case t.state == "" || t.state == "CANCELLED": // a task that is cancelled while it waits leaves no trace
		return &Failure{Cause: "its Slurm task was cancelled or has left the queue; run the study again to go on"}
	case t.interrupted():
		f.Cause = fmt.Sprintf("Slurm task %s was cut short (%s) in the last of %d attempts; run the study again to go on", t.id, t.state, attempts)
	case t.state != "FAILED":
		f.Cause = fmt.Sprintf("Slurm task %s ended as %s", t.id, t.state)
	case err != nil:
		f.Cause = fmt.Sprintf("Slurm task %s failed and left no log; can its node write to %s?", t.id, q.Dir)
	default:
		f.Cause, f.OfRun = fmt.Sprintf("Slurm task %s failed: %s", t.id, lines[len(lines)-1]), true
	}
	if err == nil {
		f.Log = fmt.Sprintf("The log of Slurm task %s, %s, ends:\n%s", t.id, path, strings.Join(lines[max(len(lines)-shownLines, 0):], "\n"))
	}
	return f
}
