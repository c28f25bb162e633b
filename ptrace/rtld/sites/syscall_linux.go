package sites

import (
	"maps"
	"slices"

	"ldtui/ptrace"
	"ldtui/ptrace/machine"
)

// mappingHooks gives the hooks that follow mmap, mprotect and munmap, by number.
func (f *finder) mappingHooks() map[int64]ptrace.Hook {
	calls, arg, result := f.arch.Syscalls, f.arch.AfterSyscall(), f.arch.Result
	return map[int64]ptrace.Hook{
		calls.Mmap:     {Kind: Mmap, Args: args(result, arg[1], arg[2], arg[3], arg[4], arg[5])},
		calls.Mprotect: {Kind: Mprotect, Args: args(result, arg[0], arg[1], arg[2])},
		calls.Munmap:   {Kind: Munmap, Args: args(result, arg[0], arg[1])},
	}
}

// findSyscalls hooks the given system calls throughout the file.
func (f *finder) findSyscalls(before, after map[int64]ptrace.Hook) {
	numbers := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	for _, addr := range f.scan(func(text []byte, addr uint64) []uint64 { return f.arch.SyscallSites(text, addr, numbers) }) {
		if function, i, ok := f.instruction(addr); ok {
			f.aroundSyscall(function, i, before, after)
		}
	}
}

// aroundSyscallsIn hooks the given system calls in an exported function.
func (f *finder) aroundSyscallsIn(name string, before, after map[int64]ptrace.Hook) {
	for _, function := range f.exported(name) {
		for i := range function.Insts {
			f.aroundSyscall(function, i, before, after)
		}
	}
}

// aroundSyscall hooks instruction i if it is one of the given system calls.
func (f *finder) aroundSyscall(function *machine.Function, i int, before, after map[int64]ptrace.Hook) {
	inst := function.Insts[i]
	if !inst.EntersKernel() {
		return
	}
	number := function.SyscallNumber(i, f.arch.SyscallNumber)
	if number < 0 && f.arch == machine.I386 {
		number = f.passedNumber(function)
	}
	if hook, ok := before[number]; ok && number >= 0 {
		f.add(function, inst.Addr, hook)
	}
	if hook, ok := after[number]; ok && number >= 0 {
		f.add(function, inst.End(), hook)
	}
}

// passedNumber gives the system call that every caller asks a function to make,
// or -1. On i386 a helper makes those that need all of the registers.
func (f *finder) passedNumber(helper *machine.Function) int64 {
	var numbers []int64
	for _, addr := range f.callers(helper.Start) {
		if caller, i, ok := f.instruction(addr); ok {
			numbers = append(numbers, caller.SyscallNumber(i, f.arch.SyscallNumber))
		}
	}
	numbers = slices.Compact(numbers)
	if len(numbers) != 1 {
		return -1
	}
	return numbers[0]
}
