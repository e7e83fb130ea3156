package engine

import (
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/recnb/recnb/internal/backend"
)

// call is what a program's inputs are made from.
type call[B any] struct {
	weights Weights
	batch   B
	noise   uint64
	state   []float32
	room    any // the memory of the input at hand, which its feed may fill and return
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
	return &Runner[B]{program: p, call: call[B]{weights: weights, state: make([]float32, p.stateSize)}}, p.Compile()
}

// Run runs one batch and hands read the outputs, which are valid only during that call.
func (r *Runner[B]) Run(batch B, read func(outputs [][]float32)) (err error) {
	defer Catch(&err)
	r.call.batch = batch
	results, err := r.execute()
	if err != nil {
		return err
	}
	outputs := make([][]float32, len(results))
	for i, t := range results {
		defer release(t.FinalizeAll, &err)
		tensors.MustConstFlatData(t, func(flat []float32) { outputs[i] = flat })
	}
	if last := len(outputs) - 1; r.program.stateSize > 0 {
		copy(r.call.state, outputs[last])
		outputs = outputs[:last]
	}
	read(outputs)
	return nil
}

func (r *Runner[B]) execute() (_ []*tensors.Tensor, err error) {
	p := r.program
	device, done := backend.Borrow(p.graph.Backend())
	defer done()
	in, err := p.takeInputs(device)
	if err != nil {
		return nil, err
	}
	defer release(in.giveBack, &err)
	for i, room := range in.flats {
		r.call.room = room
		if err := in.set(i, p.feeds[parameter(p.graph, i).GetParameterName()](&r.call)); err != nil {
			return nil, err
		}
	}
	return p.graph.RunWithBuffers(in.buffers, make([]bool, len(in.buffers)), device), nil
}

// release frees device memory now: Go's collector does not see its size, and would let it pile up.
func release(finalize func() error, err *error) {
	if failed := finalize(); *err == nil {
		*err = failed
	}
}
