package source

import (
	"slices"
	"testing"

	"ldtui/trace"
)

// Lines are tested on real processes in ptrace/rtld.

func TestEventsWaitInOrderAndTheCallerDoesNot(t *testing.T) {
	var kinds []trace.Kind
	var released int
	ready := make(chan struct{}, 1)
	s := New(func(e trace.Event) {
		kinds = append(kinds, e.Data.Kind())
		if _, call := e.Data.(*trace.Dlopen); call && len(trace.StackOf(e.Data).Frames) != 1 {
			t.Errorf("the call is %+v", e.Data)
		}
	}, func() { ready <- struct{}{} })
	slow := &Stack{done: make(chan struct{})}
	s.last = slow

	stack := &Stack{Stack: trace.Stack{Frames: make([]trace.Frame, 1)}, Code: make([]Code, 1), Release: func() { released++ }}
	s.Pass(trace.Event{Data: &trace.Main{}}, nil)
	s.Pass(trace.Event{Data: &trace.Enter{}}, stack)
	s.Pass(trace.Event{Data: &trace.Load{}}, nil)
	s.Pass(trace.Event{Data: &trace.Dlopen{}}, stack)
	if s.Deliver() || len(kinds) != 1 || released != 0 {
		t.Fatalf("during the look-up it has handed out %v, and released the files %d times", kinds, released)
	}
	close(slow.done)
	<-ready
	want := []trace.Kind{trace.KindMain, trace.KindEnter, trace.KindLoad, trace.KindDlopen}
	if !s.Deliver() || !slices.Equal(kinds, want) || released != 1 {
		t.Errorf("after it, %v and %d", kinds, released)
	}
}
