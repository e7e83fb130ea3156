package slurm

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// Queue is the jobs whose folders lie in Dir, which every node must see under that path.
type Queue struct{ Dir string }

// place names a task before Slurm has numbered it.
type place struct {
	job   string
	index int
}

// task is a line of squeue.
type task struct {
	place
	id, run string
	state   string
	status  syscall.WaitStatus
}

var (
	// interruptions are the states of a task that was stopped through no fault of its run.
	interruptions = []string{"TIMEOUT", "PREEMPTED", "NODE_FAIL", "BOOT_FAIL"}
	endings       = append([]string{"COMPLETED", "FAILED", "CANCELLED", "OUT_OF_MEMORY", "DEADLINE"}, interruptions...)
)

func (t task) ended() bool { return slices.Contains(endings, t.state) }

// interrupted reports whether another attempt may finish the run. The script passes on a signal as 128 more than its number.
func (t task) interrupted() bool {
	return slices.Contains(interruptions, t.state) || t.state == "FAILED" && (t.status.Signaled() || t.status.ExitStatus() > 128)
}

var taskLine = regexp.MustCompile(`(?m)^(\d+)\|(\d+)\|(\w+)\|(\d+)\|(` + jobPrefix + `\w+)$`)

// tasks lists this queue's tasks, with those that ended in the last few minutes.
// It removes the program of each job that has none left to run.
func (q Queue) tasks() ([]task, error) {
	folders, _ := os.ReadDir(q.Dir) // absent until the first job
	idle := map[string]bool{}
	for _, folder := range folders { // before squeue, which then knows all of these jobs
		_, err := os.Stat(filepath.Join(q.Dir, folder.Name(), submittedFile))
		idle[folder.Name()] = err == nil
	}
	printed, err := call(nil, "squeue", "--me", "--all", "--array", "--states=all", "--noheader",
		"--Format=ArrayJobID:|,ArrayTaskID:|,State:|,exit_code:|,Name:")
	if err != nil {
		return nil, err
	}
	var tasks []task
	runs := map[string][]string{}
	for _, field := range taskLine.FindAllStringSubmatch(printed, -1) {
		index, _ := strconv.Atoi(field[2])
		status, _ := strconv.Atoi(field[4])
		t := task{place: place{field[5], index}, id: field[1] + "_" + field[2], state: field[3], status: syscall.WaitStatus(status)}
		if runs[t.job] == nil {
			if runs[t.job], err = runsOf(filepath.Join(q.Dir, t.job)); err != nil {
				runs[t.job] = []string{} // another store's job
			}
		}
		if index < len(runs[t.job]) {
			t.run = runs[t.job][index]
			tasks = append(tasks, t)
		}
		idle[t.job] = idle[t.job] && t.ended()
	}
	for job, isIdle := range idle {
		if isIdle && os.RemoveAll(filepath.Join(q.Dir, job, programFolder)) == nil { // or else the next look tries again
			_ = os.Remove(filepath.Join(q.Dir, job, submittedFile))
		}
	}
	return tasks, nil
}

// Cancel stops the tasks of these runs, queued or running, and returns their number.
func (q Queue) Cancel(runs []string) (int, error) {
	tasks, err := q.tasks()
	var ids []string
	for _, t := range tasks {
		if !t.ended() && slices.Contains(runs, t.run) {
			ids = append(ids, t.id)
		}
	}
	if len(ids) > 0 {
		_, err = call(nil, "scancel", append([]string{"--quiet"}, ids...)...)
	}
	return len(ids), err
}

// call runs one of Slurm's commands with more variables. It drops those that would tie a task to the notebook,
// and those that would hide tasks from squeue and scancel.
func call(env []string, name string, args ...string) (string, error) {
	cmd := exec.Command(name, args...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "GONB_PIPE") || strings.HasPrefix(entry, "SQUEUE_") || strings.HasPrefix(entry, "SCANCEL_")
	}), env...)
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	printed, err := cmd.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", fmt.Errorf("%s is not on the PATH: run this on a machine that can submit Slurm jobs", name)
	case err != nil:
		return "", fmt.Errorf("%s: %w\n%s", name, err, bytes.TrimSpace(complaints.Bytes()))
	}
	return string(printed), nil
}
