// Package engine runs models: it traces and compiles their graphs, keeps their weights on the host, and trains them.
// It knows no task and no model.
package engine

import (
	"slices"
	"strings"

	"gonum.org/v1/gonum/blas/gonum"
)

// Tensor is a named array on the host. It holds Floats or Ints.
type Tensor struct {
	Name   string
	Dims   []int
	Floats []float32
	Ints   []int32
}

// Row is a view of row i of a table.
func (t *Tensor) Row(i int32) []float32 {
	width := t.Dims[1]
	return t.Floats[int(i)*width : (int(i)+1)*width]
}

func (t *Tensor) meanOfSet(into []float32, sets Sets, id int32) {
	clear(into)
	for i, row := range sets.Of(id) {
		addScaled(into, sets.share(id, i), t.Row(row))
	}
}

func addScaled(into []float32, share float32, values []float32) {
	gonum.Implementation{}.Saxpy(len(values), share, values, 1, into, 1)
}

func scale(values []float32, by float32) { gonum.Implementation{}.Sscal(len(values), by, values, 1) }

// Weights are all the tensors of a model, sorted by name.
type Weights []*Tensor

// Find returns the tensor of that name, or nil.
func (w Weights) Find(name string) *Tensor {
	i, found := slices.BinarySearchFunc(w, name, func(t *Tensor, name string) int { return strings.Compare(t.Name, name) })
	if !found {
		return nil
	}
	return w[i]
}

// Sorted puts tensors in the order of Weights.
func Sorted(tensors ...*Tensor) Weights {
	slices.SortFunc(tensors, func(a, b *Tensor) int { return strings.Compare(a.Name, b.Name) })
	return tensors
}

// Size counts the floats.
func (w Weights) Size() int {
	size := 0
	for _, t := range w {
		size += len(t.Floats)
	}
	return size
}

// zeros returns weights of the same names and shapes.
func (w Weights) zeros() Weights {
	zeros := make(Weights, len(w))
	for i, t := range w {
		zeros[i] = &Tensor{Name: t.Name, Dims: t.Dims, Floats: makeTable[float32](len(t.Floats))}
	}
	return zeros
}

func (w Weights) copyFrom(source Weights) {
	for i, t := range source {
		copy(w[i].Floats, t.Floats)
	}
}
