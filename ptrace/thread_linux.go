package ptrace

import (
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"ldtui/ptrace/machine"
	"ldtui/ptrace/restart"
)

// Process is a traced thread group.
type Process struct {
	PID   int
	Space *Space
	Held  time.Duration // how long any of its threads has been waiting for the tracer

	born        time.Time
	heldUntil   time.Time
	tracer      *Tracer
	threads     map[int]*Thread
	nested      bool      // it lives in another PID namespace
	leaving     bool      // it is to be detached once it has halted
	handover    *handover // and then to stay stopped
	continued   bool      // it has woken from job control, and is yet to take the SIGCONT
	waiting     []*record // of the threads that wait for its release
	stalled     []*Thread // the same, in a trap
	parent      *Thread   // gets SIGCHLD for it, as a rule
	vforkParent *Thread   // blocked until this process execs or exits

	restrictions restrictions
	trapAction   *trapAction // known only where traps serve
}

// Thread is a traced thread.
type Thread struct {
	ID      int
	Process *Process
	Held    time.Duration // how long it has waited for the tracer

	probeID     probeID
	stop        stopKind
	signal      unix.Signal // to deliver when it resumes
	trap        *trap       // to step over when it resumes
	inVfork     bool
	interrupted bool // a stop has been asked for
	// suspended is set from a job-control stop until the thread next runs.
	suspended bool

	watching []uint64 // what its debug registers hold

	stepping      bool       // the caller wants a Stepped event
	stepInFlight  bool       // the kernel owes a step's SIGTRAP
	maskAfterStep *SignalSet // the program's own, while a cancellation is postponed
	trapBlocked   bool       // the program has SIGTRAP blocked, and a step has unblocked it
	guard         guard
	sleep         *restart.Sleep // as it was before the tracer woke it
	restart       restartState   //nolint:unused // arm64 needs it
	entryArg      uint64         // the first argument of the last hooked system call
	unpassed      *trap          // a signal came between its hit and its instruction
}

// probeID is how a record in the ring names its thread.
type probeID struct {
	token uint32 // tells PID namespaces apart
	tid   uint32 // as the thread itself sees it
}

// stopKind is where a thread stands.
type stopKind uint8

const (
	running     stopKind = iota
	reaped               // in a stop that has not been handled yet
	atEvent              // fork, exec or a system call
	atSignal             // before a signal, or at a trap
	atStep               // after a single step
	atInterrupt          // at PTRACE_EVENT_STOP
	atGroupStop          // the same, under job control
)

