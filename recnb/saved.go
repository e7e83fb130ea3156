package recnb

import (
	"fmt"
	"os"

	"github.com/google/renameio/v2"

	"github.com/recnb/recnb/internal/clicks"
	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/internal/settings"
	"github.com/recnb/recnb/internal/store"
	"github.com/recnb/recnb/recnb/behaviour"
	"github.com/recnb/recnb/recnb/click"
	"github.com/recnb/recnb/recnb/ranking"
)

// modelFormat is the version of a saved model's description and tensor names.
const modelFormat = 1

// description is what a model file holds beside the weights.
type description struct {
	Format     int       `json:"format"`
	Type       string    `json:"type"`
	Settings   []Setting `json:"settings"`
	Backend    string    `json:"backend"`
	RemoveSeen bool      `json:"remove_seen"`
	// Element 0 of each list is padding.
	Users  []string `json:"users"`
	Items  []string `json:"items"`
	Titles []string `json:"titles"`
	// Click is the fields of a click model, and nil for a next-item model.
	Click *clicks.Schema `json:"click,omitempty"`
}

func readModel(path string) (description, engine.Weights, error) {
	file, err := os.ReadFile(path)
	if err != nil {
		return description{}, nil, err
	}
	d, weights, err := engine.Read[description](file)
	switch {
	case err != nil:
		err = fmt.Errorf("%s: %w", path, err)
	case d.Format != modelFormat:
		err = fmt.Errorf("%s has model format %d, and this recnb reads format %d", path, d.Format, modelFormat)
	case len(d.Users) < 2 || len(d.Items) < 2 || len(d.Titles) != len(d.Items):
		err = fmt.Errorf("%s lacks its lists of users and items", path)
	case d.Click != nil && !d.Click.Fits(len(d.Users)-1, len(d.Items)-1):
		err = fmt.Errorf("%s has fields that do not fit its lists of users and items", path)
	}
	return d, weights, err
}

// Save writes the trained model to one file, with its settings, raw ids and titles. Load reads it.
func (r Run) Save(path string) error {
	trained, err := r.Trained()
	if err != nil {
		return err
	}
	file, err := renameio.NewPendingFile(path, renameio.WithPermissions(0o644))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }() // does nothing once the file is in place
	if err := engine.Write(file, trained.description, trained.weights); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

// Load reads a saved model. A file holds no code, so kind supplies it: Load(path, models.NewSASRec()).
// The file's settings replace kind's. It needs neither the data nor the store.
func Load(path string, kind Model) (*Trained, error) {
	d, weights, err := readModel(path)
	if err != nil {
		return nil, err
	}
	if d.Type != typeName(kind) {
		return nil, fmt.Errorf("%s holds a %s, not a %s", path, d.Type, typeName(kind))
	}
	model := settings.Clone(kind)
	if err := settings.Restore(model, d.Settings); err != nil {
		return nil, fmt.Errorf("%s %w", path, err)
	}
	if stats := (ranking.Stats{Users: len(d.Users) - 1, Items: len(d.Items) - 1}); d.Click == nil {
		err = kindOf(model).settle(behaviour.Stats{Stats: stats})
	} else {
		err = clicks.Settle(model, click.Stats{Stats: stats})
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return newTrained(model, d, weights)
}

// Stored loads the model of any run in the store, also an outdated one, by the key that "recnb store list" shows.
func Stored(key string, kind Model) (*Trained, error) {
	s, err := store.Default()
	if err != nil {
		return nil, err
	}
	entry, err := s.ByKey(key)
	if err != nil {
		return nil, err
	}
	if entry.Step.Kind != "run" {
		return nil, fmt.Errorf("%s is a stored %s, not a run", key, entry.Step.Kind)
	}
	return Load(entry.Path(modelFile), kind)
}
