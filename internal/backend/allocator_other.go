//go:build !linux || !cgo

package backend

func tuneAllocator() {}

// ReturnFreedMemory does nothing here, where the allocator is left as it is.
func ReturnFreedMemory() {}
