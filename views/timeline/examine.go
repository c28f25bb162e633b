package timeline

import (
	"context"

	"ldtui/trace"
	"ldtui/trace/memory"
)

// Runs changes whenever the process's memory may have.
func (tl *Timeline) Runs() int { return tl.runs }

// Thread gives the thread of the latest event in the process on show.
func (tl *Timeline) Thread() int {
	pid := tl.State().Process().PID
	if last := tl.Newest().For(pid).Events().Last(); last != trace.None {
		return tl.trace.Events()[last].TID
	}
	return pid
}

// Examine reads the process of a live run, as soon as it is stopped. Another goroutine may call it.
func (tl *Timeline) Examine(q memory.Query) (memory.Page, error) {
	return tl.session.process.Examine(q)
}

// WatchWrites makes a live run report each write to the slots of some symbols, or of none if match is nil.
func (tl *Timeline) WatchWrites(match func(symbol string) bool) {
	if tl.session != nil {
		tl.session.process.WatchWrites(match)
	}
}

// HandOver starts a move after which nothing is traced, and a thread's process is stopped for a debugger.
func (tl *Timeline) HandOver(tid int) {
	tl.Seek(tl.Head())
	tl.move(motion{
		match: Never, by: Forwards, exact: true,
		drive: func(ctx context.Context, p Process, on func(trace.Event) bool) error { return p.HandOver(ctx, tid, on) },
	})
}

// Present reports whether the process has done nothing since the cursor. A slot that was found
// changed at a stop had changed before it.
func (tl *Timeline) Present() bool {
	for _, e := range tl.trace.Events()[tl.cursor+1:] {
		if w, ok := e.Data.(*trace.Write); !ok || w.Seen() || e.Time != tl.trace.Events()[tl.cursor].Time {
			return false
		}
	}
	return true
}
