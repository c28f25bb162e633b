package sites

import (
	"ldtui/elf"
	"ldtui/ptrace"
	"ldtui/ptrace/machine"
)

// Pthread finds the site in libpthread, which has a sigaction of its own before glibc 2.34.
func Pthread(arch *machine.Arch, file *elf.File) Set {
	f := newFinder(arch, file)
	f.findSyscalls(map[int64]ptrace.Hook{arch.Syscalls.Sigaction: f.sigactionHook()}, nil)
	return f.Set
}
