package recnb

import (
	"github.com/recnb/recnb/internal/settings"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/optimize"
)

// The choices that a setting takes by name, on the command line and in a saved model.
func init() {
	settings.Register[blocks.Loss](blocks.CrossEntropy{}, blocks.Binary{}, blocks.BPR{}, blocks.BPRMax{Penalty: 1}, blocks.TOP1{}, blocks.TOP1Max{})
	settings.Register[optimize.Optimizer](optimize.Adam{Beta1: 0.9, Beta2: 0.999}, optimize.Adagrad{})
}
