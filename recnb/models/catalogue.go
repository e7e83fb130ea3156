package models

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/recnb/recnb/recnb"
)

var catalogue = map[string]func() recnb.Model{
	"popularity": func() recnb.Model { return NewPopularity() },
	"itemknn":    func() recnb.Model { return NewItemKNN() },
	"sasrec":     func() recnb.Model { return NewSASRec() },
	"markov":     func() recnb.Model { return NewMarkov() },
	"fpmc":       func() recnb.Model { return NewFPMC() },
	"gru4rec":    func() recnb.Model { return NewGRU4Rec() },
	"caser":      func() recnb.Model { return NewCaser() },
	"bert4rec":   func() recnb.Model { return NewBERT4Rec() },
	"pooling":    func() recnb.Model { return NewPooling() },
	"din":        func() recnb.Model { return NewDIN() },
	"dien":       func() recnb.Model { return NewDIEN() },
	"bst":        func() recnb.Model { return NewBST() },
	"dsin":       func() recnb.Model { return NewDSIN() },
	"csan":       func() recnb.Model { return NewCSAN() },
	"can":        func() recnb.Model { return NewCAN() },
	"fwseqblock": func() recnb.Model { return NewFwSeqBlock() },
	"lr":         func() recnb.Model { return NewLR() },
	"fm":         func() recnb.Model { return NewFM() },
	"deepfm":     func() recnb.Model { return NewDeepFM() },
	"pnn":        func() recnb.Model { return NewPNN() },
	"autoint":    func() recnb.Model { return NewAutoInt() },
	"fignn":      func() recnb.Model { return NewFiGNN() },
	"gin":        func() recnb.Model { return NewGIN() },
	"tgin":       func() recnb.Model { return NewTGIN() },
	"dgenn":      func() recnb.Model { return NewDGENN() },

	"bpr":               func() recnb.Model { return NewBPR() },
	"lightgcn":          func() recnb.Model { return NewLightGCN() },
	"lightgcn-merged":   func() recnb.Model { return NewMergedLightGCN() },
	"lightgcn-weighted": func() recnb.Model { return NewWeightedLightGCN() },
	"sgl":               func() recnb.Model { return NewSGL() },
	"cml":               func() recnb.Model { return NewCML() },
}

// Names lists the names that ByName takes.
func Names() []string { return slices.Sorted(maps.Keys(catalogue)) }

// ByName returns a model at its defaults, such as "sasrec".
func ByName(name string) (recnb.Model, error) {
	build, found := catalogue[strings.ToLower(name)]
	if !found {
		return nil, fmt.Errorf("there is no model %q; the models are %s", name, strings.Join(Names(), ", "))
	}
	return build(), nil
}
