package settings

import (
	"fmt"
	"slices"

	"github.com/recnb/recnb/internal/store"
)

// Restore gives a model the settings that Flatten once listed. A setting that has been added since takes its zero value, and
// not today's default, so a new setting must keep the older behaviour at zero.
func Restore(model any, saved []store.Part) error {
	for _, part := range saved {
		if current, _ := Flatten(model); slices.Contains(current, part) {
			continue
		}
		if err := Set(model, part.Name, part.Value); err != nil {
			return fmt.Errorf("was saved with %s = %s; give Load a model that has it: %w", part.Name, part.Value, err)
		}
	}
	// From the last, so that a slot is emptied after the settings inside it.
	for _, zero := range slices.Backward(flatten(model, true).parts) {
		if slices.ContainsFunc(saved, func(part store.Part) bool { return part.Name == zero.Name }) {
			continue
		}
		if err := Set(model, zero.Name, zero.Value); err != nil {
			return fmt.Errorf("was saved before the model had %s: %w", zero.Name, err)
		}
	}
	return nil
}
