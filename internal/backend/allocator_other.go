//go:build !linux || !cgo

package backend

func tuneAllocator() {}
