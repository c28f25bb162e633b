package verify

import (
	"cmp"
	"path"
	"strconv"
	"time"

	"ldtui/trace"
)

// Run is what matters of one run of the program. Its caller fills in the exported fields, and shows it every event.
type Run struct {
	Took     time.Duration
	TimedOut bool      // ldtui ended it
	LastLine [2]string // of its standard output and error, if they were captured

	rootPID       int
	names         map[trace.ObjectID]string
	lastSign      map[int]string // of trouble, in each process that has done nothing since
	ending, fatal string
	overridden    bool
}

// Observe takes the run's next event.
func (r *Run) Observe(e trace.Event) {
	if r.rootPID == 0 {
		r.rootPID, r.names, r.lastSign = e.PID, map[trace.ObjectID]string{}, map[int]string{}
	}
	switch d := e.Data.(type) {
	case *trace.Override:
		r.overridden = true
	case *trace.Load:
		r.names[d.Object] = path.Base(d.Path)
	case *trace.Message:
		r.lastSign[e.PID] = d.Text
	case *trace.Crash:
		r.lastSign[e.PID] = d.Signal + " in " + cmp.Or(d.PC.Function, r.names[d.PC.Object], "unknown code")
	case *trace.Routine, *trace.Main, *trace.Exec:
		delete(r.lastSign, e.PID)
	case *trace.Exit:
		if d.Status != 0 {
			r.fatal = cmp.Or(r.lastSign[e.PID], r.fatal)
		}
		if d.Status != 0 && e.PID == r.rootPID {
			r.ending = cmp.Or(d.Signal, "status "+strconv.Itoa(d.Status))
		}
		delete(r.lastSign, e.PID)
	}
}

func (r *Run) outcome() outcome {
	return outcome{timedOut: r.TimedOut, ending: r.ending, fatal: r.fatal, lastLine: r.LastLine}
}
