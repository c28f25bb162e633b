package ptrace

import (
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// spinTime is how long the tracer polls before it sleeps. A loader at work
	// reaches hooks more often than this, and waking a sleeper costs more than
	// serving a hook.
	spinTime = 200 * time.Microsecond
	// napTime is how long it then sleeps without being woken for a hit whose
	// thread does not wait, so that such hits come in batches.
	napTime = 500 * time.Microsecond
	// Until dozeTime it goes on to sleep in stretches that double, up to maxDoze.
	dozeTime = time.Second
	maxDoze  = 20 * time.Millisecond
)

// idler passes the time while the tracer has nothing to do.
type idler struct {
	ring     *ring
	woken    atomic.Bool
	sigchld  chan os.Signal // nil unless the tracer has been idle for long
	listener sync.WaitGroup
}

// wake is safe on any goroutine.
func (d *idler) wake() {
	d.woken.Store(true)
	d.ring.wake()
}

func (d *idler) takeWake() bool { return d.woken.Load() && d.woken.Swap(false) }

// pause spins or sleeps for at most limit, the deeper the longer the tracer has been idle, and
// reports whether it slept. It asks busy once no wake-up can be missed any more.
func (d *idler) pause(idle, limit time.Duration, busy func() bool) (slept bool) {
	depth := uint32(sleeping)
	switch {
	case idle < spinTime && d.ring.worthSpinning():
		d.ring.spin()
		return false
	case idle < napTime:
		d.stopListening()
		depth, limit = napping, min(napTime, limit)
	case idle < dozeTime:
		limit = min(idle, maxDoze, limit)
	default:
		d.listenForChildren()
	}
	d.ring.sleep(depth, limit, func() bool { return d.woken.Load() || busy() })
	return true
}

// listenForChildren makes a long sleep safe. The tracer sleeps on the ring, not in
// wait4, and SIGCHLD interrupts it. One that comes just before is missed, which a short
// sleep makes up for by ending.
func (d *idler) listenForChildren() {
	if d.sigchld != nil {
		return
	}
	sigchld := make(chan os.Signal, 1)
	signal.Notify(sigchld, unix.SIGCHLD)
	d.sigchld = sigchld
	d.listener.Go(func() {
		for range sigchld {
			d.ring.wake()
		}
	})
}

// stopListening spares each stop the two threads that pass its SIGCHLD on.
func (d *idler) stopListening() {
	if d.sigchld != nil {
		signal.Stop(d.sigchld)
		close(d.sigchld)
		d.listener.Wait()
		d.sigchld = nil
	}
}
