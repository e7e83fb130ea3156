// Package graphtest runs small graphs for tests, as a plain GoMLX program would.
package graphtest

import (
	"hash/crc32"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/internal/backend"
	"github.com/recnb/recnb/internal/testenv"
)

// Build makes a graph's outputs, all of float32.
type Build = func(scope *model.Scope, g *Graph) []*Node

// Model holds variables from one run to the next.
type Model struct{ *model.Store }

// New returns a model whose variables always start the same.
func New() Model {
	store := model.NewStore()
	store.SetParam(model.ParamInitialSeed, int64(1))
	return Model{store}
}

// Run returns the flat outputs.
func (m Model) Run(build Build) (outputs [][]float32) {
	for _, t := range testenv.Must(model.CallOnceN(testenv.Must(backend.Open(testenv.Must(backend.Name()))), m.Store, build)) {
		outputs = append(outputs, tensors.MustCopyFlatData[float32](t))
	}
	return outputs
}

// Run runs a graph at its initial weights.
func Run(build Build) [][]float32 { return New().Run(build) }

// Scrambled runs a graph with weights that follow from their names, so that no bias is zero.
func Scrambled(build Build) [][]float32 {
	m := New()
	m.Run(build)
	for name := range m.Sizes() {
		random := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(name))), 1))
		m.Set(name, func(int) float32 { return random.Float32() - 0.5 })
	}
	return m.Run(build)
}

// Set overwrites a variable, by its path.
func (m Model) Set(name string, value func(index int) float32) {
	v := m.GetVariable(name)
	flat := make([]float32, v.Shape().Size())
	for i := range flat {
		flat[i] = value(i)
	}
	testenv.Must(0, v.SetValue(tensors.FromFlatDataAndDimensions(flat, v.Shape().Dimensions...)))
}

// Get returns a variable's flat values, by its path.
func (m Model) Get(name string) []float32 {
	return tensors.MustCopyFlatData[float32](testenv.Must(m.GetVariable(name).Value()))
}

// Sizes gives the size of each learned variable, by its path.
func (m Model) Sizes() map[string]int {
	sizes := map[string]int{}
	for v := range m.IterVariables() {
		if v.Trainable {
			sizes[v.Path()] = v.Shape().Size()
		}
	}
	return sizes
}

// Gradients returns, by path, the gradient of a scalar at the initial weights, for each variable that it depends on.
func Gradients(loss func(scope *model.Scope, g *Graph) *Node) map[string][]float32 {
	m, gradients := New(), map[string][]float32{}
	var names []string
	outputs := m.Run(func(scope *model.Scope, g *Graph) []*Node {
		total := loss(scope, g)
		var weights []*Node
		for name := range m.Sizes() {
			names, weights = append(names, name), append(weights, m.GetVariable(name).NodeValue(g))
		}
		return autodiff.Gradient(total, weights...)
	})
	for i, values := range outputs {
		if slices.ContainsFunc(values, func(v float32) bool { return v != 0 }) {
			gradients[names[i]] = values
		}
	}
	return gradients
}

// Waves is a fixed tensor of assorted values.
func Waves(g *Graph, dims ...int) *Node {
	return Sin(MulScalar(IotaFull(g, shapes.Make(dtypes.Float32, dims...)), 1.7))
}

// Alike allows for rounding.
func Alike(a, b []float32) bool {
	return slices.EqualFunc(a, b, func(x, y float32) bool { return math.Abs(float64(x-y)) < 2e-5*max(1, math.Abs(float64(x))) })
}

// Near fails the test unless the values are Alike.
func Near(t *testing.T, what string, got []float32, want ...float32) {
	t.Helper()
	if !Alike(got, want) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

// Finite fails the test on a NaN or an infinity.
func Finite(t *testing.T, what string, values []float32) {
	t.Helper()
	if slices.ContainsFunc(values, func(v float32) bool { return math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) }) {
		t.Errorf("%s is %v", what, values)
	}
}
