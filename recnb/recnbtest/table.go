package recnbtest

import (
	"github.com/recnb/recnb/plots"
	"github.com/recnb/recnb/recnb"
)

// Table is Check for a cell: recnb.Show(recnbtest.Table(model)) runs the checks and shows their outcomes.
func Table(model recnb.Model, claims ...Claim) plots.View { return table{model, claims} }

type table struct {
	model  recnb.Model
	claims []Claim
}

func (t table) Figures() ([]plots.Figure, error) {
	report, err := Check(t.model, t.claims...)
	if err != nil {
		return nil, err
	}
	return report.Figures()
}
