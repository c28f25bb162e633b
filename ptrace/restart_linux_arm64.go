package ptrace

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"

	"ldtui/ptrace/machine"
	"ldtui/ptrace/restart"
)

// On arm64 the kernel has settled a system call's fate before the thread stops,
// and has overwritten its first argument. So the tracer rewinds the call itself.

// restartState is the last call that the tracer has set.
type restartState struct{ restart.Call }

const (
	svcSize       = 4
	losesFirstArg = true
)

func (r *registers) setSyscall(number int64) { *r.at(machine.X8) = uint64(number) }

// lastCall gives the system call that the thread is just leaving, or was sent back to.
func (th *Thread) lastCall(r *registers, stopped restart.Thread) (restart.Call, bool) {
	space, c, last := th.Process.Space, r.call(), th.restart.Call
	if space.followsSyscall(r, r.pc()+svcSize) {
		c.PC, c.Result = c.PC+svcSize, restart.Again
		if stopped.InRoutine(c) {
			return c, true
		}
		rewound := c == last
		c.Result = -int64(unix.EINTR)
		return c, rewound
	}
	if !space.followsSyscall(r, r.pc()) {
		return c, false
	}
	if stopped.InRoutine(c) {
		return c, true
	}
	if !stopped.MayBeCut(c) {
		return c, false
	}
	if th.guard.phase == guardLeft {
		c.Args[0] = th.guard.firstArg
		return c, true
	}
	arg, ok := stopped.FirstArg(c)
	if !ok {
		arg, ok = th.firstArg(r)
	}
	if !ok {
		arg, ok = th.soleDescriptor(c.Number)
	}
	c.Args[0] = arg
	// A handler returns to the state that was set, with sigreturn's x0 on record.
	afterHandler := c.PC == last.PC && c.SP == last.SP && c.Result == last.Result && arg != last.Args[0]
	return c, ok && !afterHandler
}

func (th *Thread) setCall(r *registers, c restart.Call) error {
	r.load(c)
	if c.Result == restart.Again {
		r.Pc, r.Regs[0] = c.PC-svcSize, c.Args[0]
	}
	th.restart.Call = restart.Call{Number: c.Number, Args: c.Args, Result: c.Result, PC: c.PC, SP: c.SP}
	return th.setRegisters(r)
}

// firstArg reads the x0 that the kernel saved on entry. Only /proc shows it, and only while the
// thread is marked as being in a system call. Newer kernels then overwrite it with the result.
func (th *Thread) firstArg(r *registers) (uint64, bool) {
	inside, outside := int32(r.syscall()), int32(-1)
	// The upper half tells the result from a descriptor with the same number.
	marked := *r
	if marked.Regs[0] < 1<<32 {
		marked.Regs[0] |= 1 << 62
	}
	var text []byte
	if th.setRegisters(&marked) == nil && exchangeSet(unix.PTRACE_SETREGSET, th, unix.NT_ARM_SYSTEM_CALL, &inside) == nil {
		text, _ = th.ReadProc("syscall")
	}
	var number, arg uint64
	_, err := fmt.Sscan(string(text), &number, &arg)
	err = errors.Join(err, exchangeSet(unix.PTRACE_SETREGSET, th, unix.NT_ARM_SYSTEM_CALL, &outside), th.setRegisters(r))
	return arg, err == nil && arg != marked.Regs[0]
}

// soleDescriptor gives the descriptor that a call must have had, because the process
// has no other of its kind.
func (th *Thread) soleDescriptor(number int64) (fd uint64, ok bool) {
	const maxDescriptors = 1024
	kind, ok := map[int64]string{
		unix.SYS_EPOLL_PWAIT: "eventpoll", unix.SYS_EPOLL_PWAIT2: "eventpoll", unix.SYS_IO_URING_ENTER: "io_uring",
	}[number]
	if !ok {
		return 0, false
	}
	entries, _ := os.ReadDir(th.Proc("fd"))
	if len(entries) > maxDescriptors {
		return 0, false
	}
	entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool {
		target, _ := os.Readlink(th.Proc("fd/" + entry.Name()))
		return target != "anon_inode:["+kind+"]"
	})
	if len(entries) != 1 {
		return 0, false
	}
	fd, err := strconv.ParseUint(entries[0].Name(), 10, 64)
	return fd, err == nil
}
