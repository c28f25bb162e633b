package main

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// useHugePages asks for huge pages for the heap's next steps, since faulting in small
// ones is a tenth of a command's cost, or more. Advice holds only for what is mapped
// already. So each piece of ballast is just too large for the room that there is, and
// leaves a step more behind it.
func useHugePages(steps int) {
	const hugePage, heapPage = 2 << 20, 8 << 10
	var ballast []byte
	for i := 1; i <= steps; i++ {
		ballast = make([]byte, i*heapStep+heapPage)
	}
	start := uintptr(unsafe.Pointer(&ballast[0]))
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, uintptr(2*(steps+1)*heapStep), unix.MADV_HUGEPAGE)
	// From the start of a huge page, a short run needs just one.
	runtime.KeepAlive(make([]byte, hugePage-(start+uintptr(len(ballast)))%hugePage))
}
