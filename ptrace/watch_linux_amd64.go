package ptrace

import (
	"encoding/binary"

	"golang.org/x/sys/unix"
)

// debugRegister gives the offset of one in the kernel's struct user.
func debugRegister(number int) uintptr { return 848 + 8*uintptr(number) }

const (
	debugStatus  = 6
	debugControl = 7
)

func (th *Thread) setDebugRegister(number int, value uint64) error {
	_, err := unix.PtracePokeUser(th.ID, debugRegister(number), binary.LittleEndian.AppendUint64(nil, value))
	return err
}

func (th *Thread) setDebugRegisters(words []uint64) error {
	const enable, onWrite, fourBytes, eightBytes = 1, 0b01, 0b11 << 2, 0b10 << 2
	condition := uint64(onWrite | eightBytes)
	if th.Process.Space.Arch.WordSize == 4 {
		condition = onWrite | fourBytes
	}
	var control uint64
	for i, addr := range words {
		if err := th.setDebugRegister(i, addr); err != nil {
			return err
		}
		control |= enable<<(2*i) | condition<<(16+4*i)
	}
	return th.setDebugRegister(debugControl, control)
}

// handleWatch reports whether a SIGTRAP came from a watchpoint alone. One trap serves for
// a write and the step that made it.
func (t *Tracer) handleWatch(th *Thread, info siginfo) bool {
	const anyWatchpoint = 1<<MaxWatches - 1
	if !th.Process.Space.everWatched || info.code == breakpointCode {
		return false
	}
	status := make([]byte, 8)
	if _, err := unix.PtracePeekUser(th.ID, debugRegister(debugStatus), status); err == nil && status[0]&anyWatchpoint != 0 {
		_ = th.setDebugRegister(debugStatus, 0)
		t.report(Wrote{Stopped{th}})
	}
	if info.code == hardwareTrap {
		th.restoreTrapState(false)
	}
	return info.code == hardwareTrap
}
