package views

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"ldtui/trace"
)

// processMemory is how much of one process the debugger holds before repeats are left out.
const processMemory = 1 << 30

// processReader reads the processes of a long trace in the background, one at a time.
type processReader struct {
	tasks   *Tasks
	using   sync.Mutex // file
	file    *trace.File
	percent atomic.Int64
	cancel  context.CancelFunc // nil unless the user is waiting
}

// readProcess is a process, and a trace that holds it.
type readProcess struct {
	trace.Summary
	trace    *trace.Trace
	abridged int
}

func newProcessReader(f *trace.File, tasks *Tasks) *processReader {
	r := &processReader{tasks: tasks, file: f}
	f.Progress = func(done, size int64) {
		if done < size {
			r.percent.Store(100 * done / size)
		}
	}
	return r
}

// read gives open the process that choose picks, and the event to show.
func (r *processReader) read(choose func(*trace.File) trace.Summary, number int, open func(readProcess, int)) {
	r.stop()
	ctx, cancel := context.WithCancel(context.Background())
	r.cancel = cancel
	r.percent.Store(0)
	r.tasks.Background(func() func() {
		p := r.readNow(ctx, choose)
		return func() {
			if ctx.Err() == nil {
				r.stop()
				open(p, number)
			}
		}
	})
	r.redrawUntil(ctx)
}

func (r *processReader) readNow(ctx context.Context, choose func(*trace.File) trace.Summary) (p readProcess) {
	r.using.Lock()
	defer r.using.Unlock()
	if ctx.Err() == nil {
		p.Summary = choose(r.file)
		p.trace = r.file.Process(ctx, p.Started, processMemory)
		p.abridged, r.file.Abridged = r.file.Abridged, 0
	}
	return p
}

func (r *processReader) redrawUntil(ctx context.Context) {
	if ctx.Err() == nil {
		r.tasks.After(100*time.Millisecond, func() { r.redrawUntil(ctx) })
	}
}

func (r *processReader) progress() (percent int64, reading bool) {
	return r.percent.Load(), r.cancel != nil
}

// stop gives up any reading, and reports whether there was one.
func (r *processReader) stop() bool {
	if r.cancel == nil {
		return false
	}
	r.cancel()
	r.cancel = nil
	return true
}

// close returns once the file is no longer in use.
func (r *processReader) close() error {
	r.stop()
	r.using.Lock()
	defer r.using.Unlock()
	return nil
}
