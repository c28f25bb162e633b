package ptrace

import (
	"slices"

	"golang.org/x/sys/unix"

	"ldtui/ptrace/restart"
)

// A signal for a whole process wakes one thread, but any other that is leaving a stop may take it
// first. The call of the one that was woken is then cut short with no stop. So once a process with
// several threads gets an ignored signal, the calls that it is blocked in are guarded: each is
// mended once, and goes on under PTRACE_SYSCALL until it ends.

// guard is how far a thread is through a guarded call.
type guard struct {
	phase    guardPhase
	firstArg uint64
}

type guardPhase uint8

const (
	unguarded guardPhase = iota
	guardDue             // from when it is resumed
	guardEntering
	guardInside
	guardLeft // and asked to stop
)

// guardSiblings comes before a thread is resumed, with the signal that it is to take.
func (th *Thread) guardSiblings(sig unix.Signal) {
	if len(th.Process.threads) == 1 || sig == 0 && !th.processHasSignals() {
		return
	}
	st, err := readStatus(th.ID)
	signals := (st.sharedPending &^ st.blocked).Signals()
	if sig != 0 {
		signals = append(signals, sig)
	}
	if err != nil || !slices.ContainsFunc(signals, st.ignores) {
		return
	}
	for _, sibling := range th.Process.threads {
		if sibling.stop == running && sibling.guard.phase == unguarded && restart.AtRisk(th.Process.Space.Arch, sibling.ID) {
			sibling.interrupt()
		}
	}
}

// passGuard sends a guarded thread on from a system-call stop.
func (th *Thread) passGuard() {
	r, err := th.registers()
	if err != nil {
		return
	}
	call, op := r.call(), unix.PTRACE_SYSCALL
	switch stopped := th.forRestart(&r); {
	case th.guard.phase == guardEntering:
		th.guard = guard{guardInside, call.Args[0]}
	case stopped.GoesOnByItself(call):
		th.guard.phase = guardEntering
	case call.Result > 0 || call.Result == -int64(unix.EINTR):
		th.guard.phase, th.interrupted, op = guardLeft, true, unix.PTRACE_CONT
	default:
		th.guard.phase, op = unguarded, unix.PTRACE_CONT
	}
	if th.interrupted { // any stop uses the request up
		th.requestStop()
	}
	_ = request(op, th.ID, 0)
}
