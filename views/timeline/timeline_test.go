package timeline

import (
	"context"
	"errors"
	"os"
	"testing"
	"time"

	"ldtui/trace"
)

// faulty is a process whose tracer goes wrong after its first event. Real ones
// are tested with the screen.
type faulty struct {
	Process
	fault          func() error
	begun, stopped bool
}

func (f *faulty) Continue(_ context.Context, on func(trace.Event) bool) error {
	if f.begun {
		return f.fault()
	}
	f.begun = true
	on(trace.Event{PID: 1, TID: 1, Data: &trace.Exec{}})
	return nil
}

func (*faulty) Header() trace.Header { return trace.Header{} }

func (f *faulty) Close() error {
	f.stopped = true
	return nil
}

func start(f *faulty) (*Timeline, error) {
	return Start(Target{Attach: true, Launch: func(*os.File) (Process, error) { return f, nil }})
}

func TestAnErrorAtTheStartClosesTheProcess(t *testing.T) {
	refusal := errors.New("refused")
	f := &faulty{begun: true, fault: func() error { return refusal }}
	if _, err := start(f); !errors.Is(err, refusal) || !f.stopped {
		t.Errorf("got %v; closed: %v", err, f.stopped)
	}
}

func TestALaunchErrorComesBackAsItIs(t *testing.T) {
	refusal := errors.New("no such program")
	if _, err := Start(Target{Launch: func(*os.File) (Process, error) { return nil, refusal }}); !errors.Is(err, refusal) {
		t.Errorf("got %v", err)
	}
}

func TestALongSearchYieldsAndCanBePaused(t *testing.T) {
	var run trace.Trace
	for range 2000 {
		run.Append(trace.Event{PID: 1, Data: &trace.Main{}})
	}
	slow := func(e trace.Event) bool {
		if e.Seq == 1 {
			time.Sleep(2 * sliceOfWork) // this is the slowness under test, and no wait
		}
		return e.Seq == 1500
	}
	tl := Replay(&run)
	tl.Move(Forwards, slow)
	tl.Pause()
	if !tl.Result().Paused || tl.Cursor() != 0 {
		t.Errorf("after a pause: %+v at %d", tl.Result(), tl.Cursor())
	}
	tl.Move(Forwards, slow)
	if !tl.Finish().Found || tl.Cursor() != 1500 {
		t.Errorf("at the end: %+v at %d", tl.Result(), tl.Cursor())
	}
}
