package main

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// dropInherited closes ldtui's copies of the descriptors that the program has inherited. Whoever
// waits for the program to close one, as a service manager does, would otherwise wait for ldtui.
// Standard error stays, and so does the output if ldtui has to write it.
func dropInherited(keepOutput bool) {
	null, err := unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer unix.Close(null)
	entries, _ := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		fd, _ := strconv.Atoi(entry.Name())
		flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
		if err == nil && flags&unix.FD_CLOEXEC == 0 && fd != unix.Stderr && (fd != unix.Stdout || !keepOutput) {
			_ = unix.Dup2(null, fd) // the number stays taken, as a file that has it may be closed later
		}
	}
}
