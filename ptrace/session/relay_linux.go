package session

import (
	"os"
	"os/signal"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"ldtui/ptrace"
)

// A signal for the whole process group, such as Ctrl-C, reaches the program by
// itself. One for ldtui alone has to be passed on. Go does not tell the two
// apart, so the relay looks whether the program got the same signal at about the
// same time.
const (
	relayGrace  = 25 * time.Millisecond
	relayWindow = 250 * time.Millisecond
)

// jobControlDelay spares a short run the cost of catching those signals.
const jobControlDelay = 30 * time.Millisecond

// relay makes ldtui stand in for the program towards whoever started it. Its
// methods do nothing on nil.
type relay struct {
	pid     int
	traced  bool
	signals chan os.Signal
	stopped chan struct{}

	mu        sync.Mutex
	seen      map[unix.Signal]time.Time
	forwarded map[unix.Signal]bool // and not yet seen to arrive
	gotFatal  bool
	toSuspend bool // ldtui was told to stop, and will when the program has
	asleep    bool // the program is stopped
	ended     bool
	leave     func() // ends the wait for children
}

// newRelay returns once no signal can end ldtui any more.
func newRelay(leave func()) *relay {
	r := &relay{
		signals: make(chan os.Signal, 16), stopped: make(chan struct{}), leave: leave,
		seen: map[unix.Signal]time.Time{}, forwarded: map[unix.Signal]bool{},
	}
	r.catch(unix.SIGINT, unix.SIGTERM, unix.SIGHUP, unix.SIGQUIT)
	return r
}

func (r *relay) catch(signals ...os.Signal) {
	for _, sig := range signals {
		if !signal.Ignored(sig) {
			signal.Notify(r.signals, sig)
		}
	}
}

// start passes signals on to a process from now on.
func (r *relay) start(pid int, traced bool) {
	if r != nil {
		r.pid, r.traced = pid, traced
		go r.run()
		ignoreFirstRealTimeSignal()
	}
}

// ignoreFirstRealTimeSignal keeps ldtui alive when its group gets glibc's SIGRTMIN. Go
// drops the other real-time signals, but will neither catch nor ignore this one, which
// musl reserves. A program that is started afterwards would inherit the setting.
func ignoreFirstRealTimeSignal() {
	const number, ignore, setSize = 34, 1, 8
	action := [4]uintptr{ignore}
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, number, uintptr(unsafe.Pointer(&action)), 0, setSize, 0, 0)
}

// run passes signals on until the relay is stopped.
func (r *relay) run() {
	// Until then job control stops ldtui at once, which only an editor would mind.
	jobControl := time.After(jobControlDelay)
	for {
		select {
		case <-jobControl:
			r.catch(unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU, unix.SIGCONT)
		case sig := <-r.signals:
			r.receive(sig.(unix.Signal))
		case <-r.stopped:
			return
		}
	}
}

func (r *relay) stop() {
	if r != nil {
		r.programEnded()
		close(r.stopped)
		time.AfterFunc(relayGrace, func() { signal.Stop(r.signals) }) // the trace is closed meanwhile, and ldtui usually exits
	}
}

// update changes the relay's state, and stops ldtui if that is due.
func (r *relay) update(change func()) {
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

func (r *relay) receive(sig unix.Signal) {
	received := time.Now()
	state, _ := ptrace.ReadSignals(r.pid)
	fromTerminal := (sig == unix.SIGINT || sig == unix.SIGQUIT || sig == unix.SIGTSTP) && inForeground()
	fatal := sig == unix.SIGINT || sig == unix.SIGTERM || sig == unix.SIGHUP || sig == unix.SIGQUIT
	r.update(func() { r.gotFatal = r.gotFatal || fatal })
	time.Sleep(relayGrace)
	r.update(func() {
		switch sig {
		case unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU:
			r.toSuspend = !state.Ignored.Has(sig)
		case unix.SIGCONT:
			r.toSuspend = false
		}
		// A program that takes signals with sigwait or signalfd is not seen to.
		unseen := !r.traced || state.Blocked.Has(sig)
		arrived := state.Pending.Has(sig) || received.Sub(r.seen[sig]) < relayWindow || unseen && fromTerminal
		delete(r.seen, sig)
		switch {
		case r.ended && fatal:
			r.leave()
		case !r.ended && !arrived:
			r.forwarded[sig] = !unseen
			_ = unix.Kill(r.pid, sig)
		}
	})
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

// delivered notes that the program is taking a signal.
func (r *relay) delivered(sig unix.Signal, own bool) {
	r.update(func() {
		// An editor that has read Ctrl-Z stops only itself, and the shell waits for ldtui.
		if own && (sig == unix.SIGTSTP || sig == unix.SIGSTOP) && inForeground() {
			r.toSuspend = true
		}
		if !r.forwarded[sig] {
			r.seen[sig] = time.Now()
		}
		delete(r.forwarded, sig)
	})
}

// suspended notes whether job control has the program stopped.
func (r *relay) suspended(asleep bool) { r.update(func() { r.asleep = asleep }) }

// programEnded notes that there is nobody left to pass signals to.
func (r *relay) programEnded() { r.update(func() { r.ended, r.toSuspend = true, false }) }

// lostSight notes that the program runs on untraced.
func (r *relay) lostSight() { r.update(func() { r.traced = false }) }

// interrupted reports whether ldtui was told to end.
func (r *relay) interrupted() (told bool) {
	r.update(func() { told = r.gotFatal })
	return told
}
