package sites

import (
	"slices"

	"ldtui/elf"
	"ldtui/ptrace"
	"ldtui/ptrace/machine"
)

// GlibcLoader finds the sites in glibc's ld.so.
func GlibcLoader(arch *machine.Arch, file *elf.File, extra Extra) Set {
	f := newFinder(arch, file)
	f.findLoaderSyscalls()
	f.findResolvers()
	f.findRoutineCalls()
	f.findErrors()
	f.findOldErrors()
	f.findInternalOpen()
	if extra.Requesting {
		f.findGlibcRequests()
	}
	if extra.Opening {
		f.findGlibcOpening()
	}

	f.require("lazy bindings", LazyBind)
	f.require("initializers and finalizers", Call)
	f.require("the loader's messages", Print)
	return f.Set
}

func (f *finder) findLoaderSyscalls() {
	calls, arg, result := f.arch.Syscalls, f.arch.SyscallArgs, f.arch.Result
	after := f.mappingHooks()
	after[calls.Open] = ptrace.Hook{Kind: Open, Text: true, Args: args(arg[0], arg[1], result)}
	after[calls.Openat] = ptrace.Hook{Kind: Open, Text: true, Args: args(arg[1], arg[2], result)}
	f.findSyscalls(map[int64]ptrace.Hook{
		// The wait at close lets the tracer open the very file that the loader has.
		calls.Close:  {Kind: Close, Wait: true, Args: arg[:1]},
		calls.Writev: {Kind: Print, Wait: true, Only: 2, Args: arg[:3]},
	}, after)
}

// findRoutineCalls knows the functions that run initializers and finalizers by
// what they print under LD_DEBUG.
func (f *finder) findRoutineCalls() {
	// One wait, in _dl_init, lets every call after it run ahead of the tracer.
	for _, function := range f.mentioning("\ncalling preinit: ") {
		f.add(function, function.Start, ptrace.Hook{Kind: Initializing, Wait: true})
		f.runAhead = true
		f.aroundIndirectCalls(function)
	}
	for _, function := range f.mentioning("\ncalling init: ") {
		f.aroundIndirectCalls(function)
	}
	for _, function := range f.mentioning("\ncalling fini: ") {
		f.aroundIndirectCalls(function)
		// For some years dlclose passed a callback that runs them to _dl_catch_exception.
		for _, callback := range f.callbacks(function) {
			f.aroundIndirectCalls(callback)
		}
	}
}

// callbacks decodes the functions just before one that it takes the address of.
func (f *finder) callbacks(function *machine.Function) (callbacks []*machine.Function) {
	for addr := function.Start - 1; function.Start-addr < nearby; addr-- {
		bounds, ok := f.file.FuncBounds(addr)
		if !ok {
			continue // padding
		}
		addr = bounds.Start
		if slices.ContainsFunc(f.referrers(addr), function.Contains) {
			if callback := f.function(addr); callback != nil {
				callbacks = append(callbacks, callback)
			}
		}
	}
	return callbacks
}

// aroundIndirectCalls hooks each call through a register, and its return. Where
// the function ends by jumping there, the return is in its callers.
func (f *finder) aroundIndirectCalls(function *machine.Function) {
	returned, endsInJump := ptrace.Hook{Kind: Return, Optional: true}, false
	for i, inst := range function.Insts {
		if !inst.Indirect() {
			continue
		}
		f.add(function, inst.Addr, ptrace.Hook{Kind: Call, Wait: !f.runAhead, Args: args(inst.Via)})
		if inst.Flow == machine.Call {
			f.add(function, function.AfterPadding(i), returned)
		}
		endsInJump = endsInJump || inst.Flow == machine.Jump
	}
	if !endsInJump {
		return
	}
	for _, addr := range f.callers(function.Start) {
		caller, i, ok := f.instruction(addr)
		if !ok {
			continue
		}
		// A call that follows closely leaves no room, and the return from that will do.
		for _, inst := range caller.Insts[i:min(i+3, len(caller.Insts))] {
			if inst.Flow == machine.Call {
				f.add(caller, inst.End(), returned)
			}
		}
	}
}

// findErrors hooks the functions that throw the loader's errors. They are in
// ld.so, in libc, or in both.
func (f *finder) findErrors() {
	arg := f.arch.Args
	f.atEntry("_dl_signal_exception", ptrace.Hook{Kind: Exception, Wait: true, Args: args(arg[0], arg[1], arg[2], f.arch.ReturnAddress)})
	if f.Has(Exception) {
		f.atEntry("_dl_signal_error", f.errorHook(arg[:4]...))
	}
}

// findOldErrors hooks _dl_signal_error as it was before glibc 2.27: not always
// exported, and on i386 with three of its arguments in registers.
func (f *finder) findOldErrors() {
	if f.Has(Error) {
		return
	}
	hook := f.errorHook(f.arch.Args[:4]...)
	if f.arch == machine.I386 {
		hook = f.errorHook(machine.Register(machine.AX), machine.Register(machine.DX), machine.Register(machine.CX), f.arch.Args[0])
	}
	for _, function := range f.mentioning("DYNAMIC LINKER BUG!!!") {
		f.add(function, function.Start, hook)
	}
}

func (f *finder) errorHook(arg ...machine.Operand) ptrace.Hook {
	return ptrace.Hook{Kind: Error, Wait: true, Args: args(arg[0], arg[1], arg[2], arg[3], f.arch.ReturnAddress)}
}

func (f *finder) findInternalOpen() {
	for _, function := range f.mentioning("invalid mode for dlopen()") {
		f.add(function, function.Start, ptrace.Hook{Kind: InternalOpen, Wait: true, Text: true, Args: f.withCall(f.arch.Args[:3]...)})
		f.atReturns(function, ptrace.Hook{Kind: DlReturn, Wait: !f.runAhead, Args: args(f.arch.Result)})
		f.InternalOpen = elf.Range{Start: function.Start, End: function.End}
	}
}

// AnyLoader finds the one site that every loader with a debugger interface has.
func AnyLoader(arch *machine.Arch, file *elf.File) Set {
	f := newFinder(arch, file)
	f.functionMap = newFunctionMap(file)
	f.atEntry("_dl_debug_state", ptrace.Hook{Kind: DebugState, Wait: true})
	f.Missing = []string{"library searches and mappings", "lazy bindings", "initializers and finalizers", "the loader's messages"}
	f.require("libraries", DebugState)
	return f.Set
}
