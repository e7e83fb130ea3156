package recnb

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"strconv"

	"github.com/gomlx/compute"

	"github.com/recnb/recnb/internal/backend"
	"github.com/recnb/recnb/internal/fingerprint"
	"github.com/recnb/recnb/internal/settings"
	"github.com/recnb/recnb/internal/store"
)

// Model is a pointer to a struct of settings that is also a Network or a Counter of package ranking or click.
// It may implement that package's Adapter, ranking.Checker and Ablatable.
type Model interface {
	Name() string
}

// Setting is one of a model's settings, by its path, such as {"Negatives.Count", "256"}.
type Setting = store.Part

// Backend starts the back end that training uses, for GoMLX code of your own. It is shared: do not finalize it.
func Backend() (compute.Backend, error) {
	name, err := backend.Name()
	if err != nil {
		return nil, err
	}
	return backend.Open(name)
}

// noBackend is the back end of counted models.
const noBackend = "none"

// openModel is a model with its defaults filled in for a task. Runs with different seeds share it, and so share
// its compiled programs.
type openModel struct {
	Model
	*openTask
	settings []Setting
	backend  string
	code     fingerprint.Code
	learner
}

func openModelOn(task *openTask, model Model) (*openModel, error) {
	return openModelFor(task, model, backend.Name)
}

// openModelFor asks for the back end's name only if the model needs one.
func openModelFor(task *openTask, model Model, backendName func() (string, error)) (*openModel, error) {
	if value := reflect.ValueOf(model); model == nil || value.Kind() == reflect.Pointer && value.IsNil() {
		return nil, errors.New("the model is nil")
	}
	m := &openModel{Model: settings.Clone(model), openTask: task, backend: noBackend}
	var err error
	if !task.counts(model) {
		if m.backend, err = backendName(); err != nil {
			return nil, err
		}
	}
	if m.learner, m.code, err = task.prepareModel(m.Model, m.backend); err != nil {
		return nil, err
	}
	var volatile string
	m.settings, volatile = settings.Flatten(m.Model)
	m.code.Volatile = cmp.Or(m.code.Volatile, volatile)
	return m, nil
}

// step is the key of the model's run with a seed.
func (m *openModel) step(seed int) store.Step {
	parts := slices.Concat([]Setting{{Name: "training data", Value: m.trainingHash()}}, m.settings, m.code.Parts)
	if m.backend != noBackend {
		parts = append(parts, Setting{Name: "seed", Value: strconv.Itoa(seed)}, Setting{Name: "back end", Value: m.backend},
			Setting{Name: "XLA plugin", Value: backend.PluginFor(m.backend).Version})
	}
	return store.Step{Kind: "run", Name: m.Name() + " on " + m.source.Name(), Parts: parts, Volatile: m.code.Volatile}
}
