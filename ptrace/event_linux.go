package ptrace

import (
	"time"

	"golang.org/x/sys/unix"
)

// Event is something that [Tracer.Next] reports. It is valid until the next
// call.
type Event interface{ event() }

// Stopped is a thread in a ptrace stop. Only such a thread has registers.
type Stopped struct{ *Thread }

// Exec is a process at the first instruction of a new program, in a new
// [Space].
type Exec struct{ Stopped }

// Attached is a process whose every thread has stopped after [Tracer.Attach].
type Attached struct{ Stopped }

// Fork is a thread that has made a process. The child has not run yet.
type Fork struct {
	Stopped
	Child *Thread
}

// Signal is a thread about to take a signal.
type Signal struct {
	Stopped
	Number unix.Signal
	Fault  bool   // the processor raised it
	Addr   uint64 // the address of a fault
}

// JobControl is a thread that a signal has stopped or continued.
type JobControl struct {
	Thread *Thread
	Asleep bool
}

// Stepped is a thread that has run an instruction after [Thread.Step].
type Stepped struct {
	Stopped
	PC uint64
}

// Reached is a thread at one of the addresses given to [Space.Break].
type Reached struct {
	Stopped
	PC uint64
}

// Exiting is a thread on its way out, which still has its registers and its memory. The
// kernel does not promise one before each [ThreadExit].
type Exiting struct{ Stopped }

// Failing reports whether the thread calls exit with a status other than 0, or its process does.
func (e Exiting) Failing() bool {
	var status uint64
	return exchange(unix.PTRACE_GETEVENTMSG, e.ID, 0, &status) == nil && unix.WaitStatus(status).ExitStatus() > 0
}

// ThreadExit is the end of a thread. A process's last is followed by an [Exit].
type ThreadExit struct {
	Thread *Thread
	Status unix.WaitStatus
}

// Exit is the end of a process.
type Exit struct {
	Process *Process
	Status  unix.WaitStatus
}

// Released is a process that runs untraced after [Process.Release], or because the
// tracer has lost access to its memory.
type Released struct {
	Process *Process
	Lost    error // how, if it has
}

// Done says that no process is left.
type Done struct{}

// Hit is a thread that has reached a hook. Unless the hook has Wait set, the
// thread may be far beyond it by now.
type Hit struct {
	Thread *Thread
	Hook   *Hook
	Time   time.Time
	SP     uint64
	Args   [MaxArgs]uint64
	Text   []byte // the string that Hook.Text asked for

	record  *record // the probe's, while its thread waits on it
	trapped bool    // a trap served it, so Args came straight from the registers
	silent  bool    // a probe served it, and trapped
}

func (Stopped) event()    {} // and so each event that has one
func (JobControl) event() {}
func (ThreadExit) event() {}
func (Exit) event()       {}
func (Released) event()   {}
func (Done) event()       {}
func (*Hit) event()       {}
