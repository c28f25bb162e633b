package ptrace

import (
	"bytes"
	"errors"

	"golang.org/x/sys/unix"

	"ldtui/ptrace/machine"
	"ldtui/ptrace/restart"
)

// ignoredByDefault are the signals that would not wake an untraced thread without a handler.
const ignoredByDefault = SignalSet(1<<(unix.SIGCHLD-1) | 1<<(unix.SIGCONT-1) | 1<<(unix.SIGURG-1) | 1<<(unix.SIGWINCH-1))

// ignores reports whether the kernel would drop a signal for the thread, were it not traced.
func (st *procStatus) ignores(sig unix.Signal) bool {
	isInit := st.innerID == 1 && sig != unix.SIGSTOP
	return st.ignored.Has(sig) || !st.caught.Has(sig) && (ignoredByDefault.Has(sig) || isInit)
}

// mendCall makes the system call that a stopped thread was in end as it would untraced: it goes
// on, unless the stop is for something that interrupts any call. Doing that twice is harmless.
func (th *Thread) mendCall(s status) {
	r, err := th.registers()
	if err != nil || th.suspended {
		return
	}
	stopped := th.forRestart(&r)
	call, ok := th.lastCall(&r, stopped)
	if ok && stopped.InRoutine(call) {
		call, ok = stopped.Unwind(call)
		// A new frame is about to replace the one that the thread would use if the tracer died.
		ok = ok && th.setCall(&r, call) == nil
	}
	if !ok || !stopped.MayBeCut(call) {
		return
	}
	st, err := readStatus(th.ID)
	if err != nil {
		return
	}
	sig := s.StopSignal()
	goesOn := sig == unix.SIGTRAP // an interrupt, and not job control
	if s.isSignal() {
		goesOn = st.ignores(sig) && (sig != unix.SIGCONT || !th.Process.continued)
	}
	if goesOn && !mistakesVDSO(stopped.Arch, st) {
		// A filter that the tracer has too is taken to allow ppoll.
		call = stopped.Continue(call, st.seccomp != ownSeccomp())
	}
	_ = th.setCall(&r, call) // it fails only if the thread was killed
	if goesOn && stopped.GoesOnByItself(call) && len(th.Process.threads) > 1 {
		th.guard.phase = guardDue
	}
}

// mistakesVDSO recognises a Go program on arm64, by signals that little else handles. A signal would kill it
// in a part of the vDSO that it did not enter itself. It expects its calls to be cut short in any case.
func mistakesVDSO(arch *machine.Arch, st procStatus) bool {
	return arch == machine.ARM64 && st.caught.Has(unix.SIGURG) && st.caught.Has(unix.SIGPROF)
}

func (th *Thread) forRestart(r *registers) restart.Thread {
	return restart.Thread{Memory: restartMemory{th.Process.Space}, Arch: r.arch(), PID: th.Process.PID, TID: th.ID, Before: th.sleep}
}

// followsSyscall reports whether the instruction before pc is a system call.
func (s *Space) followsSyscall(r *registers, pc uint64) bool {
	want := r.arch().Syscall
	code := make([]byte, len(want))
	return s.ReadCode(pc-uint64(len(code)), code) == len(code) && bytes.Equal(code, want)
}

// programRegisters is like registers, but shows a thread whose call is being finished as still in that call.
func (th *Thread) programRegisters() (registers, error) {
	r, err := th.registers()
	if err != nil || !th.Process.Space.inRestartCode(r.pc()) {
		return r, err
	}
	stopped := th.forRestart(&r)
	if step, ok := th.lastCall(&r, stopped); ok {
		home, err := stopped.Home(step)
		r.load(home)
		return r, err
	}
	return r, nil
}

// observeSleep comes before anything by which the tracer wakes a thread.
func (th *Thread) observeSleep() {
	if th.stop == running {
		th.sleep = restart.Observe(th.Process.Space.Arch, th.ID)
	}
}

// restartMemory lends a space to package restart.
type restartMemory struct{ *Space }

// Place uses the end of the vDSO, which is padding or section headers. Every process has that,
// be it static or under a seccomp filter, and none unmaps it.
func (m restartMemory) Place(code []byte) (uint64, error) {
	if m.restartCode != 0 {
		return m.restartCode, nil
	}
	_, end := m.vdso()
	if end == 0 {
		return 0, errors.New("there is no vDSO")
	}
	if err := m.Write(end-restart.MaxCode, code); err != nil {
		return 0, err
	}
	m.restartCode = end - restart.MaxCode
	return m.restartCode, nil
}

func (s *Space) inRestartCode(pc uint64) bool {
	return s.restartCode != 0 && pc-s.restartCode < restart.MaxCode
}

// call reads the registers as those of a thread that is leaving a system call.
func (r *registers) call() restart.Call {
	arch := r.arch()
	space := Space{Arch: arch}
	c := restart.Call{Number: r.syscall(), Result: space.Signed(*r.at(arch.Result.Base)), PC: r.pc(), SP: space.truncate(r.sp())}
	for i, arg := range arch.SyscallArgs {
		c.Args[i] = space.truncate(*r.at(arg.Base))
	}
	return c
}

// load is the reverse.
func (r *registers) load(c restart.Call) {
	arch := r.arch()
	for i, arg := range arch.SyscallArgs {
		*r.at(arg.Base) = c.Args[i]
	}
	r.setPC(c.PC)
	r.setSyscall(c.Number)
	*r.at(arch.StackPointer), *r.at(arch.Result.Base) = c.SP, uint64(c.Result)
}
