// Package source adds files, lines and inlined calls to the stacks of events. It reads
// DWARF on a goroutine of its own, so that neither the program nor the tracer waits for it.
package source

import (
	"sync"

	"ldtui/trace"
)

// Stage passes events on in order. One whose stack is being looked up holds back those
// after it. Its methods belong to one goroutine.
type Stage struct {
	next    func(trace.Event)
	ready   func()
	held    []heldEvent
	running sync.WaitGroup
	last    *Stack // the one that was looked up last
}

type heldEvent struct {
	trace.Event
	stack *Stack
	first bool // of the events with this stack
}

// New returns a stage that hands events to next. It calls ready, from another goroutine,
// when [Stage.Deliver] may have more to hand out.
func New(next func(trace.Event), ready func()) *Stage {
	return &Stage{next: next, ready: ready}
}

// Pass takes the run's next event, with its stack if it has one.
func (s *Stage) Pass(e trace.Event, stack *Stack) {
	if stack == nil && len(s.held) == 0 {
		s.next(e)
		return
	}
	if lent, ok := e.Data.(*trace.Batch); ok {
		for bind := range lent.Events(e) {
			s.held = append(s.held, heldEvent{Event: bind})
		}
	} else {
		s.held = append(s.held, heldEvent{e, stack, stack != nil && s.start(stack)})
	}
	s.Deliver()
}

// start begins to look a stack up, unless that has begun. Look-ups run one after the other.
func (s *Stage) start(stack *Stack) bool {
	if stack.done != nil {
		return false
	}
	stack.done = make(chan struct{})
	previous := s.last
	s.last = stack
	s.running.Go(func() {
		if previous != nil {
			<-previous.done
		}
		stack.lookUp()
		close(stack.done)
		s.ready()
	})
	return true
}

// Deliver hands out the events that wait for nothing, and reports whether there were any.
func (s *Stage) Deliver() (delivered bool) {
	for len(s.held) > 0 && (s.held[0].stack == nil || s.held[0].stack.finished()) {
		e := s.pop()
		if e.stack != nil {
			e.Data = trace.WithStack(e.Data, e.stack.found)
		}
		s.next(e.Event)
		delivered = true
	}
	return delivered
}

func (s *Stage) pop() heldEvent {
	e := s.held[0]
	s.held[0], s.held = heldEvent{}, s.held[1:]
	if e.first {
		e.stack.letGo()
	}
	return e
}

// Flush hands out every event.
func (s *Stage) Flush() {
	s.running.Wait()
	s.Deliver()
}

// Resolve looks up a stack that belongs to no event. It hands out nothing.
func (s *Stage) Resolve(stack *Stack) trace.Stack {
	started := s.start(stack)
	s.running.Wait()
	if started {
		stack.letGo()
	}
	return stack.found
}

// Close drops the events that were not handed out.
func (s *Stage) Close() {
	s.running.Wait()
	for len(s.held) > 0 {
		s.pop()
	}
}
