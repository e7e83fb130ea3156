package recnb

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/recnb/recnb/internal/settings"
	"github.com/recnb/recnb/internal/slurm"
)

// searchSteps are the changes that Tuned tries, one at a time. They are factors, so an arm without dropout keeps none.
var searchSteps = []struct {
	setting string
	factor  float64
}{{"Rate", 0.5}, {"Rate", 2}, {"Dropout", 0.5}, {"Dropout", 1.5}}

// candidate is a model that the search tries, with what it changed.
type candidate struct {
	model  *openModel
	change string
}

// candidates lists the model itself, and then each of the searchSteps that it takes.
func (m *openModel) candidates() []candidate {
	all := []candidate{{m, "unchanged"}}
	for _, step := range searchSteps {
		if model, change := m.scaled(step.setting, step.factor); model != nil {
			all = append(all, candidate{model, change})
		}
	}
	return all
}

// tune replaces each arm's model by the one that scores best on validation data.
func (p studyPlan) tune(arms []*openArm, progress *studyProgress) error {
	var all []*trial
	candidates, changes := make([][]*trial, len(arms)), map[*trial]string{}
	for i, a := range arms {
		if a.err != nil {
			continue
		}
		for _, c := range a.model.candidates() {
			t := &trial{model: c.model, seed: 1}
			candidates[i], changes[t] = append(candidates[i], t), c.change
		}
		all = append(all, candidates[i]...)
	}
	if err := p.runTrials(all, progress); err != nil {
		return err
	}
	for _, t := range all {
		if failure, ok := errors.AsType[*slurm.Failure](t.err); ok && !failure.OfRun {
			return fmt.Errorf("the search cannot choose without all its runs: %w", failure)
		}
	}
	merit := func(t *trial) float64 {
		value, _ := p.metric.Of(t.result.valid) // a failure shows when the arm is judged
		return p.metric.Sign() * value
	}
	for i, a := range arms {
		finished := slices.DeleteFunc(candidates[i], func(t *trial) bool { return t.err != nil })
		if len(finished) > 0 {
			best := slices.MaxFunc(finished, func(a, b *trial) int {
				return cmp.Compare(merit(a), merit(b))
			})
			a.model, a.tuning = best.model, changes[best]
		}
	}
	return nil
}

// scaled returns the model with one setting multiplied, or nil if it has no such setting or refuses the value.
func (m *openModel) scaled(setting string, factor float64) (*openModel, string) {
	at := slices.IndexFunc(m.settings, func(s Setting) bool { return s.Name == setting })
	if at < 0 {
		return nil, ""
	}
	value, err := strconv.ParseFloat(m.settings[at].Value, 64)
	text, model := strconv.FormatFloat(value*factor, 'g', 4, 64), settings.Clone(m.Model)
	if err != nil || value == 0 || settings.Set(model, setting, text) != nil {
		return nil, ""
	}
	changed, err := openModelFor(m.openTask, model, func() (string, error) { return m.backend, nil })
	if err != nil {
		return nil, ""
	}
	return changed, setting + " " + text
}
