package prefault

// Anything more would have this package initialised after the libraries.
import (
	"syscall"
	"unsafe"
)

const (
	populateWrite = 23      // MADV_POPULATE_WRITE, which changes no page's content
	ahead         = 2 << 20 // what a run with no work to do allocates
	step          = 256 << 10
)

// frontier is too large for a size class, so it lies where the heap grows next.
var frontier *[40 << 10]byte

func init() {
	frontier = new([40 << 10]byte)
	start := uintptr(unsafe.Pointer(frontier))
	go func() {
		for at := start; at < start+ahead; at += step {
			_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, at, step, populateWrite) // a refusal costs only the gain
		}
	}()
}
