// Package sites finds the places worth hooking in a stripped loader and its C
// library. Each is found by a byte scan, and confirmed by decoding the function
// around it, whose bounds the unwinding tables give, or else its control flow.
package sites

import (
	"slices"

	"ldtui/elf"
	"ldtui/ptrace"
	"ldtui/ptrace/machine"
)

// The kinds of hook, each with the Args of its hits.
const (
	Open     = iota + 1 // path, flags, result
	Mmap                // result, size, prot, flags, fd, offset
	Mprotect            // result, addr, size, prot
	Munmap              // result, addr, size
	Close               // fd; before the call
	Print               // fd, iov, count; before the call

	LazyBind   // target, link map, index in DT_JMPREL (i386: offset; arm64: both are the slot), caller
	DebugState // none: the loader tells debuggers of a change
	Error      // errno, object's name, occasion, message, caller
	Exception  // errno, pointer to the name and message, occasion, caller

	Initializing // none: relocation is over, and no initializer has run
	Call         // target: perhaps an initializer, a finalizer or main
	Return       // none: after a Call
	StartMain    // main, and the program's own init function on older glibc

	Dlopen       // name, flags, caller
	Dlmopen      // name, flags, caller, namespace
	InternalOpen // name, flags, caller
	Dlsym        // symbol, handle, caller
	Dlvsym       // symbol, handle, caller, version
	Dlclose      // handle, caller
	Dlerror      // caller
	DlReturn     // result: from any of the above
	ThreadAtExit // destructor, an address in its object
	Write        // 2, text, size: of the program's own call
	Writev       // 2, iov, count: the same
	ExecFailed   // path, result, and for execveat the folder's descriptor
	BeforeExec   // the same, with no result yet
	Dumpable     // option, value: of prctl
	Sandbox      // a selector, then the number and arguments of a call of prctl or seccomp
	Ptrace       // request, pid
	StopTheWorld // none: a leak check is about to trace its own process

	Requesting // name; only as an Extra
	Opening    // path, flags; the same, but for musl

	// Only musl has these.
	OpenResult   // result
	PrintPart    // as for Print, but a line may come in parts
	ErrorBuffer  // where dlerror's text is about to be written, or NULL
	ErrorWritten // none: now it has been
	Started      // none: the loader is about to enter the program
)

// Set is what was found in one file.
type Set struct {
	Hooks []ptrace.Hook
	// Missing names what cannot be seen, because its sites were not found.
	Missing []string
	// Resolvers are the lazy-binding trampolines that have a hook.
	Resolvers []Resolver
	// InternalOpen is the function that every load after start-up goes through.
	InternalOpen elf.Range
}

// Resolver is a trampoline that GOT[2] can point to.
type Resolver struct {
	elf.Range
	Profiles bool // it has to see every call, so it leaves the slot alone
}

// Has reports whether the set has a hook of some kind.
func (s *Set) Has(kind int) bool {
	return slices.ContainsFunc(s.Hooks, func(h ptrace.Hook) bool { return h.Kind == kind })
}

func args(operands ...machine.Operand) []machine.Operand { return operands }

// FollowsLoads reports whether the set sees every library being mapped.
func (s *Set) FollowsLoads() bool {
	return (s.Has(Open) || s.Has(OpenResult) && s.Has(Started)) && s.Has(Mmap) && s.Has(Mprotect) && s.Has(Munmap) && s.Has(Close)
}

// CallOf gives the last two Args of the entry to dlopen, dlmopen, an internal open, dlsym, dlvsym or
// dlclose. With the stack pointer, they lead to the frames of its callers.
func CallOf(h *ptrace.Hit) (returnAddress, framePointer uint64) {
	n := len(h.Hook.Args)
	return h.Args[n-2], h.Args[n-1]
}
