package sites

import (
	"ldtui/ptrace"
	"ldtui/ptrace/machine"
)

// Extra asks for the sites that only overrides need. Each makes the thread wait.
type Extra struct{ Requesting, Opening bool }

// findGlibcRequests hooks _dl_map_object, which every request for a library goes through.
func (f *finder) findGlibcRequests() {
	name := f.arch.Args[1]
	if f.arch == machine.I386 && !f.Has(Exception) { // before glibc 2.27 it takes arguments in registers
		name = machine.Register(machine.DX)
	}
	f.atRequests("\nfile=%s [%lu];  needed by", name)
}

// findMuslRequests does the same for load_library, a static function that GCC passes its name to in a register.
func (f *finder) findMuslRequests() {
	name := f.arch.Args[0]
	if f.arch == machine.I386 {
		name = machine.Register(machine.AX)
	}
	f.atRequests("%.*s/etc/ld-musl-", name)
}

func (f *finder) atRequests(mentioned string, name machine.Operand) {
	for _, function := range f.mentioning(mentioned) {
		f.add(function, function.Start, ptrace.Hook{Kind: Requesting, Wait: true, Text: true, Args: args(name)})
	}
	f.require("the requests that --use would change", Requesting)
}

// findGlibcOpening hooks the moment before each open.
func (f *finder) findGlibcOpening() {
	calls, arg := f.arch.Syscalls, f.arch.SyscallArgs
	f.findSyscalls(map[int64]ptrace.Hook{
		calls.Open:   {Kind: Opening, Wait: true, Args: arg[:2]},
		calls.Openat: {Kind: Opening, Wait: true, Args: arg[1:3]},
	}, nil)
}
