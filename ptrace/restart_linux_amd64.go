package ptrace

import "ldtui/ptrace/restart"

const losesFirstArg = false

// restartState is empty, because the kernel does the restarting.
type restartState struct{} //nolint:unused // arm64 needs it

func (r *registers) setSyscall(number int64) { r.Orig_rax = uint64(number) }

// lastCall gives the system call that the thread is just leaving, if it is.
func (th *Thread) lastCall(r *registers, _ restart.Thread) (restart.Call, bool) {
	// The number stays while the thread is sent on to a signal handler.
	return r.call(), r.syscall() >= 0 && th.Process.Space.followsSyscall(r, r.pc())
}

func (th *Thread) setCall(r *registers, c restart.Call) error {
	r.load(c)
	return th.setRegisters(r)
}
