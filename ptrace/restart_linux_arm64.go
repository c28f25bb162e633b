package ptrace

import (
	"bytes"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"ldtui/ptrace/machine"
)

// On arm64 the kernel has settled a system call's fate before the thread stops,
// and has overwritten its first argument. So the tracer rewinds the call itself.

// restartState is the last system call that failed with EINTR.
type restartState struct {
	pc, sp, firstArg uint64
	rewound          bool // and perhaps not entered again yet
	handled          bool // a signal handler ran, so the failure stands
}

// restartUnlessHandled makes a system call that has just failed with EINTR start
// again, and reports whether it did. r stays as it was.
func (th *Thread) restartUnlessHandled(r registers) bool {
	last, size := &th.restart, uint64(len(machine.ARM64.Syscall))
	if last.rewound && r.Pc == last.pc-size && r.Sp == last.sp && th.runsHandler() {
		errno := -int64(unix.EINTR)
		r.Pc, r.Regs[0], last.rewound, last.handled = last.pc, uint64(errno), false, true
		_ = th.setRegisters(&r) // it fails only if the thread was killed
		return false
	}
	before := make([]byte, size)
	if !r.failedWithEINTR() || th.Process.Space.ReadCode(r.Pc-size, before) == 0 || !bytes.Equal(before, machine.ARM64.Syscall) {
		return false
	}
	firstArg, ok := th.firstArg(r.syscall())
	// A handler returns to this very state, with sigreturn's x0 on record.
	if !ok || last.handled && r.Pc == last.pc && r.Sp == last.sp && firstArg != last.firstArg {
		return false
	}
	if firstArg == r.Regs[0] {
		if firstArg, ok = th.soleEpoll(r.syscall()); !ok {
			return false
		}
	}
	*last = restartState{pc: r.Pc, sp: r.Sp, firstArg: firstArg, handled: th.runsHandler()}
	r.Pc, r.Regs[0] = r.Pc-size, firstArg
	last.rewound = !last.handled && th.setRegisters(&r) == nil
	return last.rewound
}

func (th *Thread) runsHandler() bool {
	if th.signal == 0 {
		return false
	}
	st, err := readStatus(th.ID)
	return err != nil || st.caught.Has(th.signal)
}

// firstArg reads the x0 that the kernel saved on entry. Only /proc shows it, and
// only while the thread is marked as being in a system call. Newer kernels then
// overwrite it with the result.
func (th *Thread) firstArg(number int64) (uint64, bool) {
	inside, outside := int32(number), int32(-1)
	if exchangeSet(unix.PTRACE_SETREGSET, th, unix.NT_ARM_SYSTEM_CALL, &inside) != nil {
		return 0, false
	}
	text, _ := th.ReadProc("syscall")
	fields := strings.Fields(string(text))
	if exchangeSet(unix.PTRACE_SETREGSET, th, unix.NT_ARM_SYSTEM_CALL, &outside) != nil || len(fields) < 2 {
		return 0, false
	}
	arg, err := strconv.ParseUint(fields[1], 0, 64)
	return arg, err == nil
}

// soleEpoll gives the descriptor that an epoll call must have had, because the
// process has no other.
func (th *Thread) soleEpoll(number int64) (fd uint64, ok bool) {
	const maxDescriptors = 1024
	if number != unix.SYS_EPOLL_PWAIT && number != unix.SYS_EPOLL_PWAIT2 {
		return 0, false
	}
	entries, _ := os.ReadDir(th.Proc("fd"))
	if len(entries) > maxDescriptors {
		return 0, false
	}
	entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool {
		target, _ := os.Readlink(th.Proc("fd/" + entry.Name()))
		return target != "anon_inode:[eventpoll]"
	})
	if len(entries) != 1 {
		return 0, false
	}
	fd, err := strconv.ParseUint(entries[0].Name(), 10, 64)
	return fd, err == nil
}
