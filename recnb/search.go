package recnb

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/recnb/recnb/internal/settings"
)

// searchSteps are the changes that Tuned tries, one at a time. They are factors, so an arm without dropout keeps none.
var searchSteps = []struct {
	setting string
	factor  float64
}{{"Rate", 0.5}, {"Rate", 2}, {"Dropout", 0.5}, {"Dropout", 1.5}}

// tune replaces each arm's model by the one that scores best on validation data.
func (p studyPlan) tune(arms []*openArm, progress *studyProgress) {
	var all []*trial
	candidates, changes := make([][]*trial, len(arms)), map[*trial]string{}
	for i, a := range arms {
		if a.err != nil {
			continue
		}
		candidates[i] = []*trial{{model: a.model, seed: 1}}
		for _, step := range searchSteps {
			if model, change := a.model.scaled(step.setting, step.factor); model != nil {
				t := &trial{model: model, seed: 1}
				candidates[i], changes[t] = append(candidates[i], t), change
			}
		}
		all = append(all, candidates[i]...)
	}
	runTrials(all, progress)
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
			a.model, a.tuning = best.model, cmp.Or(changes[best], "unchanged")
		}
	}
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
	changed, err := openModelOn(m.openTask, model)
	if err != nil {
		return nil, ""
	}
	return changed, setting + " " + text
}
