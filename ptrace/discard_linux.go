package ptrace

import (
	"bytes"
	"errors"
	"maps"
	"slices"

	"golang.org/x/sys/unix"
)

// Hooks lie in private copies of a file's pages. A process whose memory cannot be
// written gets its code back by discarding those copies, which takes only its registers
// and a system call instruction that it has already.

// vdso gives the bounds of the kernel's own library in the space, or zeros.
func (s *Space) vdso() (start, end uint64) {
	for _, m := range parseMappings(s.readProc("maps")) {
		if m.Path == "[vdso]" {
			return m.Start, m.End
		}
	}
	return 0, 0
}

// findSyscall notes a system call instruction, while the space can still be read.
func (s *Space) findSyscall() {
	if s.syscallAt != 0 || !s.usesTraps() {
		return
	}
	start, end := s.vdso()
	code := make([]byte, end-start)
	if i := bytes.Index(code[:s.ReadSome(start, code)], s.Arch.Syscall); i >= 0 {
		s.syscallAt = start + uint64(i)
	}
}

// discardHooks restores the code of a halted space that is lost. Probes may stay, as
// they pass through for a thread that is not traced.
func (s *Space) discardHooks() error {
	if !s.usesTraps() || len(s.traps)+len(s.planted) == 0 {
		return nil
	}
	threads := s.threads()
	i := slices.IndexFunc(threads, (*Thread).parked)
	if i < 0 || s.syscallAt == 0 {
		return errors.New("it has no thread that could take them out")
	}
	pageSize, pages := uint64(unix.Getpagesize()), map[uint64]bool{}
	for _, addr := range s.hooked() {
		pages[addr&^(pageSize-1)] = true
	}
	return threads[i].borrow(func(th *Thread) error {
		for page := range pages {
			if err := th.syscall(s.syscallAt, s.Arch.Syscalls.Madvise, page, pageSize, unix.MADV_DONTNEED); err != nil {
				return err
			}
		}
		return nil
	})
}

// hooked lists the first and the last byte of each change to the program's code.
func (s *Space) hooked() []uint64 {
	addrs := slices.Collect(maps.Keys(s.traps))
	for _, p := range s.planted {
		for _, patch := range p.Patches {
			addrs = append(addrs, patch.Addr, patch.Addr+uint64(len(patch.Old))-1)
		}
	}
	return addrs
}
