// Package timeline is a cursor on a run. The run is a trace, and may have a
// process behind its newest event, which runs when the cursor moves past it.
package timeline

import (
	"errors"
	"sync"

	"ldtui/trace"
	"ldtui/views/console"
)

// Timeline is a trace, a cursor, and perhaps a process. One goroutine owns it;
// the few methods that others may call say so.
type Timeline struct {
	trace     *trace.Trace
	appending sync.RWMutex
	cursor    int
	only      int // the pid that the cursor keeps to, or 0

	objects *objects

	target  Target
	session *session // nil for a replay
	runs    int      // how often the process has been let run
	over    bool     // the process has ended
	output  []console.Chunk
	walks   map[int]*trace.Walk // that the user asked for, by the seq of their bindings

	motion *motion
	result Result
}

// Replay gives a timeline at the first event of a trace.
func Replay(t *trace.Trace) *Timeline {
	tl := &Timeline{trace: t, objects: new(objects)}
	for _, reuse := range trace.Each[*trace.Reuse](t.OfKind(trace.KindReuse)) {
		tl.objects.add(reuse)
	}
	for e, out := range trace.Each[*trace.Output](t.OfKind(trace.KindOutput)) {
		tl.output = append(tl.output, console.Chunk{Seq: e.Seq, Text: out.Text})
	}
	tl.Seek(0)
	return tl
}

// Replay gives a replay of the run so far, which must not go on while that is in use.
func (tl *Timeline) Replay() *Timeline {
	replay := &Timeline{trace: tl.trace, objects: tl.objects, target: tl.target, output: tl.output}
	if c := tl.Console(); c != nil {
		replay.output = c.Chunks()
	}
	replay.Seek(0)
	return replay
}

// Start launches a target, and gives a timeline at the loader's first
// instruction or, after attach, at the end of the snapshot. Close it when done.
func Start(target Target) (*Timeline, error) {
	s, err := startSession(target)
	if err != nil {
		return nil, err
	}
	tl := &Timeline{trace: &trace.Trace{}, cursor: trace.None, objects: &s.objects, target: target, session: s}
	tl.Move(Forwards, func(trace.Event) bool { return true })
	result := tl.Finish()
	if result.Err == nil && tl.trace.Len() == 0 {
		result.Err = errors.New("the program ended before it could be watched")
	}
	if result.Err != nil {
		return nil, errors.Join(result.Err, tl.Close())
	}
	tl.trace.Header = s.process.Header()
	tl.Seek(tl.Head())
	return tl, nil
}

// Restart gives a timeline on a new run of the same target, and closes this one.
// If the launch fails, this one stays as it is.
func (tl *Timeline) Restart() (*Timeline, error) {
	switch {
	case tl.session == nil:
		fresh := tl.Replay()
		if tl.trace.IsExcerpt() { // its first events are only the context of the chosen process
			fresh.only, fresh.cursor = tl.only, tl.edge(Backwards)
		}
		return fresh, nil
	case tl.target.Attach:
		return nil, errors.New("ldtui attached to this process, so it cannot restart it")
	}
	fresh, err := Start(tl.target)
	if err != nil {
		return nil, err
	}
	return fresh, tl.Close()
}

// Close ends the process, if there is one.
func (tl *Timeline) Close() error {
	if tl.session == nil {
		return nil
	}
	return tl.session.close()
}

// Trace gives the events so far. In a live run it grows during [Timeline.Poll].
func (tl *Timeline) Trace() *trace.Trace { return tl.trace }

// Read lets another goroutine query the trace, which does not grow meanwhile.
func (tl *Timeline) Read(query func(*trace.Trace)) {
	tl.appending.RLock()
	defer tl.appending.RUnlock()
	query(tl.trace)
}

// Cursor gives the seq of the current event.
func (tl *Timeline) Cursor() int { return tl.cursor }

// Head gives the seq of the newest event.
func (tl *Timeline) Head() int { return tl.trace.Len() - 1 }

// Seek moves the cursor to an event, or as near as there is one.
func (tl *Timeline) Seek(seq int) { tl.cursor = min(max(seq, 0), tl.Head()) }

// State gives the state at the cursor, of the chosen process or else of the one
// that the current event happened in.
func (tl *Timeline) State() trace.State {
	s := tl.trace.At(tl.cursor)
	if tl.only != 0 {
		return s.For(tl.only)
	}
	return s
}

// Newest gives the state at the newest event, wherever the cursor is.
func (tl *Timeline) Newest() trace.State { return tl.trace.At(tl.Head()) }

// Choose makes moves stop only at the events of one process; zero lifts that.
func (tl *Timeline) Choose(pid int) { tl.only = pid }

// Chosen gives the pid set by [Timeline.Choose].
func (tl *Timeline) Chosen() int { return tl.only }

// Recorded reports whether this is a replay.
func (tl *Timeline) Recorded() bool { return tl.session == nil }

// Alive reports whether there is a process that can still run.
func (tl *Timeline) Alive() bool { return tl.session != nil && !tl.over }

// Console gives the program's terminal, or nil when it has none of ldtui's.
func (tl *Timeline) Console() *console.Console {
	if tl.session == nil {
		return nil
	}
	return tl.session.console
}

// Output gives what the program had written by the cursor.
func (tl *Timeline) Output() []console.Chunk {
	c := tl.Console()
	switch {
	case c == nil:
		return console.Before(tl.output, tl.cursor)
	case tl.cursor == tl.Head():
		return c.Chunks()
	}
	return console.Before(c.Chunks(), tl.cursor)
}

// OutputUnknown reports whether this is a trace that was saved without the program's output.
func (tl *Timeline) OutputUnknown() bool { return tl.target.Launch == nil && tl.output == nil }
