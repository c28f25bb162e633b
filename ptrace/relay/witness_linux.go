package relay

import (
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"ldtui/ptrace"
)

// witness is a process in ldtui's group that never runs. A signal that is pending for it was
// sent to the whole group, which nothing else shows when the program takes signals with sigwait
// or signalfd. It is not a copy of ldtui, or `pkill ldtui` would look like such a signal.
//
// It belongs to one goroutine, and a zero witness sees nothing.
type witness struct {
	pid     int
	started time.Time
	taken   map[unix.Signal][]time.Time // from its queue, and not yet asked about
	merged  map[unix.Signal]time.Time   // when the last one that was asked about was taken
}

func (w *witness) start() {
	runtime.LockOSThread()                                           // for good: it is the witness's tracer
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &unix.Sigset_t{}, nil) // the witness inherits it
	pid, err := syscall.ForkExec("/bin/sh", []string{"(signal witness)"}, &syscall.ProcAttr{
		Dir: "/", Sys: &syscall.SysProcAttr{Ptrace: true, Pdeathsig: unix.SIGKILL},
	})
	if err == nil {
		*w = witness{pid: pid, started: time.Now(), taken: map[unix.Signal][]time.Time{}, merged: map[unix.Signal]time.Time{}}
		w.await()
	}
}

// await returns the signal that the witness is about to take, as it is at its first instruction.
func (w *witness) await() unix.Signal {
	var status unix.WaitStatus
	if _, err := unix.Wait4(w.pid, &status, 0, nil); err != nil || !status.Stopped() {
		w.pid = 0
	}
	return status.StopSignal()
}

// saw reports whether a signal that ldtui got at some time went to the group, and whether that is sure.
func (w *witness) saw(sig unix.Signal, at time.Time) (toGroup, sure bool) {
	for w.pid != 0 {
		state, err := ptrace.ReadSignals(w.pid)
		if err != nil || state.Pending == 0 || unix.PtraceCont(w.pid, 0) != nil {
			break
		}
		taken := w.await()
		w.taken[taken] = append(w.taken[taken], time.Now())
	}
	if times := w.taken[sig]; len(times) > 0 {
		w.merged[sig], w.taken[sig] = times[0], times[1:]
		return true, true
	}
	// The kernel merges a standard signal with one that is pending.
	return sig < firstRealTime && at.Before(w.merged[sig]), w.predates(at)
}

func (w *witness) predates(at time.Time) bool { return w.pid != 0 && w.started.Before(at) }

func (w *witness) stop() {
	if w.pid != 0 && unix.Kill(w.pid, unix.SIGKILL) == nil {
		w.await()
	}
}
