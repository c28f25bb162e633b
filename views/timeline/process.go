package timeline

import (
	"context"
	"errors"
	"os"
	"sync"

	"ldtui/trace"
	"ldtui/trace/memory"
	"ldtui/views/console"
	"ldtui/views/guard"
)

// Process is a program under a tracer.
//
// Continue, Step and RunToCall let it run, and block until it is stopped again;
// one call may run at a time. Each hands every event, in order and with Seq
// unset, to on, perhaps from another goroutine. Once on has returned true, the
// rest of that batch is still delivered and the process is then held.
// Cancelling ctx pauses the process. io.EOF means that the run is over.
type Process interface {
	Continue(ctx context.Context, on func(trace.Event) (stop bool)) error
	// Step runs one instruction of a thread and ends with a [trace.Step] event.
	// The resolver is stepped over unless into is set.
	Step(ctx context.Context, tid int, into bool, on func(trace.Event) (stop bool)) error
	// RunToCall runs until the next call through a slot, and ends with a
	// [trace.Step] event at the PLT stub, or at the call site when there is none.
	RunToCall(ctx context.Context, pid int, slot uint64, on func(trace.Event) (stop bool)) error
	// HandOver lets every process go, and leaves that of one thread in a job-control stop.
	HandOver(ctx context.Context, tid int, on func(trace.Event) (stop bool)) error
	// WatchWrites asks for a [trace.Write] at each write to the slots of some symbols, or
	// of none if match is nil. It is safe at any time.
	WatchWrites(match func(symbol string) bool)
	// Examine reads the process once it is stopped. It is safe from any goroutine.
	Examine(memory.Query) (memory.Page, error)
	Header() trace.Header
	// Close kills a program that ldtui started, and lets go of one that it
	// attached to. It is safe at any time, from any goroutine, more than once.
	Close() error
}

// Target is a process to debug.
type Target struct {
	// Launch starts it, with tty as its terminal.
	Launch func(tty *os.File) (Process, error)
	// Attach says that Launch attaches to a running process. It then gets no tty
	// and is called only once.
	Attach bool
	// KeepOutput puts the program's output in saved traces.
	KeepOutput bool
}

// drive is one of the ways to let a process run.
type drive func(ctx context.Context, p Process, on func(trace.Event) bool) error

func resume(ctx context.Context, p Process, on func(trace.Event) bool) error {
	return p.Continue(ctx, on)
}

// session is one run of a target. It queues the events of the process, so that
// only the goroutine that owns the timeline touches the trace.
type session struct {
	process Process
	console *console.Console // nil after attach
	objects objects
	pause   context.CancelFunc
	count   int // events so far; only the running drive uses it

	mu       sync.Mutex
	progress progress
	news     chan struct{} // closed when there is something to collect
}

// progress is what has happened since the last collection.
type progress struct {
	fresh   bool
	events  []trace.Event
	stopped bool
	matched int // the seq at which the process was asked to stop, or None
	err     error
}

func startSession(target Target) (*session, error) {
	s := &session{news: make(chan struct{}), pause: func() {}}
	var tty *os.File
	var err error
	if !target.Attach {
		if s.console, err = console.Open(target.KeepOutput, s.announce); err != nil {
			return nil, err
		}
		tty = s.console.TTY
		guard.Go(s.console.Serve)
	}
	if s.process, err = target.Launch(tty); err != nil {
		_ = s.close() // the launch error is the one to show
		return nil, err
	}
	return s, nil
}

func (s *session) announce() { s.report(func(*progress) {}) }

func (s *session) report(change func(*progress)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.progress)
	if !s.progress.fresh {
		s.progress.fresh = true
		close(s.news)
	}
}

// run lets the process go until an event matches or the drive ends by itself.
func (s *session) run(how drive, match Match) {
	ctx, pause := context.WithCancel(context.Background())
	s.pause = pause
	guard.Go(func() {
		defer pause()
		matched := trace.None
		err := how(ctx, s.process, func(e trace.Event) bool {
			e = s.queue(e)
			if matched == trace.None && match(e) {
				matched = e.Seq
			}
			return matched != trace.None
		})
		if errors.Is(err, context.Canceled) {
			err = nil
		}
		if s.console != nil {
			s.console.Stamp(s.count - 1)
		}
		s.report(func(p *progress) { p.stopped, p.matched, p.err = true, matched, err })
	})
}

func (s *session) queue(e trace.Event) trace.Event {
	e.Seq = s.count
	s.count++
	s.objects.add(e.Data)
	if s.console != nil {
		s.console.Stamp(e.Seq)
	}
	s.report(func(p *progress) { p.events = append(p.events, e) })
	return e
}

func (s *session) collect() progress {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.progress
	if p.fresh {
		s.progress, s.news = progress{}, make(chan struct{})
	}
	return p
}

func (s *session) close() (err error) {
	if s.process != nil {
		err = s.process.Close()
	}
	if s.console != nil {
		err = errors.Join(err, s.console.Close())
	}
	return err
}
