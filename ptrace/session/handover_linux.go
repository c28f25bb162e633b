package session

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"ldtui/ptrace"
	"ldtui/trace"
)

// releasePatience bounds the wait for a process that cannot be let go yet, such as the parent of a vfork.
const releasePatience = 5 * time.Second

// HandOver lets every process go, and leaves that of one thread stopped for a debugger: see
// [ptrace.Process.HandOver]. It goes on with SIGCONT.
func (s *Session) HandOver(ctx context.Context, tid int, on func(trace.Event) (stop bool)) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), releasePatience)
	defer cancel()
	var process *ptrace.Process
	var handed bool
	err := s.run(ctx, func(e trace.Event) bool {
		on(e)
		handed = handed || e.Data.Kind() == trace.KindDetach && e.PID == process.PID
		return len(s.loop.tracer.Processes()) == 0
	}, func() error {
		th := s.loop.tracer.Thread(tid)
		if th == nil {
			return fmt.Errorf("thread %d is not being traced", tid)
		}
		process = th.Process
		s.loop.releaser.handOver(process)
		return nil
	})
	if !handed && (err == nil || errors.Is(err, io.EOF)) {
		return errors.New("the process could not be stopped for gdb")
	}
	return err
}

// handOver leaves no other process held, since the debugger's may wait for it.
func (r *releaser) handOver(p *ptrace.Process) {
	r.reasons[p] = "it was handed to gdb"
	p.HandOver(!r.attached) // one that ldtui could attach to is open to gdb already
	for _, other := range r.tracer.Processes() {
		if other != p {
			r.release(other, fmt.Sprintf("process %d was handed to gdb", p.PID))
		}
	}
}
