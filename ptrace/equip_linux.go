package ptrace

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"ldtui/ptrace/machine"
)

// Region is memory that the tracer has mapped into a process.
type Region struct {
	Addr, Size uint64
	Code       bool // probe code, as opposed to the ring
}

// Identify sets the Arch of the thread's space.
func (s Stopped) Identify() error {
	r, err := s.registers()
	s.Process.Space.Arch = r.arch()
	return err
}

// Equip readies a new space for hooks. scratch is the address of ScratchSize
// executable bytes that the program never uses. An error says why only traps
// are available.
func (s Stopped) Equip(scratch uint64) ([]Region, error) {
	space, shared := s.Process.Space, s.Process.tracer.ring
	space.scratch = scratch
	routine := probeRoutine()
	if routine == nil || space.Arch != machine.AMD64 {
		return nil, fmt.Errorf("there are no probes for %s", space.Arch.Name)
	}
	if scratch == 0 {
		return nil, errors.New("its code has no spare bytes for the set-up")
	}
	st, err := s.admitsProbes()
	if err != nil {
		return nil, err
	}
	if err := shared.lendTo(st.uid); err != nil {
		return nil, fmt.Errorf("no System V shared memory: %w", err)
	}
	if err := s.inject(s.mapProbes); err != nil {
		space.area = 0
		return nil, fmt.Errorf("the process cannot map probes: %w", err)
	}
	space.used = configSize + uint64(len(routine))
	if err := space.write(space.area, append(space.config.bytes(), routine...)); err != nil {
		space.area = 0
		return nil, fmt.Errorf("write probes: %w", err)
	}
	return []Region{{space.config.ring, uint64(unsafe.Sizeof(ringMemory{})), false}, {space.area, areaSize, true}}, nil
}

// mapProbes gives the space the ring and a probe area.
func (s Stopped) mapProbes(call injector) (err error) {
	space := s.Process.Space
	if space.config.ring, err = call(syscallArgs{unix.SYS_SHMAT, uint64(s.Process.tracer.ring.id)}); err != nil {
		return err
	}
	const prot, flags, noFile = unix.PROT_READ | unix.PROT_EXEC, unix.MAP_PRIVATE | unix.MAP_ANONYMOUS, ^uint64(0)
	if space.area, err = call(syscallArgs{unix.SYS_MMAP, 0, areaSize, prot, flags, noFile}); err != nil || len(s.Process.threads) > 1 {
		return err
	}
	_, err = call(syscallArgs{unix.SYS_MADVISE, space.area + onlyThread, areaSize - onlyThread, unix.MADV_WIPEONFORK})
	if errors.Is(err, errGone) {
		return err
	}
	space.alone = err == nil && space.writeWord(space.area+onlyThread, uint64(s.probeID.tid)) == nil // since Linux 4.14
	return nil
}

// expectCompany makes probes ask which thread they run in, before a new one starts.
func (s *Space) expectCompany() {
	if s.alone {
		s.alone = false
		_ = s.writeWord(s.area+onlyThread, 0) // it fails only if the process is gone
	}
}

// The tracer's own seccomp state and IPC namespace.
var (
	ownSeccomp = sync.OnceValue(func() string {
		st, _ := readStatus(os.Getpid())
		return st.seccomp
	})
	ownIPC = sync.OnceValue(func() string {
		namespace, _ := os.Readlink("/proc/self/ns/ipc")
		return namespace
	})
)

// admitsProbes checks that the set-up cannot harm the process. A filter that
// the tracer has too is known to allow it.
func (s Stopped) admitsProbes() (procStatus, error) {
	st, err := readStatus(s.ID)
	if err != nil {
		return st, err
	}
	if st.filtered() && st.seccomp != ownSeccomp() || s.Process.sandboxed {
		return st, errors.New("its seccomp filter could forbid a probe's system calls")
	}
	if theirs, _ := os.Readlink(s.Proc("ns/ipc")); theirs != ownIPC() {
		return st, errors.New("it is in another IPC namespace")
	}
	return st, nil
}

// syscallArgs is a system call's number and arguments.
type syscallArgs [7]uint64

// injector makes a stopped thread run a system call.
type injector func(syscallArgs) (result uint64, err error)
