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
	buffers []compute.Buffer // unless shared, those of the current call
	shared  bool             // the buffers are the flats' memory
	pool    *sync.Pool       // to return to
	graph   *graph.Graph
	device  compute.DeviceNum
}

// set gives parameter i its values.
func (in *inputs) set(i int, flat any) (err error) {
	if in.shared {
		return dtypes.SafeCopyAnySlice(in.flats[i], flat)
	}
	in.buffers[i], err = in.graph.Backend().BufferFromFlatData(in.device, flat, parameter(in.graph, i).Shape())
	return err
}

// giveBack ends a call.
func (in *inputs) giveBack() (err error) {
	for i, buffer := range in.buffers {
		if buffer != nil && !in.shared {
			release(buffer.Finalize, &err)
			in.buffers[i] = nil
		}
	}
	in.pool.Put(in)
	return err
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
	in = &inputs{make([]any, count), make([]compute.Buffer, count), p.graph.Backend().HasSharedBuffers(), pool, p.graph, device}
	for i := 0; i < count && err == nil; i++ {
		if shape := parameter(p.graph, i).Shape(); in.shared {
			in.buffers[i], in.flats[i], err = p.graph.Backend().NewSharedBuffer(device, shape)
		} else {
			in.flats[i] = dtypes.MakeAnySlice(shape.DType, shape.Size())
		}
	}
	return in, err
}

func parameter(g *graph.Graph, i int) *graph.Node {
	return g.GetParameterByHandle(graph.ParameterHandle(i))
}
