package sites

import (
	"ldtui/elf"
	"ldtui/ptrace"
	"ldtui/ptrace/machine"
)

// Pthread finds the site in libpthread, which has a sigaction of its own before glibc 2.34.
func Pthread(arch *machine.Arch, file *elf.File) Set {
	f := newFinder(arch, file)
	f.findSigaction()
	return f.Set
}

// findSigaction looks in glibc's sigaction, and in the helper that it ends with unless that is inlined.
func (f *finder) findSigaction() {
	functions := f.exported("sigaction")
	for _, function := range functions {
		for _, inst := range function.Insts {
			if inst.Flow == machine.Jump && !function.Contains(inst.Target) {
				functions = append(functions, f.function(inst.Target))
			}
		}
	}
	for _, function := range append(functions, f.exported("__libc_sigaction")...) {
		for i := 0; function != nil && i < len(function.Insts); i++ {
			if !function.Insts[i].EntersKernel() {
				continue
			}
			// Where paths join before the call, its number is not known.
			if number := function.SyscallNumber(i, f.arch.SyscallNumber); number < 0 || number == f.arch.Syscalls.Sigaction {
				f.add(function, function.Insts[i].Addr, f.sigactionHook())
			}
		}
	}
}

func (f *finder) sigactionHook() ptrace.Hook {
	return ptrace.Hook{Sigaction: true, Args: f.arch.SyscallArgs[:2]}
}
