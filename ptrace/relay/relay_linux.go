// Package relay makes ldtui stand in for a program towards whoever started it: it passes
// signals on, and stops when the program does.
//
// A signal for the whole process group, such as Ctrl-C, reaches the program by itself. One for
// ldtui alone has to be passed on. The kernel does not tell the two apart, so the relay looks
// whether the program, or a witness, got the same signal at about the same time.
package relay

import (
	"os"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"ldtui/ptrace"
)

const (
	// grace is how long after ldtui the program may get the same signal, and window how long before.
	grace  = 25 * time.Millisecond
	window = 250 * time.Millisecond
	// witnessDelay saves a short run the cost of a witness.
	witnessDelay = 30 * time.Millisecond
	maxWaiting   = 256
)

// Relay is safe from any goroutine, and its methods do nothing on nil.
type Relay struct {
	catcher  *catcher
	leave    func() // ends the wait for children
	received chan reception
	stopping chan struct{}
	running  sync.WaitGroup

	mu          sync.Mutex
	pid         int
	traced      bool
	seen        map[unix.Signal]delivery // the last of each, but for those passed on
	gotFatal    bool
	toSuspend   bool // ldtui was told to stop, and will when the program has
	continuedAt time.Time
	asleep      bool // the program is stopped
	ended       bool
}

type delivery struct {
	sender int
	at     time.Time
}

// reception is a signal that ldtui got, and the program's state at that time.
type reception struct {
	siginfo
	at      time.Time
	program ptrace.Signals
}

// New returns once no signal can end ldtui any more. It calls leave for one that would have,
// if the program has ended.
func New(leave func()) (*Relay, error) {
	c, err := theCatcher()
	if err != nil {
		return nil, err
	}
	r := &Relay{
		catcher: c, leave: leave, received: make(chan reception, maxWaiting), stopping: make(chan struct{}),
		seen: map[unix.Signal]delivery{},
	}
	c.take(r)
	return r, nil
}

// Start passes signals on to a process from now on.
func (r *Relay) Start(pid int, traced bool) {
	if r == nil {
		return
	}
	if !traced { // to start it, ldtui has ignored some
		r.catcher.take(r)
	}
	r.update(func() { r.pid, r.traced = pid, traced })
	r.running.Go(r.run)
}

// Stop ends the relay.
func (r *Relay) Stop() {
	if r == nil {
		return
	}
	r.ProgramEnded()
	close(r.stopping)
	r.running.Wait()
	time.AfterFunc(grace, func() { r.catcher.giveBack(r) }) // the trace is closed meanwhile, and ldtui usually exits
}

func endsRun(sig unix.Signal) bool {
	return sig == unix.SIGINT || sig == unix.SIGTERM || sig == unix.SIGHUP || sig == unix.SIGQUIT
}

func (r *Relay) receive(info siginfo) {
	got := reception{siginfo: info, at: time.Now()}
	r.update(func() {
		got.program, _ = ptrace.ReadSignals(r.pid)
		r.gotFatal = r.gotFatal || endsRun(unix.Signal(info.Signal))
		if unix.Signal(info.Signal) == unix.SIGCONT {
			r.toSuspend, r.continuedAt = false, got.at
		}
	})
	select {
	case r.received <- got:
	case <-r.stopping:
	}
}

func (r *Relay) run() {
	var w witness
	defer w.stop()
	witnessDue := time.After(witnessDelay)
	var next reception
	var due <-chan time.Time
	for received := r.received; ; {
		select {
		case <-witnessDue:
			w.start()
		case next = <-received:
			received, due = nil, time.After(time.Until(next.at.Add(grace)))
		case <-due:
			// A program that waits for a busy tracer may be about to take the signal.
			if state, _ := ptrace.ReadSignals(r.pid); !w.predates(next.at) && state.InPtraceStop && time.Since(next.at) < window {
				due = time.After(grace)
				continue
			}
			toGroup, sure := w.saw(unix.Signal(next.Signal), next.at)
			r.update(func() { r.pass(next, toGroup, sure) })
			received = r.received
		case <-r.stopping:
			return
		}
	}
}

