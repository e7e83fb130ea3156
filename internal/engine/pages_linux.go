package engine

import "syscall"

// adviseHugePages is a hint. A kernel without huge pages refuses it, and the memory works as before.
func adviseHugePages(memory []byte) { _ = syscall.Madvise(memory, syscall.MADV_HUGEPAGE) }
