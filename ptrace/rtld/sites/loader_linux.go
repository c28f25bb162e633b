package sites

import (
	"slices"

	"ldtui/elf"
	"ldtui/ptrace"
	"ldtui/ptrace/machine"
)

// GlibcLoader finds the sites in glibc's ld.so.
func GlibcLoader(arch *machine.Arch, file *elf.File) Set {
	f := newFinder(arch, file)
	f.findSyscalls()
	f.findResolvers()
	f.findRoutineCalls()
	f.findErrors()
	f.findInternalOpen()

	f.require("lazy bindings", LazyBind)
	f.require("initializers and finalizers", Call)
	f.require("the loader's messages", Print)
	return f.Set
}

func (f *finder) findSyscalls() {
	calls, arg, result := f.arch.Syscalls, f.arch.SyscallArgs, f.arch.Result
	after := map[int64]ptrace.Hook{
		calls.Open:     {Kind: Open, Text: true, Args: args(arg[0], arg[1], result)},
		calls.Openat:   {Kind: Open, Text: true, Args: args(arg[1], arg[2], result)},
		calls.Mmap:     {Kind: Mmap, Args: args(result, arg[1], arg[2], arg[3], arg[4], arg[5])},
		calls.Mprotect: {Kind: Mprotect, Args: args(result, arg[0], arg[1], arg[2])},
		calls.Munmap:   {Kind: Munmap, Args: args(result, arg[0], arg[1])},
	}
	before := map[int64]ptrace.Hook{
		// The wait at close lets the tracer open the very file that the loader has.
		calls.Close:  {Kind: Close, Wait: true, Args: arg[:1]},
		calls.Writev: {Kind: Print, Wait: true, Only: 2, Args: arg[:3]},
	}
	numbers := []int64{calls.Open, calls.Openat, calls.Mmap, calls.Mprotect, calls.Munmap, calls.Close, calls.Writev}
	numbers = slices.DeleteFunc(numbers, func(number int64) bool { return number < 0 })
	for _, addr := range f.scan(func(text []byte, addr uint64) []uint64 { return f.arch.SyscallSites(text, addr, numbers) }) {
		if function, i, ok := f.instruction(addr); ok {
			f.aroundSyscall(function, i, before, after)
		}
	}
}

// aroundSyscall hooks instruction i if it is one of the given system calls.
func (f *finder) aroundSyscall(function *machine.Function, i int, before, after map[int64]ptrace.Hook) {
	inst := function.Insts[i]
	if inst.Flow != machine.Syscall {
		return
	}
	number := function.SyscallNumber(i, f.arch.SyscallNumber)
	if hook, ok := before[number]; ok && number >= 0 {
		f.add(function, inst.Addr, hook)
	}
	if hook, ok := after[number]; ok && number >= 0 {
		f.add(function, inst.End(), hook)
	}
}

// findResolvers hooks the return from _dl_fixup in each of the trampolines that
// GOT[2] can point to.
func (f *finder) findResolvers() {
	// mov rsi, [rbx+16]; mov rdi, [rbx+8]; call
	pattern := []byte{0x48, 0x8b, 0x73, 0x10, 0x48, 0x8b, 0x7b, 0x08, 0xe8}
	hook := ptrace.Hook{Kind: LazyBind, Args: args(f.arch.Result, machine.At(machine.BX, 8), machine.At(machine.BX, 16), machine.At(machine.BX, 24))}
	for _, addr := range f.scan(func(text []byte, addr uint64) (calls []uint64) {
		for offset := range machine.Occurrences(text, pattern) {
			calls = append(calls, addr+uint64(offset+len(pattern)-1))
		}
		return calls
	}) {
		if function, i, ok := f.instruction(addr); ok {
			f.add(function, function.Insts[i].End(), hook)
			f.Resolvers = append(f.Resolvers, elf.Range{Start: function.Start, End: function.End})
		}
	}
}

// findRoutineCalls knows the functions that run initializers and finalizers by
// what they print under LD_DEBUG.
func (f *finder) findRoutineCalls() {
	for _, text := range []string{"\ncalling init: ", "\ncalling preinit: ", "\ncalling fini: "} {
		for _, function := range f.mentioning(text) {
			f.aroundIndirectCalls(function)
		}
	}
}

// aroundIndirectCalls hooks each call through a register, and its return. Where
// the function ends by jumping there, the return is in its callers.
func (f *finder) aroundIndirectCalls(function *machine.Function) {
	returned, endsInJump := ptrace.Hook{Kind: Return, Optional: true}, false
	for _, inst := range function.Insts {
		if !inst.Indirect() {
			continue
		}
		f.add(function, inst.Addr, ptrace.Hook{Kind: Call, Wait: true, Args: args(inst.Via)})
		if inst.Flow == machine.Call {
			f.add(function, inst.End(), returned)
		}
		endsInJump = endsInJump || inst.Flow == machine.Jump
	}
	if !endsInJump {
		return
	}
	for _, addr := range f.scan(func(text []byte, addr uint64) []uint64 { return f.arch.Callers(text, addr, function.Start) }) {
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
	f.atEntry("_dl_signal_error", ptrace.Hook{Kind: Error, Wait: true, Args: arg[:4]})
	f.atEntry("_dl_signal_exception", ptrace.Hook{Kind: Exception, Wait: true, Args: args(arg[0], arg[1], arg[2], f.arch.ReturnAddress)})
}

func (f *finder) findInternalOpen() {
	for _, function := range f.mentioning("invalid mode for dlopen()") {
		f.add(function, function.Start, ptrace.Hook{Kind: InternalOpen, Text: true, Args: f.arch.Args[:3]})
		f.atReturns(function, ptrace.Hook{Kind: DlReturn, Wait: true, Args: args(f.arch.Result)})
		f.InternalOpen = elf.Range{Start: function.Start, End: function.End}
	}
}

// AnyLoader finds the one site that every loader with a debugger interface has.
func AnyLoader(arch *machine.Arch, file *elf.File) Set {
	f := newFinder(arch, file)
	f.atEntry("_dl_debug_state", ptrace.Hook{Kind: DebugState, Wait: true})
	f.Missing = []string{"library searches and mappings", "lazy bindings", "initializers and finalizers", "the loader's messages"}
	f.require("libraries", DebugState)
	return f.Set
}
