package ptrace

// enterGadget also keeps the kernel from restarting a call there.
func (r *registers) enterGadget(pc, sp uint64) { r.Rip, r.Rsp, r.Orig_rax = pc, sp, noSyscall }

// settleRestart has nothing to do: on x86 the registers say how a call is to be restarted.
func (*injector) settleRestart() error { return nil }
