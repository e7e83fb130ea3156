package engine

import (
	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/recnb/recnb/internal/backend"
)

// call is what a program's inputs are made from.
type call[B any] struct {
	weights Weights
	batch   B
	noise   uint64
	state   []float32
	rows    [][]float32 // room for each lookup
}

// Runner runs a program on one stream of batches. It is not safe for concurrent use; make one per goroutine.
type Runner[B any] struct {
	program *Program[B]
	call    call[B]
}

// Runner returns a runner that reads the weights as they are at each call.
func (p *Program[B]) Runner(weights Weights) (*Runner[B], error) {
	if err := p.fits(weights); err != nil {
		return nil, err
	}
	r := &Runner[B]{program: p, call: call[B]{weights: weights, state: make([]float32, p.stateSize)}}
	for _, l := range p.lookups {
		r.call.rows = append(r.call.rows, make([]float32, l.node.Shape().Size()))
	}
	return r, p.Compile()
}

// Run runs one batch and hands read the outputs, which are valid only during that call.
func (r *Runner[B]) Run(batch B, read func(outputs [][]float32)) (err error) {
	defer Catch(&err)
	r.call.batch = batch
	results, err := r.execute()
	outputs := make([][]float32, len(results))
	for i, result := range results {
		defer release(result.FinalizeAll, &err)
		// The view lasts until the tensor is finalised.
		tensors.MustConstFlatData(result, func(flat []float32) { outputs[i] = flat })
	}
	if err != nil {
		return err
	}
	if r.program.stateSize > 0 {
		copy(r.call.state, outputs[len(outputs)-1])
		outputs = outputs[:len(outputs)-1]
	}
	read(outputs)
	return nil
}

func (r *Runner[B]) execute() (results []*tensors.Tensor, err error) {
	g := r.program.graph
	device, done := backend.Borrow(g.Backend())
	defer done()
	inputs := make([]compute.Buffer, g.NumParameters())
	for i := range inputs {
		parameter := g.GetParameterByHandle(graph.ParameterHandle(i))
		flat := r.program.feeds[parameter.GetParameterName()](&r.call)
		if inputs[i], err = g.Backend().BufferFromFlatData(device, flat, parameter.Shape()); err != nil {
			return nil, err
		}
		defer release(inputs[i].Finalize, &err)
	}
	return g.RunWithBuffers(inputs, make([]bool, len(inputs)), device), nil
}

// release frees device memory now: Go's collector does not see its size, and would let it pile up.
func release(finalize func() error, err *error) {
	if failed := finalize(); *err == nil {
		*err = failed
	}
}
