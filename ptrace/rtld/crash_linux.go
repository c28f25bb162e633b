package rtld

import (
	"slices"

	"golang.org/x/sys/unix"

	"ldtui/ptrace"
	"ldtui/ptrace/machine"
	"ldtui/trace"
)

// Bounds on the search of a crashed thread's stack.
const (
	maxStackBytes = 8 << 10
	maxCallers    = 16
	overflowDepth = 4 // multiplies both, so that an endless recursion is seen to repeat
)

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
		if crash.overflow {
			sp = fs.stackAbove(s.Addr)
		}
		crash.stack = make([]byte, maxStackBytes*crash.depth())
		crash.stack = crash.stack[:fs.space.ReadSome(sp, crash.stack)]
		crash.stale = s.Fault && fs.wasUnloaded(s.Addr)
		if link, err := s.Eval(fs.space.Arch.ReturnAddress); err == nil {
			crash.link = link
		}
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
	fs.emit(&trace.Crash{
		Signal: signalName(f.signal), PC: fs.locateEver(f.pc), Fault: fs.locateEver(f.addr), Callers: fs.callers(f), Overflow: f.overflow,
	})
}

// fault is a thread as it was when a fatal kind of signal reached it.
type fault struct {
	signal   unix.Signal
	pc, addr uint64
	link     uint64 // the return address, if pc is a function's first instruction
	stack    []byte
	overflow bool
	// stale is a fault in an unloaded object. No program means to make one, so it is the
	// crash even if a handler catches it, and then aborts or exits with a failure.
	stale bool
}

func (f *fault) depth() int {
	if f.overflow {
		return overflowDepth
	}
	return 1
}

// stackAbove skips the guard into which a stack has overflowed.
func (im *image) stackAbove(fault uint64) uint64 {
	const maxGuardPages = 16
	page := uint64(unix.Getpagesize())
	at := pageDown(fault) + page
	for end := at + maxGuardPages*page; at < end && !im.readable(at); {
		at += page
	}
	return at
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

// callers picks out the words on the stack that point just after a call.
func (im *image) callers(f *fault) (callers []trace.Location) {
	const longestCall = 8
	words := []uint64{f.link}
	for word := range slices.Chunk(f.stack, int(im.space.Arch.WordSize)) {
		words = append(words, ptrace.Uint(word))
	}
	for _, addr := range slices.Compact(words) {
		o := im.everAt(addr)
		if o == nil || !o.file.Readable() || len(callers) == maxCallers*f.depth() {
			continue
		}
		if i := o.segmentAt(addr); i > 0 && o.Segments[i-1].Prot&trace.ProtExec != 0 &&
			im.space.Arch.FollowsCall(o.file.Bytes(addr-o.Base-longestCall, longestCall)) {
			callers = append(callers, o.locate(addr))
		}
	}
	return callers
}
