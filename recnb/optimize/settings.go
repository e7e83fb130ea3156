// Package optimize holds the settings of the trainer and its optimisers. They are plain Go over slices, because
// weights stay on the host: a step then updates only the embedding rows that it touched.
package optimize

import (
	"errors"
	"fmt"
	"math"
)

// Settings say how long and how fast to train. Models embed them.
type Settings struct {
	Optimizer Optimizer
	Rate      float64 // the learning rate
	// Anneal holds the rate for the first half of the run and then lowers it linearly to 0.
	Anneal bool
	// RareBoost makes up for moving only the rows of a table that a step touches. Ordinary Adam moves a row that is touched
	// once in n steps about √n times as far, and so does this, but at most RareBoost times. Up to 1 it does nothing.
	RareBoost float64
	// L2 adds this multiple of a weight to its gradient, in the steps that touch it.
	L2 float64
	// Epochs is the most passes over the training data.
	Epochs int
	// CheckEvery is the number of epochs between checks on validation data. The first and last are always checked.
	CheckEvery int
	// Patience is the number of checks without a gain that ends the run, after a short anneal if Anneal is set.
	// With 0 all epochs run. Either way the weights of the best check are kept.
	Patience int
}

// Check names the first setting that is out of range.
func (s Settings) Check() error {
	switch {
	case s.Optimizer == nil:
		return errors.New("the model has no Optimizer")
	case !(s.Rate > 0):
		return fmt.Errorf("the setting Rate is %v; it must be above 0", s.Rate)
	}
	return errors.Join(AtLeast("Epochs", s.Epochs, 1), AtLeast("CheckEvery", s.CheckEvery, 1),
		AtLeast("Patience", s.Patience, 0), AtLeast("L2", s.L2, 0), AtLeast("RareBoost", s.RareBoost, 0))
}

// AtLeast is an error that names a setting if its value is below least.
func AtLeast[Number int | float64](setting string, value, least Number) error {
	if value < least || math.IsNaN(float64(value)) {
		return fmt.Errorf("the setting %s is %v; it must be %v or more", setting, value, least)
	}
	return nil
}

// Share is an error that names a setting unless its value is from 0 up to, but not including, 1.
func Share(setting string, value float64) error {
	if !(value >= 0 && value < 1) {
		return fmt.Errorf("the setting %s is %v; it must be at least 0 and below 1", setting, value)
	}
	return nil
}
