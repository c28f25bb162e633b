package ptrace

import (
	"golang.org/x/sys/unix"

	"ldtui/ptrace/machine"
)

// watchState is the start of the kernel's user_hwdebug_state.
type watchState struct {
	_, _  uint32
	words [MaxWatches]struct {
		addr       uint64
		control, _ uint32
	}
}

func (th *Thread) setDebugRegisters(words []uint64) error {
	const enable, userMode, onStore, eightBytes = 1, 0b10 << 1, 0b10 << 3, 0xff << 5
	var state watchState
	for i, addr := range words {
		state.words[i].addr, state.words[i].control = addr, enable|userMode|onStore|eightBytes
	}
	return exchangeSet(unix.PTRACE_SETREGSET, th, unix.NT_ARM_HW_WATCH, &state)
}

// handleWatch reports whether a SIGTRAP came from a watchpoint. That stops a thread
// before its write, so the write is stepped over here.
func (t *Tracer) handleWatch(th *Thread, info siginfo) bool {
	const exclusiveMask, storeExclusive = 0x3fc00000, 0x08000000
	space := th.Process.Space
	if !space.everWatched || info.code != hardwareTrap {
		return false
	}
	r, err := th.registers()
	if err != nil || th.setDebugRegisters(nil) != nil {
		return true
	}
	// Such a store fails after every stop, and its loop would never end. The thread goes
	// unwatched until the watches change.
	if code, _ := space.Word(r.pc()); code&exclusiveMask == storeExclusive {
		return true
	}
	th.watching = nil
	s, sent, err := th.runOne(machine.Inst{})
	for _, info := range sent {
		th.requeueTrap(info)
	}
	switch {
	case err != nil:
	case s.StopSignal() != unix.SIGTRAP: // a signal came first
		t.reaper.enqueue(s)
	default:
		th.stop = atSignal
		th.restoreTrapState(false)
		t.report(Wrote{Stopped{th}})
		t.handleStep(th, siginfo{})
	}
	return true
}
