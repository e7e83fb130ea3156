// Package recnbtest holds the checks that every model must pass, a user's too.
package recnbtest

import (
	"errors"
	"fmt"
	"slices"

	"github.com/recnb/recnb/internal/backend"
	"github.com/recnb/recnb/internal/engine"
	"github.com/recnb/recnb/plots"
	"github.com/recnb/recnb/recnb"
)

// Claim tells the suite something about a model that it cannot see.
type Claim int

// IgnoresHistory is for a model, such as popularity, that is not meant to learn what follows what.
// On planted data it only has to beat chance.
const IgnoresHistory Claim = iota + 1

// Outcome is the result of one check.
type Outcome struct {
	Check  string
	Detail string // what was measured, or why the check does not apply
	Err    error  // nil if it passed
}

// Report is the outcome of every check.
type Report struct {
	Model, Backend string
	Outcomes       []Outcome
}

// Check trains the model on small made-up logs and runs every check, on the default back end.
// The model's own settings are used, so a narrow model is checked sooner.
func Check(model recnb.Model, claims ...Claim) (*Report, error) {
	name, err := backend.Name()
	if err != nil {
		return nil, err
	}
	s, err := newSubject(model, name, slices.Contains(claims, IgnoresHistory))
	if err != nil {
		return nil, err
	}
	// A graph that cannot be built would fail every check alike.
	if _, err := s.trained(); errors.As(err, new(*engine.MistakeError)) {
		return nil, fmt.Errorf("%s: %w", model.Name(), err)
	}
	report := &Report{Model: model.Name(), Backend: name}
	for _, check := range []struct {
		name string
		run  func(*subject) (string, error)
	}{
		{"padding", padding}, {"batch independence", batchIndependence}, {"short histories", shortHistories},
		{"causality", causality}, {"repeatability", repeatability}, {"finite gradients", finiteGradients},
		{"save and load", saveAndLoad}, {"floor on planted data", floorOnPlanted}, {"ceiling on noise", ceilingOnNoise},
	} {
		detail, err := check.run(s)
		report.Outcomes = append(report.Outcomes, Outcome{check.name, detail, err})
	}
	return report, nil
}

// Err joins the failures, or is nil if every check passed. In a Go test, fail on it.
func (r *Report) Err() error {
	var failures []error
	for _, o := range r.Outcomes {
		if o.Err != nil {
			failures = append(failures, fmt.Errorf("%s on %s, %s: %w", r.Model, r.Backend, o.Check, o.Err))
		}
	}
	return errors.Join(failures...)
}

// Figures shows the outcomes as a table.
func (r *Report) Figures() ([]plots.Figure, error) {
	table := plots.Table{Title: fmt.Sprintf("Checks of %s on %s", r.Model, r.Backend), Columns: []string{"Check", "Outcome", "Detail"}}
	for _, o := range r.Outcomes {
		outcome, detail := "passed", o.Detail
		if o.Err != nil {
			outcome, detail = "FAILED", o.Err.Error()
		}
		table.Rows = append(table.Rows, []plots.Cell{plots.Text(o.Check), plots.Text(outcome), plots.Text(detail)})
	}
	return table.Figures()
}
