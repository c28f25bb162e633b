package rtld

import (
	"slices"

	"golang.org/x/sys/unix"

	"ldtui/ptrace"
	"ldtui/ptrace/machine"
	"ldtui/trace"
)

// maxCallers is how many frames a crash repeats in its Callers.
const maxCallers = 64

// overflowReach is how near the stack pointer a fault must be to count as an overflow.
const overflowReach = 4 << 10

// faults tells a crash from a signal that the program deals with.
type faults struct {
	*thread
	caught *fault // the last one that a handler caught
}

func (fs *faults) signal(s ptrace.Signal) (fatal bool) {
	switch s.Number {
	case unix.SIGSEGV, unix.SIGBUS, unix.SIGILL, unix.SIGFPE, unix.SIGABRT, unix.SIGTRAP, unix.SIGSYS:
	default:
		return false
	}
	if s.Number == unix.SIGSEGV && fs.image != nil && s.LeavingExec() {
		fs.execFailed(fs.readLink("exe"), unix.EFAULT) // the old program was gone already, as with a truncated file
		return false
	}
	signals, err := ptrace.ReadSignals(fs.ID)
	pc, sp, gone := s.Position()
	if err != nil || gone != nil || fs.image == nil || signals.Ignored.Has(s.Number) {
		return false
	}
	// A handler that reports a fault and raises it again would hide where it was.
	crash := fs.caught
	if s.Fault || crash == nil || crash.signal != s.Number && !crash.stale {
		crash = &fault{signal: s.Number, pc: pc, addr: s.Addr}
		crash.overflow = s.Fault && s.Number == unix.SIGSEGV && s.Addr != pc && s.Addr-(sp-machine.RedZone) < overflowReach
		crash.stale = s.Fault && fs.wasUnloaded(s.Addr)
		limit := maxStackFrames
		if crash.overflow {
			limit = overflowFrames
		}
		crash.stack = fs.backtraceAt(s.Stopped, s.Addr != pc, limit)
	}
	fs.caught = crash
	if signals.Caught.Has(s.Number) {
		return false
	}
	fs.reportFault()
	return true
}

func (fs *faults) reportFault() {
	f := fs.caught
	fs.caught = nil
	for _, addr := range []uint64{f.pc, f.addr} {
		if o := fs.everAt(addr); o != nil {
			fs.reopen(o)
		}
	}
	crash := &trace.Crash{Signal: signalName(f.signal), PC: fs.locateEver(f.pc), Fault: fs.locateEver(f.addr), Overflow: f.overflow}
	crash.Slot, crash.Relro = fs.relroSlot(f)
	fs.writes.check(fs.byAddr)
	stack := fs.name(f.stack)
	for _, frame := range stack.Frames[min(1, len(stack.Frames)):min(1+maxCallers, len(stack.Frames))] {
		crash.Callers = append(crash.Callers, frame.Location)
	}
	fs.emitWith(stack, crash)
}

// fault is a thread as it was when a fatal kind of signal reached it.
type fault struct {
	signal   unix.Signal
	pc, addr uint64
	stack    *backtrace
	overflow bool
	// stale is a fault in an unloaded object. No program means to make one, so it is the
	// crash even if a handler catches it, and then aborts or exits with a failure.
	stale bool
}

func (im *image) wasUnloaded(addr uint64) bool {
	return im.everAt(addr) != im.objectAt(addr) && !im.readable(addr)
}

func (im *image) readable(addr uint64) bool { return im.space.ReadSome(addr, make([]byte, 1)) > 0 }

// everAt is like objectAt, but also finds an object that has been unloaded.
func (im *image) everAt(addr uint64) *object {
	if o := im.objectAt(addr); o != nil {
		return o
	}
	for _, o := range slices.Backward(im.unloaded) {
		if o.holds(addr) {
			return o
		}
	}
	return nil
}

func (im *image) locateEver(addr uint64) trace.Location { return im.everAt(addr).locate(addr) }
