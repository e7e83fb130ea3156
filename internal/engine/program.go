package engine

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/recnb/recnb/internal/backend"
	"github.com/recnb/recnb/recnb/blocks"
)

// Program is a traced graph for batches of one shape. It holds no weights, so runs with other seeds can share it,
// also at the same time.
type Program[B any] struct {
	graph      *graph.Graph
	compile    func() error
	feeds      map[string]func(*call[B]) any // the flat values of each graph parameter, by its name
	tables     map[string]tableSpec
	lookups    []lookup[B]
	variables  []*model.Variable
	learned    []string // the variables whose gradients a training program returns
	tracked    []string // those whose new values it returns, such as running means
	stateSize  int
	idleInputs sync.Map // from a device to a sync.Pool of *inputs
	// initial guards store, whose variables are initialised anew for each seed.
	initial sync.Mutex
	store   *model.Store
}

type tableSpec struct {
	blocks.Table
	rows int
}

// lookup is one read of embedding rows.
type lookup[B any] struct {
	table string
	column[B]
	node *graph.Node
}

// column is an input of ids.
type column[B any] struct {
	ids func(B) []int32
	Vocabulary
}

// Trace builds a program that returns what build returns. It is compiled on first use.
func Trace[B any](on compute.Backend, build func(*Tracer[B]) []*graph.Node) (*Program[B], error) {
	return trace(on, false, func(t *Tracer[B]) []*graph.Node {
		outputs := build(t)
		t.bindVariables()
		return outputs
	})
}

// TraceTraining builds a program that returns the scalar loss, then its gradient for each lookup and
// trainable variable, then the new value of each variable that the graph changes. Losses that blocks add are included.
func TraceTraining[B any](on compute.Backend, build func(*Tracer[B]) *graph.Node) (*Program[B], error) {
	return trace(on, true, func(t *Tracer[B]) []*graph.Node {
		loss := blocks.WithAddedLosses(build(t))
		outputs := append([]*graph.Node{loss}, t.gradients(loss)...)
		for _, v := range t.program.variables {
			if v.ChangedInGraph(t.Graph) {
				outputs, t.program.tracked = append(outputs, v.NodeValue(t.Graph)), append(t.program.tracked, v.Path())
			}
		}
		return outputs
	})
}

// gradients differentiates a scalar by each lookup, and then by each trainable variable.
func (t *Tracer[B]) gradients(loss *graph.Node) []*graph.Node {
	var learned []*graph.Node
	for _, l := range t.program.lookups {
		learned = append(learned, l.node)
	}
	for _, v := range t.bindVariables() {
		learned = append(learned, v.NodeValue(t.Graph))
		t.program.learned = append(t.program.learned, v.Path())
	}
	return autodiff.Gradient(loss, learned...)
}

func trace[B any](on compute.Backend, training bool, build func(*Tracer[B]) []*graph.Node) (*Program[B], error) {
	p, err := traceOnce(on, training, build)
	if err != nil && strings.Contains(err.Error(), productName) {
		if _, named := traceOnce(namingBackend{on}, training, build); named != nil && strings.Contains(named.Error(), withShapes) {
			return nil, named
		}
	}
	return p, err
}

func traceOnce[B any](on compute.Backend, training bool, build func(*Tracer[B]) []*graph.Node) (_ *Program[B], err error) {
	g := graph.NewGraph(on, "recnb")
	g.SetTraced(true)
	defer catchIn(g, &err)
	// SplitMix64 is a few operations; GoMLX's default generator is hundreds, which XLA is slow to compile.
	store := model.NewStore().WithRNGAlgorithm(compute.RNGSplitMix64)
	p := &Program[B]{graph: g, store: store, feeds: map[string]func(*call[B]) any{}, tables: map[string]tableSpec{}}
	t := &Tracer[B]{Graph: g, store: store, program: p, ids: map[*graph.Node]column[B]{}}
	model.SetStore(g, store)
	store.SetTraining(g, training)
	blocks.SetRowFeeder(g, t)
	outputs := build(t)
	if t.carried != nil {
		outputs = append(outputs, t.carried)
	}
	p.compile = sync.OnceValue(func() (err error) {
		defer Catch(&err)
		defer backend.ReturnFreedMemory()
		return g.Compile(outputs...)
	})
	return p, nil
}

// Compile compiles the program now, if that has not happened yet.
func (p *Program[B]) Compile() error { return p.compile() }

func isRandomState(v *model.Variable) bool {
	return strings.HasPrefix(v.Name(), model.RNGStateVariablePrefix)
}

// fits reports whether the weights have every tensor that the program reads, in the right shape.
func (p *Program[B]) fits(weights Weights) error {
	check := func(name string, dims ...int) error {
		if t := weights.Find(name); t == nil || t.Floats == nil || !slices.Equal(t.Dims, dims) {
			return fmt.Errorf("the model needs weights %q of shape %v, and the trained ones have none", name, dims)
		}
		return nil
	}
	for _, l := range p.lookups {
		if err := check(l.table, p.tables[l.table].rows, p.tables[l.table].Width); err != nil {
			return err
		}
	}
	for _, v := range p.variables {
		if err := check(v.Path(), v.Shape().Dimensions...); err != nil {
			return err
		}
	}
	return nil
}
