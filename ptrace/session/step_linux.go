package session

import (
	"errors"
	"fmt"
	"slices"

	"ldtui/ptrace"
	"ldtui/ptrace/machine"
	"ldtui/ptrace/rtld"
	"ldtui/trace"
)

// stepper moves a thread on by instructions. Each request ends with a [trace.Step].
type stepper struct {
	tracer   *ptrace.Tracer
	watcher  *rtld.Watcher
	attached bool

	stepRequest
	last *ptrace.Thread // the one that was stepped last, unless it has run freely since
	call rtld.SlotCall  // that it is in
}

type stepRequest struct {
	thread *ptrace.Thread
	over   bool          // the thread is running through the resolver
	space  *ptrace.Space // that has breaks
	breaks []uint64      // where, while they wait for the thread to move off one
}

func (s *stepper) step(tid int, into bool) error {
	th := s.tracer.Thread(tid)
	if th == nil {
		return fmt.Errorf("thread %d is not being traced; step another one, or restart", tid)
	}
	if th != s.last {
		s.last, s.call = th, rtld.SlotCall{}
	}
	if space := th.Process.Space; space.Arch == machine.ARM64 && !s.attached {
		// A load-exclusive sequence cannot be stepped through.
		if exits := machine.AtomicExits(space.ReadCode, s.call.At); exits != nil {
			s.space, s.breaks = space, exits
			return s.plantBreaks()
		}
	}
	s.thread, s.over = th, s.call.Role == trace.StepResolver && !into
	// Most of the resolver runs freely, up to the hook that sees its result.
	if !s.over || s.call.Target != 0 {
		th.Step()
	}
	return nil
}

func (s *stepper) runToCall(pid int, slot uint64) error {
	th := s.tracer.Thread(pid)
	if th == nil {
		return fmt.Errorf("process %d is not being traced", pid)
	}
	if s.attached {
		return errors.New("this needs a trap, which would kill an attached process if ldtui died; break on the symbol's binding instead")
	}
	starts, err := s.watcher.CallSites(th.Process, slot)
	if err != nil {
		return err
	}
	s.space, s.breaks = th.Process.Space, starts
	if s.last != nil && s.last.Process.Space == s.space && slices.Contains(starts, s.call.At) {
		s.thread = s.last
		s.thread.Step()
		return nil
	}
	return s.plantBreaks()
}

func (s *stepper) plantBreaks() error {
	for _, addr := range s.breaks {
		if err := s.space.Break(addr); err != nil {
			return fmt.Errorf("cannot stop at %#x: %w", addr, err)
		}
	}
	s.thread, s.breaks = nil, nil
	return nil
}

// observe takes each event after the watcher has, and reports whether it ends the request.
func (s *stepper) observe(event ptrace.Event) (done bool) {
	switch e := event.(type) {
	case *ptrace.Hit:
		if e.Thread == s.thread && s.watcher.Resolves(e, &s.call) && s.over {
			s.thread.Step()
		}
	case ptrace.Exec:
		if s.thread != nil && s.thread.Process == e.Process {
			s.thread, s.last, s.call = e.Thread, e.Thread, rtld.SlotCall{}
		}
	case ptrace.Stepped:
		switch {
		case s.thread == nil:
		case s.over && e.PC != s.call.Target:
			e.Step()
		case s.breaks == nil || s.plantBreaks() != nil:
			s.watcher.Step(e.Stopped, e.PC, &s.call)
			return true
		}
	case ptrace.Reached:
		s.thread, s.last, s.call = e.Thread, e.Thread, rtld.SlotCall{}
		s.watcher.Step(e.Stopped, e.PC, &s.call)
		return true
	case ptrace.ThreadExit:
		return e.Thread == s.thread
	}
	return false
}

// end withdraws what is left of a request.
func (s *stepper) end() {
	if s.thread != nil {
		s.thread.CancelStep()
	}
	if s.space != nil {
		s.space.ClearBreaks()
	}
	s.last, s.stepRequest = s.thread, stepRequest{}
}
