package engine

import (
	"cmp"
	"fmt"
	"math"
	"sync"
)

// trainStep returns the sum of the batches' losses.
func trainStep[B any](job Job[B], step Step, runners []*Runner[B], group []B, sums gradients, derived *deriver) (float64, error) {
	if job.Outer != nil {
		if err := job.Outer.Learn(step, group[0]); err != nil {
			return 0, err
		}
	}
	loss, err := differentiate(runners, group, sums)
	if err != nil {
		return 0, err
	}
	if math.IsNaN(loss) || math.IsInf(loss, 0) {
		return 0, fmt.Errorf("the loss is %v; try a lower Rate", loss)
	}
	update := job.Settings.Optimizer.Step(step.Number, job.Settings.Rate*step.RateShare)
	return loss, derived.around(sums, func() error {
		return sideBySide(shards, func(shard int) error {
			for i, t := range step.Weights {
				if job.Outer != nil && job.Outer.Owns(t.Name) {
					sums[t.Name].forget(shard)
				} else {
					sums[t.Name].apply(shard, update, float32(job.Settings.L2), len(group), t.Floats, step.First[i].Floats, step.Second[i].Floats)
				}
			}
			return nil
		})
	})
}

// differentiate runs the batches side by side, adds their gradients to sums, and returns the sum of their losses.
func differentiate[B any](runners []*Runner[B], batches []B, sums gradients) (total float64, err error) {
	losses := make([]float32, len(batches))
	err = sideBySide(len(batches), func(i int) error {
		return runners[i].Run(batches[i], func(outputs [][]float32) {
			losses[i] = outputs[0][0]
			runners[i].program.collect(i, sums, batches[i], outputs[1:])
		})
	})
	for _, loss := range losses {
		total += float64(loss)
	}
	return total, err
}

// sideBySide calls work for 0 to count-1 at once, and returns the first of their errors or panics.
func sideBySide(count int, work func(i int) error) error {
	failures := make([]error, count)
	attempt := func(i int) {
		defer Catch(&failures[i])
		failures[i] = work(i)
	}
	var others sync.WaitGroup
	for i := 1; i < count; i++ {
		others.Go(func() { attempt(i) })
	}
	attempt(0)
	others.Wait()
	return cmp.Or(failures...)
}
