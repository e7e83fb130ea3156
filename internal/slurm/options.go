// Package slurm runs the calling program again as the tasks of a Slurm job array, one task for each named run.
// Slurm does the scheduling, and its queue is the only record of what is under way. docs/clusters.md is the manual.
package slurm

import (
	"fmt"
	"time"
)

// Options says what each task asks of Slurm. A field left at zero takes the cluster's default.
type Options struct {
	Partition string
	Account   string
	GPUs      int // for each task; with any, runs train on xla:cuda
	Cores     int // for each task
	MemoryGB  int // for each task
	TimeLimit time.Duration
	AtOnce    int // the most tasks of an array that run at one time
}

// Check refuses options that sbatch would misread.
func (o Options) Check() error {
	if min(o.GPUs, o.Cores, o.MemoryGB, o.AtOnce) < 0 {
		return fmt.Errorf("no option of Slurm can be below 0: %+v", o)
	}
	if o.TimeLimit != 0 && o.TimeLimit < time.Minute {
		return fmt.Errorf("a TimeLimit of %v is under a minute; write it as in 30 * time.Minute", o.TimeLimit)
	}
	return nil
}

// flags are sbatch's arguments for an array of so many tasks. No shell reads them.
func (o Options) flags(tasks int) []string {
	array := fmt.Sprintf("--array=0-%d", tasks-1)
	if o.AtOnce > 0 {
		array += fmt.Sprint("%", o.AtOnce)
	}
	flags := []string{array}
	add := func(isSet bool, flag string) {
		if isSet {
			flags = append(flags, flag)
		}
	}
	add(o.Partition != "", "--partition="+o.Partition)
	add(o.Account != "", "--account="+o.Account)
	add(o.GPUs > 0, fmt.Sprint("--gres=gpu:", o.GPUs))
	add(o.Cores > 0, fmt.Sprint("--cpus-per-task=", o.Cores))
	add(o.MemoryGB > 0, fmt.Sprintf("--mem=%dG", o.MemoryGB))
	add(o.TimeLimit > 0, fmt.Sprintf("--time=%d", (o.TimeLimit+time.Minute-1)/time.Minute))
	return flags
}
