package ptrace

import "golang.org/x/sys/unix"

// sigCancel is how glibc cancels a thread. Its handler unwinds the stack to run destructors,
// and would stop at a probe, which has no unwinding tables.
const sigCancel = unix.Signal(32)

// postponeCancel reports whether a thread that is about to be cancelled is in a probe. If so
// it takes one step with its signals blocked, after which the signal comes again.
func (th *Thread) postponeCancel() bool {
	space, mask := th.Process.Space, new(SignalSet)
	r, err := th.registers()
	if pc, own := space.origin(r.pc()); err != nil || own && pc == r.pc() || th.signalMask(mask) != nil {
		return false
	}
	th.passCompareSwap(&r)
	th.setSignalMask(*mask | ^faultSignals)
	th.maskAfterStep, th.stepInFlight = mask, true
	return true
}
