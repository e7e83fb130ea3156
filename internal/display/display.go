// Package display sends figures, notices and progress to a GoNB notebook or a terminal.
package display

import "github.com/recnb/recnb/plots"

func InNotebook() bool          { return false }
func Show(f plots.Figure) error { return nil }
func Notice(text string)        {}

type Progress struct{}

func NewProgress(title string) *Progress               { return &Progress{} }
func (p *Progress) Update(done float64, status string) {}
func (p *Progress) SetFigure(f plots.Figure)           {}
func (p *Progress) Close(summary string)               {}
