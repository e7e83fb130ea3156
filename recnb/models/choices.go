package models

import (
	"github.com/recnb/recnb/internal/settings"
	"github.com/recnb/recnb/recnb/blocks"
	"github.com/recnb/recnb/recnb/click"
)

// The choices that a model's slots take by name, on the command line and in a saved model.
func init() {
	settings.Register[click.Embeddings](click.Plain{Deviation: 0.05}, NewDualGraph(), NewOneGraph(blocks.GCN{}))
	settings.Register[click.Encoder](click.Concat{}, click.Mean{}, click.Sum{}, NewCoActionFields(), FieldWise{})
	settings.Register[click.Interest](PoolingInterest{}, NewDINInterest(), NewDIENInterest(), NewBSTInterest(), NewDSINInterest(),
		NewCSANInterest(), GRUInterest{}, CaserInterest{}, BERTInterest{}, NewGINInterest(), NewTGINInterest())
	settings.Register[click.Head](click.MLP{Hidden: []int{64, 32}, Product: true}, LRHead{}, FMHead{}, NewPNN().Head, NewAutoInt().Head, NewFiGNN().Head)
	settings.Register[Weigher](MetaNetwork{}, Gates{})
	settings.Register[blocks.Aggregator](blocks.LightGCN{}, blocks.GCN{}, blocks.NGCF{}, blocks.KGAT{}, blocks.HGAT{})
	settings.Register[blocks.Activation](blocks.ReLU{}, blocks.Sigmoidal{}, blocks.PReLU{}, blocks.Dice{}, LeakyPReLU{0.5})
}
