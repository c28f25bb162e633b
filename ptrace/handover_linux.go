package ptrace

import (
	"cmp"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// handover is a release after which a debugger is to find the process as it was held.
type handover struct {
	declare bool // tell Yama that the tracer's children may attach
	// signal was about to reach the thread with this ID.
	signal unix.Signal
	tid    int
}

// HandOver is like [Process.Release], but leaves the process in a job-control stop, with each
// thread at one of the program's own instructions. A signal that the held thread was about
// to take stays pending. If declare is set, Yama lets the tracer's children attach to it.
func (p *Process) HandOver(declare bool) {
	p.handover = &handover{declare: declare && !p.nested}
	if th := p.tracer.held; th != nil && th.Process == p {
		if !th.repeatsFault() {
			p.handover.signal, p.handover.tid = th.signal, th.ID
		}
		th.signal, th.trap = 0, nil
	}
	p.Release()
}

// repeatsFault reports whether the thread's signal comes again when its instruction does.
func (th *Thread) repeatsFault() bool {
	switch info, _ := th.siginfo(); th.signal {
	case unix.SIGSEGV, unix.SIGBUS, unix.SIGILL, unix.SIGFPE:
		return info.code > 0
	}
	return false
}

// leavesProbe reports whether a thread of a halting process has to be stepped on before it is parked.
func (th *Thread) leavesProbe() bool {
	if th.Process.handover == nil || th.stop == atGroupStop {
		return false
	}
	r, err := th.registers()
	_, inArea := th.Process.Space.areaAt(r.pc())
	_, own := th.Process.Space.origin(r.pc())
	th.stepping = err == nil && inArea && !own
	return th.stepping
}

// prepareHandover runs just before the code is restored, and the function that it gives just after.
func (p *Process) prepareHandover() (restored func()) {
	if p.handover == nil {
		return func() {}
	}
	if p.handover.declare {
		_ = p.declareTracer() // without Yama it fails, and is not needed; with it, the debugger says so
	}
	origins := map[uint64]uint64{}
	p.Space.moveParked(func(pc uint64) uint64 {
		origins[pc], _ = p.Space.origin(pc)
		return pc
	})
	return func() {
		p.Space.moveParked(func(pc uint64) uint64 { return cmp.Or(origins[pc], pc) })
		_ = unix.Kill(p.PID, unix.SIGSTOP) // each thread meets it before its first instruction
	}
}

func (p *Process) declareTracer() error {
	s, filters, err := p.stopWithFilters()
	if err != nil {
		return err
	}
	return s.inject(filters, func(in *injector) error {
		_, err := in.call(p.Space.Arch.Syscalls.Prctl, unix.PR_SET_PTRACER, uint64(os.Getpid()))
		return err
	})
}

// finish waits a moment for the detached process to stop, since the signal would otherwise come first.
func (h *handover) finish(pid int, threads []*Thread) {
	deadline := time.Now().Add(time.Second)
	for _, th := range threads {
		for time.Now().Before(deadline) {
			if st, err := readStatus(th.ID); err != nil || st.stopped || st.zombie {
				break
			}
			time.Sleep(choreInterval / 10)
		}
	}
	if h.signal != 0 {
		_ = unix.Tgkill(pid, h.tid, h.signal) // it fails only if the thread was killed
	}
}
