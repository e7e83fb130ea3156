package engine

import (
	"fmt"
	"io"
	"iter"
	"time"

	"github.com/recnb/recnb/recnb/metrics"
	"github.com/recnb/recnb/recnb/optimize"
)

// Job is one model to train on one task.
type Job[B any] struct {
	Program    *Program[B] // from TraceTraining
	Derivation *Derivation // of some of its tables; may be nil
	Outer      *Outer[B]   // variables that learn by steps of their own; may be nil
	Settings   optimize.Settings
	Seed       uint64
	// Together is the number of batches that run side by side and make one step.
	Together int
	// Epoch returns the batches of an epoch, counted from 0, and their number. It must depend on nothing else.
	Epoch func(epoch int) (int, iter.Seq[B])
	// Validate scores the weights. The metric named Goal, where higher is better, picks the ones to keep.
	Validate func(Weights) (metrics.Values, error)
	Goal     string
	// Smoke cuts the run to a few steps.
	Smoke bool
	Session
}

// Session connects a training run to its surroundings. Nothing in it changes the result.
type Session struct {
	Started     time.Time    // the curve's seconds count from here
	Checkpoints Checkpoints  // may be nil
	Observe     func(Status) // told of every step; may be nil
}

// Checkpoints keeps the state of an unfinished run.
type Checkpoints interface {
	Checkpoint(write func(io.Writer) error) error
	Resume(read func(io.Reader) error) (bool, error)
}

// Status is where a run stands.
type Status struct {
	Epoch, Epochs int     // Epoch counts from 1
	Done          float64 // the share of the run
	Curve         []metrics.Check
}

// Outcome is a finished run.
type Outcome struct {
	Weights Weights
	Curve   []metrics.Check
	Best    int // index in Curve of the check whose weights were kept
	Derived int // the floats among the weights that are computed, not learned
}

// Counted is the outcome of a model that needs no steps.
func Counted(weights Weights, valid metrics.Values, session Session) Outcome {
	return Outcome{Weights: weights, Curve: []metrics.Check{{Epoch: 1, Seconds: time.Since(session.Started).Seconds(), Valid: valid}}}
}

// At smoke effort a run is this short.
const (
	smokeEpochs  = 2
	smokeBatches = 2
)

// Train runs the job, from its last checkpoint if it has one.
func Train[B any](job Job[B]) (_ Outcome, err error) {
	defer Catch(&err)
	if err := job.Settings.Check(); err != nil {
		return Outcome{}, err
	}
	if job.Smoke {
		job.Settings.Epochs = min(job.Settings.Epochs, smokeEpochs)
	}
	state, err := start(job)
	if err != nil {
		return Outcome{}, err
	}
	before := state.Seconds
	seconds := func() float64 { return before + time.Since(job.Started).Seconds() }
	sums := job.Program.newGradients(state.weights, job.Together)
	var derived *deriver
	if job.Derivation != nil {
		if derived, err = job.Derivation.start(state.weights, sums); err != nil {
			return Outcome{}, err
		}
	}
	for state.Epoch < state.End {
		loss, err := trainEpoch(job, state, sums, derived)
		if err != nil {
			return Outcome{}, err
		}
		if state.Epoch++; state.Epoch == 1 || state.Epoch%job.Settings.CheckEvery == 0 || state.Epoch == state.End {
			valid, err := job.Validate(state.weights)
			if err != nil {
				return Outcome{}, fmt.Errorf("validation after step %d: %w", state.Step, err)
			}
			state.record(metrics.Check{Epoch: state.Epoch, Seconds: seconds(), Loss: loss, Valid: valid}, job.Goal, job.Settings)
		}
		if state.Seconds = seconds(); job.Checkpoints != nil && state.Epoch < state.End {
			if err := job.Checkpoints.Checkpoint(state.write); err != nil {
				return Outcome{}, err
			}
		}
	}
	return Outcome{Weights: state.best, Curve: state.Curve, Best: state.Best, Derived: derived.size()}, nil
}

func start[B any](job Job[B]) (*state, error) {
	weights, err := job.Program.InitialWeights(job.Seed)
	if err == nil && job.Derivation != nil {
		var own Weights
		own, err = job.Derivation.backward.InitialWeights(job.Seed)
		weights = Sorted(append(weights, own...)...)
	}
	if err != nil {
		return nil, err
	}
	state := newState(weights, job.Settings)
	if job.Checkpoints != nil {
		_, err = job.Checkpoints.Resume(state.read)
	}
	return state, err
}

// trainEpoch returns the epoch's mean loss.
func trainEpoch[B any](job Job[B], state *state, sums gradients, derived *deriver) (float64, error) {
	runners := make([]*Runner[B], job.Together) // new ones, so that no carried state crosses a checkpoint
	for i := range runners {
		var err error
		if runners[i], err = job.Program.Runner(state.weights); err != nil {
			return 0, err
		}
	}
	sums.startEpoch(job.Settings.RareBoost)
	count, batches := job.Epoch(state.Epoch)
	if job.Smoke {
		count = min(count, smokeBatches)
	}
	noise := Stream(job.Seed, "dropout", state.Epoch)
	done, total := 0, 0.0
	for group := range prefetch(batches, count, job.Together) {
		for _, runner := range runners {
			runner.call.noise = noise.Uint64()
		}
		state.Step++
		at := float64(state.Epoch) + float64(done)/float64(count)
		loss, err := trainStep(job, state.step(at), runners, group, sums, derived)
		if err != nil {
			return 0, fmt.Errorf("step %d, in epoch %d: %w", state.Step, state.Epoch+1, err)
		}
		done, total = done+len(group), total+loss
		if job.Observe != nil {
			job.Observe(Status{Epoch: state.Epoch + 1, Epochs: state.End, Done: at / float64(state.End), Curve: state.Curve})
		}
	}
	return total / float64(max(done, 1)), nil
}

// prefetch makes up to count batches in the background, while the device works, and groups them by size.
func prefetch[B any](batches iter.Seq[B], count, size int) iter.Seq[[]B] {
	return func(yield func([]B) bool) {
		ready, stop := make(chan B, 2*size), make(chan struct{})
		defer close(stop)
		var failure error
		go func() {
			defer close(ready)
			defer Catch(&failure)
			left := count
			for batch := range batches {
				if left--; left < 0 {
					return
				}
				select {
				case ready <- batch:
				case <-stop:
					return
				}
			}
		}()
		var group []B
		for batch := range ready {
			if group = append(group, batch); len(group) == size {
				if !yield(group) {
					return
				}
				group = nil
			}
		}
		if failure != nil {
			panic(failure) // in the trainer's goroutine, which can report it
		}
		if len(group) > 0 {
			yield(group)
		}
	}
}
