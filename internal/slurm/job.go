package slurm

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/recnb/recnb/internal/fingerprint"
)

// A job has a folder of its own name, which holds these and a log for each task.
const (
	jobPrefix     = "recnb-"
	runsFile      = "runs"      // a line for each task
	submittedFile = "submitted" // appears once Slurm knows the job
	scriptFile    = "task.sh"
	programFolder = "program"
)

const (
	jobVariable = "RECNB_SLURM_JOB" // the job's folder
	// statusDone is the exit status of a program that has done its run. With 0, it never came to the run.
	statusDone = 73
)

// script is the same for every job: paths and the program's arguments reach it as values, never as its text.
// It opens the log itself, because sbatch would expand a % in the path.
var script = fmt.Sprintf(`#!/bin/sh
exec >>"$%s/$SLURM_ARRAY_TASK_ID.log" 2>&1
"$@"
status=$?
case $status in
%d) exit 0 ;;
0) echo "The program ended before it came to this run: its data, its source or its path through the code has changed."; exit 1 ;;
*) exit $status ;;
esac
`, jobVariable, statusDone)

// submit queues a copy of the running program once for each run, and returns the job's name and its number.
func (q Queue) submit(runs []string, options Options, env []string) (job, id string, err error) {
	job = jobPrefix + strings.ToLower(rand.Text()[:12])
	dir := filepath.Join(q.Dir, job)
	defer func() {
		if id == "" {
			_ = os.RemoveAll(dir)
		}
	}()
	program, programEnv, err := fingerprint.CopyProgram(filepath.Join(dir, programFolder))
	if err != nil {
		return "", "", err
	}
	if err := errors.Join(os.WriteFile(filepath.Join(dir, runsFile), []byte(strings.Join(runs, "\n")), 0o600),
		os.WriteFile(filepath.Join(dir, scriptFile), []byte(script), 0o600)); err != nil {
		return "", "", err
	}
	args := slices.Concat([]string{"--parsable", "--job-name=" + job, "--requeue", "--export=ALL", "--output=" + os.DevNull},
		options.flags(len(runs)), []string{filepath.Join(dir, scriptFile), program}, os.Args[1:])
	printed, err := call(slices.Concat(env, programEnv, []string{jobVariable + "=" + dir}), "sbatch", args...)
	if err != nil {
		return "", "", err
	}
	return job, strings.TrimSpace(printed), os.WriteFile(filepath.Join(dir, submittedFile), nil, 0o600)
}

func runsOf(jobDir string) ([]string, error) {
	text, err := os.ReadFile(filepath.Join(jobDir, runsFile))
	return strings.Split(string(text), "\n"), err
}

// InTask reports whether this program is a task of a job.
func InTask() bool { return os.Getenv(jobVariable) != "" }

// Assigned returns the run that this task is for.
func Assigned() (string, error) {
	runs, err := runsOf(os.Getenv(jobVariable))
	if err != nil {
		return "", err
	}
	index, err := strconv.Atoi(os.Getenv("SLURM_ARRAY_TASK_ID"))
	if err != nil || index < 0 || index >= len(runs) {
		return "", fmt.Errorf("%s is set, but this program is no task of that job", jobVariable)
	}
	return runs[index], nil
}

// Finish ends a task with the outcome of its run, so that the rest of the program does not run.
func Finish(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(statusDone)
}
