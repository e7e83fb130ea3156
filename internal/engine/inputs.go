package engine

import (
	"sync"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"
)

// inputs is room for all of a program's parameters, used again from call to call. Where the device is the CPU it reads
// that very memory, so that a call allocates and transfers nothing.
type inputs struct {
	flats   []any
	buffers []compute.Buffer // on a device with memory of its own, those of the current call
	pool    *sync.Pool       // to return to
}

// takeInputs returns inputs that no other call is using. The collector frees those that lie idle.
func (p *Program[B]) takeInputs(device compute.DeviceNum) (in *inputs, err error) {
	found, ok := p.idleInputs.Load(device)
	if !ok {
		found, _ = p.idleInputs.LoadOrStore(device, new(sync.Pool))
	}
	pool, count := found.(*sync.Pool), p.graph.NumParameters()
	if idle, ok := pool.Get().(*inputs); ok {
		return idle, nil
	}
	in = &inputs{make([]any, count), make([]compute.Buffer, count), pool}
	for i := 0; i < count && err == nil; i++ {
		if shape := p.parameter(i).Shape(); p.graph.Backend().HasSharedBuffers() {
			in.buffers[i], in.flats[i], err = p.graph.Backend().NewSharedBuffer(device, shape)
		} else {
			in.flats[i] = dtypes.MakeAnySlice(shape.DType, shape.Size())
		}
	}
	return in, err
}

func (p *Program[B]) parameter(i int) *graph.Node {
	return p.graph.GetParameterByHandle(graph.ParameterHandle(i))
}