// pass sends a signal to the program, unless that has had it. sure says that toGroup is known.
func (r *Relay) pass(got reception, toGroup, sure bool) {
	sig := unix.Signal(got.Signal)
	if sig == unix.SIGTSTP || sig == unix.SIGTTIN || sig == unix.SIGTTOU {
		if got.at.Before(r.continuedAt) { // the kernel would have dropped it too
			return
		}
		r.toSuspend = !got.program.Ignored.Has(sig)
	}
	switch {
	case r.ended:
		if endsRun(sig) {
			r.leave()
		}
	case r.arrived(got, toGroup) && (sig != unix.SIGCONT || !r.asleep):
	case int(got.Sender) != r.pid:
		got.sendTo(r.pid)
	case sig == unix.SIGUSR1 && got.program.Ignored.Has(sig):
		if sure && !toGroup { // an X server that starts so tells its parent that it is ready
			got.sendTo(os.Getppid())
		}
	case sure || !got.program.Blocked.Has(sig): // or else it has more likely signalled its group than ldtui
		got.sendTo(r.pid)
	}
}

func (r *Relay) arrived(got reception, toGroup bool) bool {
	const siKernel = 0x80
	sig := unix.Signal(got.Signal)
	if last := r.seen[sig]; last.sender == int(got.Sender) && got.at.Sub(last.at) < window {
		delete(r.seen, sig)
		return true
	}
	fromKeyboard := got.Code == siKernel && (sig == unix.SIGINT || sig == unix.SIGQUIT || sig == unix.SIGTSTP)
	group, _ := unix.Getpgid(r.pid)
	// Real-time signals queue up, so one that is pending may be an earlier one.
	return (toGroup || fromKeyboard) && group == unix.Getpgrp() || got.program.Pending.Has(sig) && sig < firstRealTime
}

const firstRealTime = 32

func (info siginfo) sendTo(pid int) {
	if info.Code != siQueue {
		_ = unix.Kill(pid, unix.Signal(info.Signal))
		return
	}
	info.Sender = int32(os.Getpid())
	whole := [128 / siginfoSize]siginfo{info}
	_, _, _ = unix.RawSyscall(unix.SYS_RT_SIGQUEUEINFO, uintptr(pid), uintptr(info.Signal), uintptr(unsafe.Pointer(&whole)))
}

// update changes the relay's state, and stops ldtui if that is due.
func (r *Relay) update(change func()) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
	if r.toSuspend && (r.asleep || r.ended || !r.traced) {
		r.toSuspend = false
		_ = unix.Kill(os.Getpid(), unix.SIGSTOP)
	}
}

func inForeground() bool {
	tty, err := unix.Open("/dev/tty", unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK|unix.O_NOCTTY, 0)
	if err != nil {
		return false
	}
	defer unix.Close(tty)
	group, err := unix.IoctlGetUint32(tty, unix.TIOCGPGRP)
	return err == nil && int(group) == unix.Getpgrp()
}

// Delivered notes that the program is taking a signal.
func (r *Relay) Delivered(s ptrace.Signal) {
	if r == nil {
		return
	}
	sender := s.Sender()
	r.update(func() {
		// An editor that has read Ctrl-Z stops only itself, and the shell waits for ldtui.
		if sender == r.pid && (s.Number == unix.SIGTSTP || s.Number == unix.SIGSTOP) && inForeground() {
			r.toSuspend = true
		}
		if sender != os.Getpid() {
			r.seen[s.Number] = delivery{sender, time.Now()}
		}
	})
}

// Suspended notes whether job control has the program stopped.
func (r *Relay) Suspended(asleep bool) { r.update(func() { r.asleep = asleep }) }

// ProgramEnded notes that there is nobody left to pass signals to.
func (r *Relay) ProgramEnded() { r.update(func() { r.ended, r.toSuspend = true, false }) }

// Released notes that the program runs on untraced.
func (r *Relay) Released() { r.update(func() { r.traced = false }) }

// Interrupted reports whether ldtui was told to end.
func (r *Relay) Interrupted() (told bool) {
	r.update(func() { told = r.gotFatal })
	return told
}
