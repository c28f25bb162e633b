package ptrace

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// keepThread locks the goroutine to its thread, and reports whether that is fit for a
// [Tracer]. The thread must have no children yet: the tracer would reap those that
// os/exec started there.
func keepThread() (fit bool) {
	runtime.LockOSThread()
	var info unix.Siginfo
	const anyChange = unix.WEXITED | unix.WNOHANG | unix.WNOWAIT | ownChildren
	return unix.Waitid(unix.P_ALL, 0, &info, anyChange, nil) != nil // no child at all
}

// Go runs a function on a thread that is fit for a [Tracer], and that ends with it.
func Go(run func()) {
	go func() {
		if keepThread() {
			run()
			return
		}
		// Hold this thread until another is found, or the search would end on it again.
		defer runtime.UnlockOSThread()
		found := make(chan struct{})
		Go(func() {
			close(found)
			run()
		})
		<-found
	}()
}
