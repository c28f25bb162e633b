package main

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// useHugePages asks for huge pages for the next 10 MB of the heap, since faulting in
// small ones is a tenth of a recording's cost. Advice holds only for what is mapped
// already, and Go maps its heap 4 MB at a time. So each piece of ballast is just too
// large for the room that there is, and leaves 4 MB more behind it.
func useHugePages() {
	const step, steps, hugePage, heapPage = 4 << 20, 3, 2 << 20, 8 << 10
	var ballast []byte
	for i := 1; i <= steps; i++ {
		ballast = make([]byte, i*step+heapPage)
	}
	start := uintptr(unsafe.Pointer(&ballast[0]))
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, 2*(steps+1)*step, unix.MADV_HUGEPAGE)
	// From the start of a huge page, a short run needs just one.
	runtime.KeepAlive(make([]byte, hugePage-(start+uintptr(len(ballast)))%hugePage))
}
