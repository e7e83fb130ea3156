// Package sources carries the library's own source into every program that links it, so that
// stored results can be keyed on the code that made them. The library itself starts at recnb/.
package sources

import "embed"

// Files holds go.mod and the folders whose code can change a result.
//
//go:embed go.mod datasets recnb internal
var Files embed.FS

// Rest holds what a lab needs besides Files. The linker drops it from programs that do not use it.
//
//go:embed go.sum sources.go plots tools/kernel.mod tools/kernel.sum
var Rest embed.FS
