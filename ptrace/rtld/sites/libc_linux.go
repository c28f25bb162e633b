package sites

import (
	"slices"

	"ldtui/elf"
	"ldtui/ptrace"
	"ldtui/ptrace/machine"
)

// Libc finds the sites in libc or libdl. With guardExec it also hooks the moment
// before an exec.
func Libc(arch *machine.Arch, file *elf.File, guardExec bool) Set {
	f := newFinder(arch, file)
	f.runAhead = true
	f.findDlFunctions()
	f.findErrors()
	f.findMain()
	f.findExec(guardExec)
	f.findRestrictions()
	f.findSigaction()
	f.findStderr()
	f.atEntry("__cxa_thread_atexit_impl", ptrace.Hook{Kind: ThreadAtExit, Args: args(arch.Args[0], arch.Args[2])})
	return f.Set
}

// findStderr hooks the writes to standard error. They are never worth a trap.
func (f *finder) findStderr() {
	hook := ptrace.Hook{Kind: Write, Gated: true, Wait: true, Optional: true, ForProbes: true, Only: 2, Args: f.arch.Args[:3]}
	f.atEntry("write", hook)
	hook.Kind = Writev
	f.atEntry("writev", hook)
}

// findRestrictions hooks the calls after which tracing would get in the way.
func (f *finder) findRestrictions() {
	arg := f.arch.Args
	f.atEntry("ptrace", ptrace.Hook{Kind: Ptrace, Wait: true, Args: arg[:2]})
	calls := f.arch.Syscalls
	sandbox := func(only int64, number machine.Operand, rest []machine.Operand) ptrace.Hook {
		return ptrace.Hook{Kind: Sandbox, Wait: true, ForProbes: true, Only: uint16(only), Args: append(args(arg[0], number), rest...)}
	}
	for _, option := range []int64{prSetSeccomp, prSetTSC} {
		f.atEntry("prctl", sandbox(option, machine.Operand{Disp: int32(calls.Prctl)}, arg[:3]))
	}
	for _, number := range []int64{calls.Seccomp, calls.Prctl} {
		f.atEntry("syscall", sandbox(number, arg[0], arg[1:4]))
	}
	f.atEntry("prctl", ptrace.Hook{Kind: Dumpable, Wait: true, Only: prSetDumpable, Args: arg[:2]})
}

// The options of prctl that matter to a tracer.
const (
	prSetDumpable = 4
	prSetSeccomp  = 22
	prSetTSC      = 26
)

// withCall adds what [CallOf] needs to the operands of a hook at a function's first instruction.
func (f *finder) withCall(operands ...machine.Operand) []machine.Operand {
	framePointer := machine.BP
	if f.arch == machine.ARM64 {
		framePointer = machine.X0 + 29
	}
	return slices.Concat(operands, args(f.arch.ReturnAddress, machine.Register(framePointer)))
}

func (f *finder) findDlFunctions() {
	arg, caller := f.arch.Args, f.arch.ReturnAddress
	returned := ptrace.Hook{Kind: DlReturn, Args: args(f.arch.Result)}
	// A thread waits wherever the tracer has to look at the loader's state, or at the stack.
	for _, call := range []struct {
		name  string
		entry ptrace.Hook
	}{
		{"dlopen", ptrace.Hook{Kind: Dlopen, Wait: true, Text: true, Args: f.withCall(arg[0], arg[1], caller)}},
		{"dlmopen", ptrace.Hook{Kind: Dlmopen, Wait: true, Text: true, Args: f.withCall(arg[1], arg[2], caller, arg[0])}},
		{"dlsym", ptrace.Hook{Kind: Dlsym, Text: true, Args: f.withCall(arg[1], arg[0], caller)}},
		{"__dlsym_time64", ptrace.Hook{Kind: Dlsym, Text: true, Args: f.withCall(arg[1], arg[0], caller)}}, // 32-bit musl
		{"dlvsym", ptrace.Hook{Kind: Dlvsym, Wait: true, Text: true, Args: f.withCall(arg[1], arg[0], caller, arg[2])}},
		{"dlclose", ptrace.Hook{Kind: Dlclose, Wait: true, Args: f.withCall(arg[0], caller)}},
		{"dlerror", ptrace.Hook{Kind: Dlerror, Args: args(caller)}},
	} {
		functions := f.exported(call.name)
		if len(functions) == 0 && len(f.file.Definitions(call.name)) > 0 {
			f.Missing = append(f.Missing, "calls of "+call.name)
		}
		kind := call.entry.Kind
		returned.Wait, returned.Text = kind == Dlopen || kind == Dlmopen || kind == Dlclose, kind == Dlerror
		for _, function := range functions {
			f.add(function, function.Start, call.entry)
			f.atReturns(function, returned)
		}
	}
}

// nearby is how far from a function the compiler may put its helper.
const nearby = 1024

// findMain hooks the calls of the program's initializers and of main. Since
// glibc 2.34 the last is in a helper that lies just before __libc_start_main.
func (f *finder) findMain() {
	for _, function := range f.exported("__libc_start_main") {
		f.add(function, function.Start, ptrace.Hook{Kind: StartMain, Args: args(f.arch.Args[0], f.arch.Args[3])})
		f.aroundIndirectCalls(function)
		for _, inst := range function.Insts {
			if inst.Flow != machine.Call || function.Start-inst.Target >= nearby {
				continue
			}
			if helper := f.function(inst.Target); helper != nil {
				f.aroundIndirectCalls(helper)
			}
		}
	}
}

func (f *finder) findExec(guard bool) {
	calls, arg, result := f.arch.Syscalls, f.arch.AfterSyscall(), f.arch.Result
	after := map[int64]ptrace.Hook{
		calls.Execve:   {Kind: ExecFailed, Wait: true, Args: args(arg[0], result)},
		calls.Execveat: {Kind: ExecFailed, Wait: true, Args: args(arg[1], result, arg[0])},
	}
	var before map[int64]ptrace.Hook
	if guard {
		arg = f.arch.SyscallArgs
		before = map[int64]ptrace.Hook{
			calls.Execve:   {Kind: BeforeExec, Wait: true, Args: args(arg[0], result)},
			calls.Execveat: {Kind: BeforeExec, Wait: true, Args: args(arg[1], result, arg[0])},
		}
	}
	for _, name := range []string{"execve", "execveat", "fexecve"} {
		f.aroundSyscallsIn(name, before, after)
	}
}
