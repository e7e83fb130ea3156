package engine

import (
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/recnb/recnb/internal/backend"
)

// InitialWeights draws the weights that training starts from. They are the same on every back end.
func (p *Program[B]) InitialWeights(seed uint64) (Weights, error) {
	all, err := p.initialVariables(seed)
	if err != nil {
		return nil, err
	}
	for name, spec := range p.tables {
		table := &Tensor{Name: name, Dims: []int{spec.rows, spec.Width}, Floats: makeTable[float32](spec.rows * spec.Width)}
		random := Stream(seed, "table "+name, 0)
		for i := spec.Width; i < len(table.Floats); i++ { // row 0 is padding
			table.Floats[i] = float32(random.NormFloat64() * spec.Deviation)
		}
		all = append(all, table)
	}
	spareMemory(all)
	return Sorted(all...), nil
}

// initialVariables runs the variables' own initialisers on the go back end, which compiles at once.
func (p *Program[B]) initialVariables(seed uint64) (all []*Tensor, err error) {
	defer Catch(&err)
	host, err := backend.Open("go")
	if err != nil {
		return nil, err
	}
	p.initial.Lock()
	defer p.initial.Unlock()
	if err := p.store.SetRNGStateFromSeed(Stream(seed, "variables", 0).Int64()); err != nil {
		return nil, err
	}
	given := make([]bool, len(p.variables)) // made with a value, not an initialiser
	for i, v := range p.variables {
		given[i] = v.HasValue()
	}
	if err := p.store.InitializeVariables(host, nil); err != nil {
		return nil, err
	}
	for i, v := range p.variables {
		values := tensors.MustCopyFlatData[float32](v.MustValue())
		all = append(all, &Tensor{Name: v.Path(), Dims: v.Shape().Dimensions, Floats: values})
		if !given[i] {
			if err := v.Reset(); err != nil {
				return nil, err
			}
		}
	}
	return all, nil
}
