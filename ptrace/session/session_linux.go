// Package session is one traced run: it starts a program or attaches to one, relays
// signals, steps, lets processes go, and hands out the events.
package session

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"ldtui/ptrace"
	"ldtui/trace"
	"ldtui/trace/override"
)

// Options says what to trace and how.
type Options struct {
	PID      int  // of a process to attach to, in place of a program to start
	Snapshot bool // change nothing in that process, and leave once it has been read

	Argv     []string
	Env      []string // the program's whole environment
	Dir      string
	Stdio    [3]*os.File
	Terminal bool // Stdio[1] is a pty, to become the program's terminal

	Bind         string // "", "lazy" or "now"
	Overrides    []override.Override
	KeepArgs     bool
	WaitChildren bool // follow children that outlive the program
	Version      string

	// Live holds the process at every event until it has been handed out.
	// Otherwise the process runs ahead wherever it can.
	Live bool
	// RelaySignals passes on the signals that ldtui gets, as a wrapper should.
	RelaySignals bool
	// Idle, if set, is called when events have been handed out and no more
	// have come for a while.
	Idle func()
}

// Session is one traced run. Its methods that let the process run block until
// it has stopped again, and must not be called at the same time.
//
// Each hands every event, in order, to its function on, which may be called from
// another goroutine. Once on has returned true it still gets the rest of that
// batch, and the process is then held. Cancelling the context holds the process
// too. The error is io.EOF when the run is over.
type Session struct {
	header  trace.Header
	loop    *loop
	mailbox mailbox

	calls   chan func() // for the tracer's thread
	busy    sync.Mutex  // held for the length of a call
	closing atomic.Bool
}

// Start runs a program up to its loader's first instruction, or attaches to a process. If
// the kernel refuses the program's file there is still a session: see [Session.StartError].
func Start(o Options) (*Session, error) {
	s := &Session{calls: make(chan func())}
	ptrace.Go(func() {
		for call := range s.calls {
			call()
		}
	})
	err := s.onTracerThread(func() error {
		tracer, err := ptrace.New()
		if err != nil {
			return err
		}
		s.mailbox.tracer, s.loop = tracer, newLoop(o, tracer)
		if err = s.loop.root.begin(s.Leave); err != nil {
			s.loop.close()
		}
		return err
	})
	if err != nil {
		close(s.calls)
		return nil, err
	}
	s.header = newHeader(o, s.loop.queue.Began)
	return s, nil
}

// onTracerThread turns a panic into an error, because a screen has to restore the terminal.
func (s *Session) onTracerThread(call func() error) error {
	result := make(chan error)
	s.calls <- func() {
		defer func() {
			if cause := recover(); cause != nil {
				s.loop.failed = !s.loop.Live
				result <- fmt.Errorf("internal error, please report it: %v\n%s", cause, debug.Stack())
			}
		}()
		result <- call()
	}
	return <-result
}

// Header describes the run.
func (s *Session) Header() trace.Header { return s.header }

// StartError returns a [*StartError] if the program could not be started. The
// session then has only the events that explain this.
func (s *Session) StartError() error { return s.loop.root.refusal }

// Continue lets the process run.
func (s *Session) Continue(ctx context.Context, on func(trace.Event) (stop bool)) error {
	return s.run(ctx, spelledOut(on), s.loop.root.startUntraced)
}

// Record lets the process run to its end, for a [trace.Writer], which keeps nothing of an event.
// Most bindings come together, as [trace.Bindings].
func (s *Session) Record(on func(trace.Event)) error {
	err := s.run(context.Background(), func(e trace.Event) bool {
		on(e)
		return false
	}, s.loop.root.startUntraced)
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// spelledOut hands on bindings one by one.
func spelledOut(on func(trace.Event) bool) func(trace.Event) bool {
	return func(e trace.Event) (stop bool) {
		bindings, ok := e.Data.(trace.Bindings)
		if !ok {
			return on(e)
		}
		for bind := range bindings.Events(e) {
			stop = on(bind) || stop
		}
		return stop
	}
}

// Step runs one instruction of a thread, and ends with a [trace.Step]. It steps
// over the lazy resolver unless into is set.
func (s *Session) Step(ctx context.Context, tid int, into bool, on func(trace.Event) (stop bool)) error {
	return s.run(ctx, spelledOut(on), func() error { return s.loop.stepper.step(tid, into) })
}

// RunToCall runs until the next call through a slot, and ends with a
// [trace.Step] at the instruction that starts it.
func (s *Session) RunToCall(ctx context.Context, pid int, slot uint64, on func(trace.Event) (stop bool)) error {
	return s.run(ctx, spelledOut(on), func() error { return s.loop.stepper.runToCall(pid, slot) })
}

func (s *Session) run(ctx context.Context, on func(trace.Event) bool, prepare func() error) error {
	s.busy.Lock()
	defer s.busy.Unlock()
	if s.closing.Load() {
		return io.EOF
	}
	defer context.AfterFunc(ctx, s.mailbox.wake)()
	return s.onTracerThread(func() error {
		return s.loop.run(on, prepare, func() bool {
			s.mailbox.serve()
			return ctx.Err() != nil || s.closing.Load()
		})
	})
}

// Output adds what the program wrote to the events. It is safe from any goroutine.
func (s *Session) Output(fd int, text string) {
	s.mailbox.post(func() { s.loop.queue.Add(s.loop.root.pid, &trace.Output{FD: fd, Text: text}) })
}

// WatchWrites makes an event of each write to the slots of the symbols that match, with its
// instruction. Nil ends that. It is safe from any goroutine, and match is called from another.
func (s *Session) WatchWrites(match func(symbol string) bool) {
	s.mailbox.post(func() { s.loop.watcher.WatchWrites(match) })
}

// Leave lets every process go, which ends the run. It is safe from any goroutine.
func (s *Session) Leave() {
	s.mailbox.post(func() { s.loop.releaser.releaseAll("the recording was stopped") })
}

// Kill ends every process, and so the run, with all of its events. It is safe from any goroutine.
func (s *Session) Kill() { s.mailbox.post(s.loop.kill) }

// IdleOverrides gives the overrides that have not taken effect.
func (s *Session) IdleOverrides() []override.Override {
	s.busy.Lock()
	defer s.busy.Unlock()
	return s.loop.watcher.IdleOverrides()
}

// Close kills a program that ldtui started, and lets go of one that it attached
// to. It is safe at any time, from any goroutine, and more than once.
func (s *Session) Close() (err error) {
	s.closing.Store(true)
	s.mailbox.wake()
	s.busy.Lock()
	defer s.busy.Unlock()
	if s.mailbox.close() {
		err = s.onTracerThread(func() error {
			s.loop.close()
			return nil
		})
		close(s.calls)
	}
	return err
}
