//go:build linux && cgo

package backend

/*
#include <limits.h>
#include <malloc.h>

static void keep_freed_memory(void) {
#ifdef __GLIBC__
	mallopt(M_MMAP_MAX, 0);
	mallopt(M_TRIM_THRESHOLD, INT_MAX);
	mallopt(M_TOP_PAD, 64 << 20); // a thread's heap has that size, and is otherwise unmapped whenever it is empty
#endif
}

static void return_freed_memory(void) {
#ifdef __GLIBC__
	malloc_trim(0);
#endif
}
*/
import "C"

// tuneAllocator makes glibc reuse XLA's large buffers. By default it hands them back to the
// kernel after each training step, and the next step faults every page in again.
func tuneAllocator() { C.keep_freed_memory() }

// ReturnFreedMemory gives the kernel what XLA has freed, such as the compiler's working memory.
func ReturnFreedMemory() { C.return_freed_memory() }
