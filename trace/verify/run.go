package verify

import (
	"cmp"
	"path"
	"regexp"
	"strconv"
	"sync"
	"time"

	"ldtui/trace"
)

// Run is what matters of one run of the program. Its caller fills in the exported fields, and shows it every event.
type Run struct {
	Took     time.Duration
	TimedOut bool      // ldtui ended it
	LastLine [2]string // of its standard output and error, if they were captured

	rootPID    int
	names      map[trace.ObjectID]string
	lastSign   map[int]string // of trouble, in each process that has done nothing since
	ending     string         // the program's status or signal, unless that is 0
	fatal      string         // the last crash, or complaint with which a loader ended a process
	overridden bool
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

// failed also counts a program that exits with 0 after a fault has ended one of its children.
func (r *Run) failed() bool { return r.TimedOut || r.ending != "" || r.fatal != "" }

func (r *Run) cures(failure *Run) bool {
	onlyAChild := !failure.TimedOut && failure.ending == ""
	return !r.TimedOut && r.ending == "" && (!onlyAChild || r.fatal == "")
}

// differences has a bit for each way in which the ends of two runs can differ.
type differences uint

func (r *Run) compare(other *Run) (found differences) {
	for bit, same := range []bool{
		r.ending == other.ending && r.TimedOut == other.TimedOut,
		alike(r.fatal, other.fatal), alike(r.LastLine[0], other.LastLine[0]), alike(r.LastLine[1], other.LastLine[1]),
	} {
		if !same {
			found |= 1 << bit
		}
	}
	return found
}

var numbers = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`0x[0-9a-f]+|[0-9]{4,}|[0-9]+(:[0-9]+)+|\b[0-9]+\.[0-9]+ ?m?s\b`)
})

// alike overlooks addresses, process IDs and times.
func alike(a, b string) bool {
	return numbers().ReplaceAllString(a, "") == numbers().ReplaceAllString(b, "")
}

func (r *Run) brief() string {
	switch {
	case r.TimedOut:
		return "did not end in time"
	case r.ending != "":
		return "ended with " + r.ending
	case r.fatal != "":
		return "ended with status 0, but lost a process"
	}
	return "succeeded"
}

func (r *Run) describe() string {
	if detail := cmp.Or(r.fatal, r.LastLine[1], r.LastLine[0]); detail != "" {
		return r.brief() + " (" + detail + ")"
	}
	return r.brief()
}
