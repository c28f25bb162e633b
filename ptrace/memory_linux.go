package ptrace

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"golang.org/x/sys/unix"
)

// ErrHidden is a process that has made itself undumpable, which shuts out a tracer
// without CAP_SYS_PTRACE.
var ErrHidden = errors.New("it hides its memory from tracers; run ldtui as root to see it")

// memFile is a space's /proc/PID/mem. Unlike process_vm_readv it can write code, and
// once open it keeps working when the program makes itself undumpable.
type memFile struct {
	fd     int    // -1 while it is closed
	usedAt uint64 // on the clock of memFiles
	// auxv is set while the file is closed to make room. It tells the space from the one
	// that the same thread has after an exec which is not reported yet.
	auxv []byte
}

// memFiles keeps the most recently used of those files open. There may be more live
// processes than the tracer has descriptors.
type memFiles struct {
	open  map[*Space]bool
	limit int
	clock uint64
}

func newMemFiles() *memFiles {
	const share = 4 // the rest are for libraries, the trace, and a second tracer
	var limit unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) // it fails only on bad arguments
	return &memFiles{open: map[*Space]bool{}, limit: int(max(1, limit.Cur/share))}
}

func (f *memFiles) add(s *Space, fd int) {
	if len(f.open) >= f.limit {
		f.evict(slices.MinFunc(slices.Collect(maps.Keys(f.open)), func(a, b *Space) int { return cmp.Compare(a.mem.usedAt, b.mem.usedAt) }))
	}
	s.mem.fd, f.open[s] = fd, true
	f.touch(s)
}

func (f *memFiles) touch(s *Space) {
	f.clock++
	s.mem.usedAt = f.clock
}

func (f *memFiles) evict(s *Space) {
	f.touch(s)
	s.findSyscall()
	auxv := s.readProc("auxv")
	if auxv == nil && slices.ContainsFunc(s.threads(), (*Thread).hasMemory) {
		s.lose(ErrHidden) // while its code can still be restored
		return
	}
	f.close(s)
	s.mem.auxv = auxv
}

func (f *memFiles) close(s *Space) {
	if f.open[s] {
		delete(f.open, s)
		_ = unix.Close(s.mem.fd)
		s.mem.fd = -1
	}
}

// threads lists the threads that use the space. Leaders come last, because one that has
// exited has no memory and reports nothing until its siblings have exited too.
func (s *Space) threads() (threads []*Thread) {
	var leaders []*Thread
	for p := range s.users {
		for _, th := range p.threads {
			if th.ID == p.PID {
				leaders = append(leaders, th)
			} else {
				threads = append(threads, th)
			}
		}
	}
	return append(threads, leaders...)
}

// readProc reads a file of /proc that describes the space, through any thread that can.
func (s *Space) readProc(name string) []byte {
	for _, th := range s.threads() {
		if data, _ := th.ReadProc(name); len(data) > 0 {
			return data
		}
	}
	return nil
}

func (th *Thread) hasMemory() bool {
	sizes, err := th.ReadProc("statm")
	return err == nil && !bytes.HasPrefix(sizes, []byte("0 "))
}

// openMemory opens the space's file. The caller does that as soon as the space has a
// thread, while it is sure to be the thread's own.
func (s *Space) openMemory() {
	threads := s.threads()
	for _, th := range threads {
		fd, err := unix.Open(th.Proc("mem"), unix.O_RDWR|unix.O_CLOEXEC, 0)
		if err != nil { // a security module may allow only reading
			fd, err = unix.Open(th.Proc("mem"), unix.O_RDONLY|unix.O_CLOEXEC, 0)
		}
		switch {
		case err == nil && (len(threads) == 1 || th.hasMemory()):
			s.files.add(s, fd)
			return
		case err == nil:
			_ = unix.Close(fd)
		case !th.hasMemory():
		case errors.Is(err, unix.EACCES), errors.Is(err, unix.EPERM):
			s.lose(ErrHidden)
			return
		default:
			s.lose(fmt.Errorf("ldtui cannot open its memory: %w", err))
			return
		}
	}
}

// descriptor returns -1 for a space that is gone or out of reach.
func (s *Space) descriptor() int {
	if auxv := s.mem.auxv; auxv != nil {
		s.mem.auxv = nil
		s.openMemory()
		if s.mem.fd >= 0 && !bytes.Equal(s.readProc("auxv"), auxv) {
			s.files.close(s)
		}
	}
	s.files.touch(s)
	return s.mem.fd
}

// reachable reports whether hits in the space can still be understood.
func (s *Space) reachable() bool { return s.descriptor() >= 0 || s.lost == nil }

// lose lets go of the processes in a space whose hooks can no longer be served.
func (s *Space) lose(cause error) {
	if s.lost != nil || len(s.planted)+len(s.traps) == 0 {
		return
	}
	s.lost = cause
	for p := range s.users {
		p.Release()
	}
}

// ReadSome reads memory up to the first unmapped page, and returns how much.
func (s *Space) ReadSome(addr uint64, into []byte) int {
	n, _ := unix.Pread(s.descriptor(), into, int64(addr))
	return max(n, 0)
}

// Write changes memory, even where the program itself may not. If the kernel refuses that for
// memory that is there, the space is lost.
func (s *Space) Write(addr uint64, data []byte) error {
	if n, _ := unix.Pwrite(s.descriptor(), data, int64(addr)); n == len(data) {
		return nil
	}
	// Some kernels force no write through the file, and others only while the thread
	// that it was opened through lives.
	err := s.poke(addr, data)
	if errno, refused := errors.AsType[unix.Errno](err); refused {
		err = fmt.Errorf("the kernel does not let ldtui write its code (%s)", errno.Error())
		s.lose(err)
	}
	return err
}

// poke writes the words that change with PTRACE_POKETEXT.
func (s *Space) poke(addr uint64, data []byte) error {
	const word = 8
	start := addr &^ (word - 1)
	old := make([]byte, (addr+uint64(len(data))-start+word-1)&^(word-1))
	if s.ReadSome(start, old) < len(old) {
		return io.ErrShortWrite
	}
	changed := slices.Clone(old)
	copy(changed[addr-start:], data)
	th := s.stoppedThread()
	if th == nil {
		return errGone
	}
	for i := 0; i < len(old); i += word {
		value := Uint(changed[i : i+word])
		if value == Uint(old[i:i+word]) {
			continue
		}
		at := uintptr(start) + uintptr(i)
		_, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, unix.PTRACE_POKETEXT, uintptr(th.ID), at, uintptr(value), 0, 0)
		if errno == unix.ESRCH {
			return errGone
		} else if errno != 0 {
			return errno
		}
	}
	return nil
}

// stoppedThread returns one of the space's threads in a ptrace stop, and stops one if
// there is none. It returns nil if they have all ended or left the space.
func (s *Space) stoppedThread() *Thread {
	stoppedHere := func(th *Thread) bool {
		info, err := th.siginfo()
		return err == nil && (info.code != unix.PTRACE_EVENT_EXEC<<8|int32(unix.SIGTRAP) || th.stop != reaped)
	}
	threads := s.threads()
	if i := slices.IndexFunc(threads, stoppedHere); i >= 0 {
		return threads[i]
	}
	// A thread that waits in a probe is the one that a stop disturbs least.
	if len(threads) > 0 {
		if hit := &threads[0].Process.tracer.hit; hit.record != nil && hit.Thread.Process.Space == s {
			threads = slices.Insert(threads, 0, hit.Thread)
		}
	}
	for _, th := range threads {
		if th.hasMemory() {
			th.halt()
			if stoppedHere(th) {
				return th
			}
		}
	}
	return nil
}
