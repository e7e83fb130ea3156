package backend

import (
	"sync"

	"github.com/gomlx/compute"
)

// idle maps a back end to a channel of its devices that are not in use. XLA runs one program at a time on a device,
// so its CPU back end is started with a device for each core.
var idle sync.Map

func lend(from compute.Backend, count int) {
	devices := make(chan compute.DeviceNum, count)
	for device := range count {
		devices <- compute.DeviceNum(device)
	}
	idle.Store(from, devices)
}

// Borrow waits for a device to run one program on. The caller gives it back with done.
func Borrow(from compute.Backend) (device compute.DeviceNum, done func()) {
	found, ok := idle.Load(from)
	if !ok {
		return 0, func() {}
	}
	devices := found.(chan compute.DeviceNum)
	device = <-devices
	return device, func() { devices <- device }
}
