// Package rtld watches the dynamic loader of a process tree through hooks, and
// turns what it sees into trace events.
package rtld

import (
	"context"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"ldtui/elf"
	"ldtui/ptrace"
	"ldtui/trace"
)

// Options says what to run and how to watch it.
type Options struct {
	Argv     []string
	Env      []string // the program's whole environment
	Dir      string
	Stdio    [3]*os.File
	Terminal bool // Stdio[1] is a pty, to become the program's terminal

	Bind         string // "", "lazy" or "now"
	KeepArgs     bool
	WaitChildren bool // follow children that outlive the program
	Version      string

	// Live holds the process at every event until it has been handed out.
	// Otherwise the process runs ahead wherever it can.
	Live bool
	// Borrow promises that no event's data is used once it has been handed out,
	// which saves copying the names of bindings.
	Borrow bool
	// OneGoroutine promises that the goroutine that begins the session makes every
	// call but Output and Leave, and starts no other process. It is locked to its
	// thread for good, which then does the tracing and saves waking another.
	OneGoroutine bool
	// RelaySignals passes on the signals that ldtui gets, as a wrapper should.
	RelaySignals bool
	// Idle, if set, is called when events have been handed out and no more
	// have come for a while.
	Idle func()
}

const (
	// lull is how long a loader that is mapping libraries has to be quiet before queued
	// events go out. It waits for ldtui at each file, and a large one's evidence is slow.
	lull      = 100 * time.Microsecond
	maxQueued = 1 << 12

	idleDelay = 100 * time.Millisecond
)

// Session is one traced run. Its methods that let the process run block until
// it has stopped again, and must not be called at the same time.
//
// Each hands every event, in order, to its function on, which may be called from
// another goroutine. Once on has returned true it still gets the rest of that
// batch, and the process is then held. Cancelling the context holds the process
// too. The error is io.EOF when the run is over.
type Session struct {
	header trace.Header
	w      *watcher

	calls   chan func() // nil if the caller's own thread is the tracer's
	busy    sync.Mutex  // held for the length of a call
	closing atomic.Bool
	leaving atomic.Bool

	mailbox sync.Mutex // guards what follows
	closed  bool
	output  []*trace.Output
	mail    atomic.Bool // output is not empty
}

// begin makes a session, and runs start on its tracer thread.
func begin(o Options, start func(*Session) error) (*Session, error) {
	s := &Session{}
	if !o.OneGoroutine || !ptrace.KeepThread() {
		s.calls = make(chan func())
		ptrace.Go(func() {
			for call := range s.calls {
				call()
			}
		})
	}
	var err error
	s.onTracerThread(func() {
		if s.w, err = newWatcher(o); err != nil {
			return
		}
		if err = start(s); err != nil {
			s.w.close()
		}
	})
	if err != nil {
		s.endTracerThread()
		return nil, err
	}
	s.header = newHeader(o, s.w.began, s.w.attached)
	return s, nil
}

func (s *Session) onTracerThread(call func()) {
	if s.calls == nil {
		call()
		return
	}
	done := make(chan struct{})
	s.calls <- func() {
		defer close(done)
		call()
	}
	<-done
}

func (s *Session) endTracerThread() {
	if s.calls != nil {
		close(s.calls)
	}
}

// Header describes the run.
func (s *Session) Header() trace.Header { return s.header }

// StartError returns a [*StartError] if the program could not be started. The
// session then has only the events that explain this.
func (s *Session) StartError() error { return s.w.startErr }

// Continue lets the process run.
func (s *Session) Continue(ctx context.Context, on func(trace.Event) (stop bool)) error {
	return s.run(ctx, on, s.w.startUntraced)
}

// Step runs one instruction of a thread, and ends with a [trace.Step]. It steps
// over the lazy resolver unless into is set.
func (s *Session) Step(ctx context.Context, tid int, into bool, on func(trace.Event) (stop bool)) error {
	return s.run(ctx, on, func() error { return s.w.beginStep(tid, into) })
}

