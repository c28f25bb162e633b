package ptrace

import (
	"errors"
	"os"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"ldtui/ptrace/machine"
)

// Command is a program to start.
type Command struct {
	Path     string
	Argv     []string
	Env      []string
	Dir      string
	Stdio    [3]*os.File
	Terminal bool // start a session whose terminal is Stdio[1]
	Untraced bool // report nothing but its Exit
}

// Start runs a program. The first event is its [Exec]. The error is a
// unix.Errno only when the kernel refused exec or ptrace.
func (t *Tracer) Start(c Command) (*Process, error) {
	attributes := &syscall.SysProcAttr{Setsid: c.Terminal, Setctty: c.Terminal, Ctty: 1}
	if c.Untraced {
		defer takeOnInheritedSignals()()
	} else {
		// Should the tracer die first, the child would ask init to trace it, and stay
		// stopped for ever. seizeChild takes the signal away again.
		attributes.Ptrace, attributes.Pdeathsig = true, unix.SIGKILL
	}
	pid, err := syscall.ForkExec(c.Path, c.Argv, &syscall.ProcAttr{
		Dir:   c.Dir,
		Env:   c.Env,
		Files: []uintptr{c.Stdio[0].Fd(), c.Stdio[1].Fd(), c.Stdio[2].Fd()},
		Sys:   attributes,
	})
	if err != nil {
		return nil, err
	}
	if c.Untraced {
		t.child = &Process{PID: pid, tracer: t}
		return t.child, nil
	}
	t.child = t.addProcess(pid, t.newSpace(0))
	th := t.child.addThread(pid, pid)
	if err := th.seizeChild(); err != nil {
		if errors.Is(err, errGone) {
			return t.child, nil
		}
		t.Kill()
		return nil, err
	}
	t.held = th
	t.holdClock.start(time.Now())
	t.holdClock.freeze() // the program has not begun, so it is not waiting yet
	t.report(Exec{Stopped{th}})
	return t.child, nil
}

// seizeChild trades PTRACE_TRACEME, which is all that Go can start a child
// with, for PTRACE_SEIZE, which job control and interrupts need. In between the
// child is untraced, so it is put to sleep, which unlike SIGSTOP leaves no mark. Last
// it is made to clear its death signal, and gets the signal state that Go has kept from it.
func (th *Thread) seizeChild() error {
	const napSeconds = 3600
	trapped := func(s status) bool { return s.isSignal() && s.StopSignal() == unix.SIGTRAP }
	if err := th.awaitStop(unix.PTRACE_CONT, trapped); err != nil {
		return err
	}
	// Some kernels let ForkExec return while the child still shares the tracer's
	// memory, so only now is it safe to open.
	space := th.Process.Space
	space.openMemory()
	saved, err := th.registers()
	if err != nil {
		return errGone
	}
	space.Arch = saved.arch()
	if saved.pc() == 0 { // 32-bit Arm has fewer registers
		return ErrForeign
	}
	arch, buffer := space.Arch, saved.sp()-machine.RedZone
	call := slices.Concat(arch.Syscall, arch.Trap)
	code := slices.Concat(call, call) // at the first, arm64 would restart the nap
	entry := make([]byte, len(code))
	if space.Read(saved.pc(), entry) != nil {
		return ErrUnreadable
	}
	nap := saved
	*nap.at(arch.SyscallNumber) = uint64(arch.Syscalls.Nanosleep)
	*nap.at(arch.SyscallArgs[0].Base), *nap.at(arch.SyscallArgs[1].Base) = buffer, 0
	if err := errors.Join(space.writeWord(buffer, napSeconds), space.Write(saved.pc(), code), th.setRegisters(&nap)); err != nil {
		return setUpError(err)
	}
	th.run(unix.PTRACE_DETACH, 0)
	if err := request(unix.PTRACE_SEIZE, th.ID, options); err != nil {
		return err
	}
	th.interrupt()
	if err := th.awaitInterrupt(); err != nil {
		return err
	}
	second := saved.pc() + uint64(len(call))
	if err := th.inheritSignals(second, buffer); err != nil {
		return setUpError(err)
	}
	err = th.syscall(second, arch.Syscalls.Prctl, unix.PR_SET_PDEATHSIG, 0)
	return setUpError(errors.Join(err, th.setRegisters(&saved), space.Write(saved.pc(), entry)))
}

// setUpError hides any errno, which the caller would take for that of exec.
func setUpError(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errGone), errors.Is(err, unix.ESRCH):
		return errGone
	}
	return errors.New("ldtui cannot set up tracing, through no fault of the program: " + err.Error())
}

// ErrForeign is a program that this machine runs in a mode that the tracer does not know.
var ErrForeign = errors.New("the program is for another architecture")

// ErrUnreadable is a program whose memory the kernel hides from its tracer.
var ErrUnreadable = errors.New("the program's memory cannot be read")
