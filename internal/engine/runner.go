package engine

import (
	"errors"

	"github.com/gomlx/compute/dtypes"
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
	var result outputs
	defer release(result.free, &err)
	if err := r.run(batch, &result); err != nil {
		return err
	}
	read(result.values)
	return nil
}

// outputs are a call's results. The values are views of the tensors, and last until free.
type outputs struct {
	tensors []*tensors.Tensor
	values  [][]float32
}

func (o *outputs) free() (err error) {
	for _, t := range o.tensors {
		err = errors.Join(err, t.FinalizeAll())
	}
	return err
}

func (r *Runner[B]) run(batch B, into *outputs) (err error) {
	r.call.batch = batch
	if into.tensors, err = r.execute(); err != nil {
		return err
	}
	for _, t := range into.tensors {
		tensors.MustConstFlatData(t, func(flat []float32) { into.values = append(into.values, flat) })
	}
	if last := len(into.values) - 1; r.program.stateSize > 0 {
		copy(r.call.state, into.values[last])
		into.values = into.values[:last]
	}
	return nil
}

func (r *Runner[B]) execute() (_ []*tensors.Tensor, err error) {
	p, on := r.program, r.program.graph.Backend()
	device, done := backend.Borrow(on)
	defer done()
	in, err := p.takeInputs(device)
	if err != nil {
		return nil, err
	}
	defer in.pool.Put(in)
	for i, room := range in.flats {
		r.call.room = room
		flat := p.feeds[p.parameter(i).GetParameterName()](&r.call)
		if on.HasSharedBuffers() {
			err = dtypes.SafeCopyAnySlice(room, flat)
		} else if in.buffers[i], err = on.BufferFromFlatData(device, flat, p.parameter(i).Shape()); err == nil {
			defer release(in.buffers[i].Finalize, &err)
		}
		if err != nil {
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