// RunToCall runs until the next call through a slot, and ends with a
// [trace.Step] at the instruction that starts it.
func (s *Session) RunToCall(ctx context.Context, pid int, slot uint64, on func(trace.Event) (stop bool)) error {
	return s.run(ctx, on, func() error { return s.w.breakAtCall(pid, slot) })
}

func (s *Session) run(ctx context.Context, on func(trace.Event) bool, prepare func() error) (err error) {
	s.busy.Lock()
	defer s.busy.Unlock()
	if s.closing.Load() {
		return io.EOF
	}
	defer context.AfterFunc(ctx, s.wake)()
	s.onTracerThread(func() {
		// A screen has to learn of a panic, to restore the terminal.
		defer func() {
			if cause := recover(); cause != nil {
				s.w.spare = !s.w.Live
				err = fmt.Errorf("internal error, please report it: %v\n%s", cause, debug.Stack())
			}
		}()
		w := s.w
		w.resumeClock()
		w.on, w.stop = on, false
		if err = prepare(); err == nil {
			// A library that is overwritten in place costs the event at hand.
			for elf.Guard(func() { err = s.pump(ctx) }) != nil {
				w.lostToOverwrite()
			}
		}
		w.hold()
	})
	return err
}

// pump handles events until the process has to be held, or the run is over.
func (s *Session) pump(ctx context.Context) error {
	w, patience := s.w, lull
	for {
		s.readMail()
		over := w.done || w.stop || ctx.Err() != nil || s.closing.Load()
		if w.Live || over || w.queue.len() >= maxQueued {
			w.deliverAll()
		}
		switch {
		case w.done:
			return io.EOF
		case over || w.stop:
			return nil
		}
		switch event := w.tracer.Next(patience); {
		case event != nil:
			if w.handle(event); w.mapping {
				patience = lull
			} else {
				patience = ptrace.Backlog
			}
		case w.queue.len() > 0:
			w.deliver()
			patience = 0
		case patience < idleDelay:
			patience = idleDelay
		default:
			if patience = ptrace.Forever; w.Idle != nil {
				w.Idle()
			}
		}
	}
}

// Output adds what the program wrote to the events. It is safe from any
// goroutine.
func (s *Session) Output(fd int, text string) {
	s.mailbox.Lock()
	if !s.closed {
		s.output = append(s.output, &trace.Output{FD: fd, Text: text})
		s.mail.Store(true)
	}
	s.mailbox.Unlock()
	s.wake()
}

// Leave lets every process go, which ends the run. It is safe from any goroutine.
func (s *Session) Leave() {
	s.leaving.Store(true)
	s.wake()
}

func (s *Session) readMail() {
	if s.leaving.Load() && s.leaving.Swap(false) {
		s.w.leave("the recording was stopped")
	}
	if !s.mail.Load() {
		return
	}
	s.mailbox.Lock()
	defer s.mailbox.Unlock()
	for _, output := range s.output {
		s.w.at(time.Now(), s.w.rootPID, s.w.rootPID)
		s.w.emit(output)
	}
	s.output = nil
	s.mail.Store(false)
}

func (s *Session) wake() {
	s.mailbox.Lock()
	defer s.mailbox.Unlock()
	if !s.closed {
		s.w.tracer.Wake()
	}
}

// Close kills a program that ldtui started, and lets go of one that it attached
// to. It is safe at any time, from any goroutine, and more than once.
func (s *Session) Close() error {
	s.closing.Store(true)
	s.wake()
	s.busy.Lock()
	defer s.busy.Unlock()
	s.mailbox.Lock()
	closed := s.closed
	s.closed = true
	s.mailbox.Unlock()
	if !closed {
		s.onTracerThread(s.w.close)
		s.endTracerThread()
	}
	return nil
}
