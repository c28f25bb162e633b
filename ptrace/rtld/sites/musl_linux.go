package sites

import (
	"slices"

	"ldtui/elf"
	"ldtui/ptrace"
	"ldtui/ptrace/machine"
)

// Musl finds the sites in musl, which is the loader and the C library in one.
// The loader calls the same open, mmap and close as the program does, so the
// hooks there are gated. With guardExec it also hooks the moment before an exec.
func Musl(arch *machine.Arch, file *elf.File, guardExec bool, extra Extra) Set {
	f := newFinder(arch, file)
	f.functionMap, f.runAhead = newFunctionMap(file), true
	f.findMuslFiles()
	f.findMuslStart()
	f.findMuslRoutineCalls()
	f.findMuslErrors()
	f.findDlFunctions()
	f.findExec(guardExec)
	f.findRestrictions()
	if extra.Requesting {
		f.findMuslRequests()
	}

	f.require("initializers and finalizers", Call)
	f.require("the loader's messages", PrintPart)
	f.require("the errors of dlopen and dlsym", ErrorWritten)
	return f.Set
}

// symbol gives the address of an exported function, or zero.
func (f *finder) symbol(name string) uint64 {
	for _, symbol := range f.file.Definitions(name) {
		return symbol.Value
	}
	return 0
}

func (f *finder) findMuslFiles() {
	arg, calls := f.arch.Args, f.arch.Syscalls
	after := f.mappingHooks()
	for number, hook := range after {
		// A start that has failed goes on relocating, and then exits without a word.
		hook.Gated, hook.Wait = true, number == calls.Mprotect
		after[number] = hook
	}
	f.aroundSyscallsIn("mmap", nil, after)
	f.aroundSyscallsIn("munmap", nil, after)
	// The loader may make its own mprotect, and rt_sigaction is in a function with no name.
	f.findSyscalls(map[int64]ptrace.Hook{calls.Sigaction: f.sigactionHook()}, map[int64]ptrace.Hook{calls.Mprotect: after[calls.Mprotect]})
	f.atEntry("close", ptrace.Hook{Kind: Close, Gated: true, Wait: true, Args: arg[:1]})

	// open gets its result from the function that makes cancellable system calls,
	// which is the first that read calls.
	for _, read := range f.exported("read") {
		first := slices.IndexFunc(read.Insts, func(inst machine.Inst) bool { return inst.Flow == machine.Call })
		for _, open := range f.exported("open") {
			for _, call := range open.Calls(read.Insts[max(first, 0)].Target) {
				f.add(open, open.Start, ptrace.Hook{Kind: Opening, Gated: true, Wait: true, Args: arg[:2]})
				f.add(open, call.End(), ptrace.Hook{Kind: OpenResult, Gated: true, Args: args(f.arch.Result)})
			}
		}
	}
}

// findMuslStart hooks the end of start-up, and the call of main, which is in a
// helper beside __libc_start_main.
func (f *finder) findMuslStart() {
	for _, function := range f.exported("__dls3") {
		for _, call := range function.Calls(f.symbol("_dl_debug_state")) {
			f.add(function, call.End(), ptrace.Hook{Kind: Started, Wait: true})
		}
	}
	for _, function := range f.exported("__libc_start_main") {
		f.add(function, function.Start, ptrace.Hook{Kind: StartMain, Args: f.arch.Args[:1]})
		for _, addr := range f.callers(f.symbol("exit")) {
			if max(addr, function.Start)-min(addr, function.Start) >= nearby {
				continue
			}
			if helper, _, ok := f.instruction(addr); ok {
				f.aroundIndirectCalls(helper)
			}
		}
	}
}

// findMuslRoutineCalls knows the functions that run initializers and finalizers
// as those, called by dlopen and exit, that wait for another thread's.
func (f *finder) findMuslRoutineCalls() {
	roots, wait := slices.Concat(f.exported("dlopen"), f.exported("exit")), f.symbol("pthread_cond_wait")
	for _, function := range f.privateCallers(wait) {
		if slices.ContainsFunc(roots, func(root *machine.Function) bool { return len(root.Calls(function.Start)) > 0 }) {
			f.add(function, function.Start, ptrace.Hook{Kind: Initializing, Wait: true})
			f.aroundIndirectCalls(function)
		}
	}
}

func (f *finder) findMuslErrors() {
	// dlerror's text is formatted twice, first to measure it.
	format := f.symbol("vsnprintf")
	for _, function := range f.privateCallers(format) {
		calls := function.Calls(format)
		if len(calls) < 2 {
			continue
		}
		for _, call := range calls {
			f.add(function, call.Addr, ptrace.Hook{Kind: ErrorBuffer, Args: args(f.arch.BeforeCall(0))})
			f.add(function, call.End(), ptrace.Hook{Kind: ErrorWritten, Wait: true})
		}
	}
	// A fatal one goes through stdio.
	f.findSyscalls(map[int64]ptrace.Hook{
		f.arch.Syscalls.Writev: {Kind: PrintPart, Gated: true, Wait: true, Only: 2, Args: f.arch.SyscallArgs[:3]},
	}, nil)
}

// privateCallers decodes the functions that call target and are not exported.
func (f *finder) privateCallers(target uint64) []*machine.Function {
	return f.around(slices.DeleteFunc(f.callers(target), func(addr uint64) bool {
		_, exported := f.functionMap.exported(addr)
		return exported
	}))
}
