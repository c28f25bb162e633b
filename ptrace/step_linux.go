package ptrace

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	trapSignal = SignalSet(1) << (unix.SIGTRAP - 1)
	// faultSignals must stay unblocked: the kernel resets the handler of one
	// that it has to deliver while blocked.
	faultSignals = trapSignal | 1<<(unix.SIGSEGV-1) | 1<<(unix.SIGBUS-1) | 1<<(unix.SIGILL-1) | 1<<(unix.SIGFPE-1) | 1<<(unix.SIGSYS-1)
)

// Thread returns a traced thread, or nil.
func (t *Tracer) Thread(tid int) *Thread { return t.threads[tid] }

// Step asks for a [Stepped] event at the thread's next instruction. The code of
// hooks is passed over.
func (th *Thread) Step() {
	th.stepping = true
	th.halt()
}

// CancelStep withdraws [Thread.Step].
func (th *Thread) CancelStep() { th.stepping = false }

func (th *Thread) singleStep(sig unix.Signal) {
	var mask SignalSet
	if th.signalMask(&mask) == nil && mask&trapSignal != 0 {
		th.setSignalMask(mask &^ trapSignal)
		th.trapBlocked = true
	}
	th.stepInFlight = true
	th.run(unix.PTRACE_SINGLESTEP, sig)
}

// endStep undoes what singleStep changed.
func (th *Thread) endStep() {
	var mask SignalSet
	if th.trapBlocked && th.signalMask(&mask) == nil {
		th.setSignalMask(mask | trapSignal)
	}
	if th.maskAfterStep != nil {
		th.setSignalMask(*th.maskAfterStep)
	}
	th.stepInFlight, th.trapBlocked, th.maskAfterStep = false, false, nil
}

// handleStep reports whether a SIGTRAP ends a step, and if so handles it.
func (t *Tracer) handleStep(th *Thread, info siginfo) bool {
	if !th.stepInFlight || info.code == breakpointCode {
		return false
	}
	th.endStep()
	if th.stepping {
		t.reportStep(th)
	}
	return true
}

func (t *Tracer) reportStep(th *Thread) {
	th.stop = atStep
	if r, err := th.registers(); err == nil {
		th.passCompareSwap(&r)
		if pc, own := th.Process.Space.origin(r.pc()); own {
			th.stepping = false
			t.report(Stepped{Stopped{th}, pc})
		}
	}
}

func (th *Thread) signalMask(mask *SignalSet) error {
	return exchange(unix.PTRACE_GETSIGMASK, th.ID, unsafe.Sizeof(*mask), mask)
}

func (th *Thread) setSignalMask(mask SignalSet) {
	_ = exchange(unix.PTRACE_SETSIGMASK, th.ID, unsafe.Sizeof(mask), &mask)
}
