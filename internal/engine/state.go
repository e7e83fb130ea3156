package engine

import (
	"io"
	"strconv"

	"github.com/recnb/recnb/recnb/metrics"
	"github.com/recnb/recnb/recnb/optimize"
)

// state is all that a run needs to go on from the end of an epoch.
type state struct {
	position
	weights, first, second, best Weights
}

// position is the part of the state that is not tensors.
type position struct {
	Epoch, Step int     // finished so far
	AnnealFrom  int     // the epoch at which the rate starts to fall
	End         int     // the epoch at which the run ends
	Seconds     float64 // spent so far
	Curve       []metrics.Check
	Best        int
}

func newState(weights Weights, settings optimize.Settings) *state {
	s := &state{weights: weights, first: weights.zeros(), second: weights.zeros(), best: weights.zeros()}
	s.End, s.AnnealFrom = settings.Epochs, settings.Epochs
	if settings.Anneal {
		s.AnnealFrom /= 2
	}
	return s
}

// rateShare is the share of the full rate at a point of the run, counted in epochs.
func (s *state) rateShare(at float64) float64 {
	if at < float64(s.AnnealFrom) {
		return 1
	}
	return (float64(s.End) - at) / float64(s.End-s.AnnealFrom)
}

// step describes the step at a point of the run.
func (s *state) step(at float64) Step {
	return Step{Weights: s.weights, First: s.first, Second: s.second, Number: s.Step, RateShare: s.rateShare(at)}
}

// record keeps the weights if the check is the best so far, and brings the end forward when patience runs out.
func (s *state) record(check metrics.Check, goal string, settings optimize.Settings) {
	s.Curve = append(s.Curve, check)
	last := len(s.Curve) - 1
	if last == 0 || check.Valid[goal] > s.Curve[s.Best].Valid[goal] {
		s.Best = last
		s.best.copyFrom(s.weights)
	}
	if settings.Patience == 0 || last-s.Best < settings.Patience || s.Epoch >= s.AnnealFrom {
		return
	}
	s.AnnealFrom, s.End = s.Epoch, s.Epoch
	if settings.Anneal {
		s.End += max(1, s.Epoch/3)
	}
}

// tensors lists all four sets under names that keep their order.
func (s *state) tensors() Weights {
	var all Weights
	for i, set := range []Weights{s.weights, s.first, s.second, s.best} {
		for _, t := range set {
			all = append(all, &Tensor{Name: strconv.Itoa(i) + t.Name, Dims: t.Dims, Floats: t.Floats})
		}
	}
	return all
}

func (s *state) write(w io.Writer) error { return Write(w, s.position, s.tensors()) }

func (s *state) read(r io.Reader) (err error) {
	s.position, err = ReadInto[position](r, s.tensors())
	return err
}
