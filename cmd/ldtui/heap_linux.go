package main

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// useHugePages asks for huge pages for the next 12 MB of the heap, since faulting in
// small ones is a tenth of a recording's cost. Advice holds only for what is mapped
// already, and Go maps its heap 4 MB at a time. So each piece of ballast is just too
// large for the room that there is, and leaves 4 MB more behind it.
func useHugePages() {
	const step, steps = 4 << 20, 3
	var ballast []byte
	for i := 1; i <= steps; i++ {
		ballast = make([]byte, i*step+1)
	}
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, uintptr(unsafe.Pointer(&ballast[0])), 2*(steps+1)*step, unix.MADV_HUGEPAGE)
}
