package ptrace

import (
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"

	"ldtui/ptrace/machine"
)

var errFiltered = errors.New("its seccomp filter forbids a system call that probes need")

// seccompFilters can be asked beforehand about a system call. One that is nil allows nothing.
type seccompFilters []*bpf.VM

// restrictions is what a process, or an ancestor, has been seen to do to itself.
type restrictions struct {
	filters   seccompFilters
	noCounter bool // reading the processor's tick count would fault
}

func compileFilter(program []bpf.RawInstruction) *bpf.VM {
	instructions, _ := bpf.Disassemble(program)
	vm, _ := bpf.NewVM(instructions)
	return vm
}

// allow reports whether every filter lets a system call at pc through.
func (filters seccompFilters) allow(arch *machine.Arch, pc uint64, number int64, args ...uint64) bool {
	if len(filters) == 0 {
		return true
	}
	// This is struct seccomp_data, with each word turned for a machine that reads packets.
	var wide [7]uint64
	copy(wide[:], append([]uint64{pc}, args...))
	data := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(number)), arch.Audit)
	for _, value := range wide {
		value &= 1<<(8*arch.WordSize) - 1
		data = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(data, uint32(value)), uint32(value>>32))
	}
	return !slices.ContainsFunc(filters, func(vm *bpf.VM) bool {
		if vm == nil {
			return true
		}
		verdict, err := vm.Run(data)
		action := uint32(verdict) & unix.SECCOMP_RET_ACTION_FULL
		return err != nil || action != unix.SECCOMP_RET_ALLOW && action != unix.SECCOMP_RET_LOG
	})
}

// allowProbes reports whether the filters let through the calls that the probe routine makes.
func (filters seccompFilters) allowProbes(s *Space) bool {
	calls, somewhere := s.Arch.Syscalls, s.scratch
	return filters.allow(s.Arch, somewhere, calls.Gettid) &&
		filters.allow(s.Arch, somewhere, calls.Futex, somewhere, futexWake, 1) &&
		filters.allow(s.Arch, somewhere, calls.Futex, somewhere, futexWait, 1, somewhere)
}

var ownSeccomp = sync.OnceValue(func() seccompState {
	st, _ := readStatus(os.Getpid())
	return st.seccomp
})

// seccompState is what /proc says of a thread's filters.
type seccompState struct {
	mode    int
	filters int // zero before Linux 5.9
}

// filters gives the thread's seccomp filters. Those that the tracer has too are left out: they let it set probes up.
func (s Stopped) filters(state seccompState) (seccompFilters, error) {
	seen := s.Process.restrictions.filters
	switch own := ownSeccomp(); {
	case state.mode == unix.SECCOMP_MODE_DISABLED:
		return nil, nil
	case state.mode == unix.SECCOMP_MODE_STRICT:
		return nil, errFiltered
	case state == own, state.filters > 0 && len(seen) > 0 && state.filters <= own.filters+len(seen):
		return seen, nil
	}
	var filters seccompFilters
	for {
		program := new([unix.BPF_MAXINSNS]bpf.RawInstruction)
		size, _, errno := unix.Syscall6(
			unix.SYS_PTRACE, unix.PTRACE_SECCOMP_GET_FILTER, uintptr(s.ID), uintptr(len(filters)), uintptr(unsafe.Pointer(program)), 0, 0)
		if errno == unix.ENOENT {
			return filters, nil
		}
		if errno != 0 {
			return nil, errors.New("it has a seccomp filter, which only root outside any filter can read")
		}
		filters = append(filters, compileFilter(program[:size]))
	}
}

// NoteRestriction takes in a call of prctl or seccomp that the process is about to make, and
// reports whether its probes can go on as they are. If not, see [Process.SilenceProbes].
func (p *Process) NoteRestriction(number int64, args [3]uint64) (probesAllowed bool) {
	calls, known := p.Space.Arch.Syscalls, &p.restrictions
	first, second := int32(args[0]), int32(args[1])
	prctl, seccomp := number == calls.Prctl && first == unix.PR_SET_SECCOMP, number == calls.Seccomp
	switch {
	case number == calls.Prctl && first == unix.PR_SET_TSC:
		known.noCounter = known.noCounter || second != unix.PR_TSC_ENABLE
	case prctl && second == unix.SECCOMP_MODE_STRICT, seccomp && first == unix.SECCOMP_SET_MODE_STRICT && second == 0:
		return false
	case prctl && second == unix.SECCOMP_MODE_FILTER, seccomp && first == unix.SECCOMP_SET_MODE_FILTER:
		if args[2] != 0 { // libseccomp passes NULL to learn which flags the kernel has
			known.filters = append(slices.Clip(known.filters), p.Space.readFilter(args[2]))
		}
	}
	return !known.noCounter && known.filters.allowProbes(p.Space)
}

// readFilter reads a struct sock_fprog.
func (s *Space) readFilter(addr uint64) *bpf.VM {
	fields, err := s.Words(addr, 2)
	if err != nil {
		return nil
	}
	program := make([]bpf.RawInstruction, uint16(fields[0]))
	raw := make([]byte, binary.Size(program))
	if s.Read(fields[1], raw) != nil {
		return nil
	}
	_, _ = binary.Decode(raw, binary.LittleEndian, program) // raw has the right size
	return compileFilter(program)
}

// SilenceProbes makes the process's probes trap, and make no system call.
func (p *Process) SilenceProbes() error {
	if p.Space.config.silent == 0 {
		p.learnTrapAction()
	}
	p.Space.plantDormant()
	p.Space.config.silent = 1
	return p.Space.writeConfig()
}