func request(op, tid int, data uintptr) error {
	if _, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, uintptr(op), uintptr(tid), 0, data, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// exchange makes a request that reads or fills *data.
func exchange[T any](op, tid int, addr uintptr, data *T) error {
	_, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, uintptr(op), uintptr(tid), addr, uintptr(unsafe.Pointer(data)), 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}

// run resumes the thread. It fails only for a thread that was killed, whose
// exit is then on its way.
func (th *Thread) run(op int, sig unix.Signal) {
	th.stop, th.interrupted, th.sleep, th.guard = running, false, nil, guard{}
	_ = request(op, th.ID, uintptr(sig))
}

// account adds a wait that ends now. Waits that overlap count once for the process.
func (th *Thread) account(since time.Time) {
	now, p := time.Now(), th.Process
	th.Held += max(0, now.Sub(since))
	p.Held += max(0, min(now.Sub(since), now.Sub(p.heldUntil)))
	p.heldUntil = now
}

// requestStop asks for one PTRACE_EVENT_STOP. It fails only for a thread that was killed.
func (th *Thread) requestStop() { _ = request(unix.PTRACE_INTERRUPT, th.ID, 0) }

func (th *Thread) interrupt() {
	if th.stop == running {
		th.observeSleep()
		th.interrupted = true
		th.requestStop()
	}
}

// siginfo is the head of the kernel's siginfo_t, as a 64-bit tracer gets it.
type siginfo struct {
	signo, _, code, _ int32
	addr              uint64 // or a process ID, in its low half
	status            int32  // of a child
	_                 [100]byte
}

// siKernel is the si_code of x86's int3.
const siKernel = 0x80

func (th *Thread) siginfo() (info siginfo, err error) {
	return info, exchange(unix.PTRACE_GETSIGINFO, th.ID, 0, &info)
}

// processHasSignals reports whether any signal is pending for the thread's process as a whole.
func (th *Thread) processHasSignals() bool {
	const shared = 1 // PTRACE_PEEKSIGINFO_SHARED
	var first siginfo
	query := struct {
		offset       uint64
		flags, count uint32
	}{0, shared, 1}
	n, _, errno := unix.RawSyscall6(
		unix.SYS_PTRACE, unix.PTRACE_PEEKSIGINFO, uintptr(th.ID), uintptr(unsafe.Pointer(&query)), uintptr(unsafe.Pointer(&first)), 0, 0)
	return errno == 0 && n > 0
}

// Position gives the thread's program counter, as it would be without hooks,
// and its stack pointer.
func (s Stopped) Position() (pc, sp uint64, err error) {
	r, err := s.programRegisters()
	pc, _ = s.Process.Space.origin(r.pc())
	return pc, r.sp(), err
}

// LeavingExec reports whether the thread is on its way out of a failed exec.
func (s Stopped) LeavingExec() bool {
	r, err := s.registers()
	calls := r.arch().Syscalls
	return err == nil && (r.syscall() == calls.Execve || r.syscall() == calls.Execveat)
}

// Eval reads an operand.
func (s Stopped) Eval(op machine.Operand) (uint64, error) {
	r, err := s.registers()
	if err != nil {
		return 0, err
	}
	return s.Process.Space.eval(&r, op)
}

func (s *Space) address(r *registers, op machine.Operand) uint64 {
	addr := uint64(op.Disp)
	if op.Base != 0 {
		addr += *r.at(op.Base)
	}
	if op.Index != 0 {
		addr += *r.at(op.Index) * uint64(op.Scale)
	}
	return s.truncate(addr)
}

func (s *Space) eval(r *registers, op machine.Operand) (uint64, error) {
	if op.Memory {
		return s.Word(s.address(r, op))
	}
	return s.address(r, op), nil
}

// assign changes an operand: in memory at once, or else in r.
func (s *Space) assign(r *registers, op machine.Operand, value uint64) error {
	if op.Memory {
		return s.writeWord(s.address(r, op), value)
	}
	*r.at(op.Base) = value
	return nil
}

// edit changes a stopped thread's registers.
func (th *Thread) edit(change func(*registers) error) error {
	r, err := th.registers()
	if err != nil {
		return err
	}
	if err := change(&r); err != nil {
		return err
	}
	return th.setRegisters(&r)
}

func (t *Tracer) addProcess(pid int, space *Space) *Process {
	p := &Process{PID: pid, born: time.Now(), tracer: t, threads: map[int]*Thread{}}
	t.processes[pid] = p
	p.enter(space)
	return p
}

func (t *Tracer) removeProcess(p *Process) {
	delete(t.processes, p.PID)
	delete(t.halting, p)
	p.leaveSpace()
	for _, rec := range p.waiting {
		rec.free()
	}
	t.parked = append(t.parked, p.stalled...)
}

// addThread registers a thread, whose ID in its own PID namespace is innerID.
func (p *Process) addThread(tid, innerID int) *Thread {
	th := &Thread{ID: tid, Process: p, probeID: probeID{p.Space.config.token, uint32(innerID)}}
	p.threads[tid], p.tracer.threads[tid], p.tracer.names.threads[th.probeID] = th, th, th
	return th
}

func (p *Process) removeThread(th *Thread) {
	delete(p.threads, th.ID)
	delete(p.tracer.threads, th.ID)
	delete(p.tracer.names.threads, th.probeID)
}
