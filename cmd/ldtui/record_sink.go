package main

import (
	"fmt"
	"os"
	"slices"

	"ldtui/trace"
	"ldtui/trace/explain"
	"ldtui/views/text"
)

// maxRemarks bounds what record says about a tree of a thousand processes.
const maxRemarks = 5

// recording writes a run's events, and notes what record has to say at the end.
// A failed write is reported then too, so that the program runs on.
type recording struct {
	writer *trace.Writer

	rootPID int
	program string // the last that the first process ran
	status  int
	failure bool // something failed, which may be harmless
	printed bool // the loader complained, or a process crashed
	remarks []string
}

func (r *recording) add(e trace.Event) {
	_ = r.writer.Write(e)
	if r.rootPID == 0 {
		r.rootPID = e.PID
	}
	switch d := e.Data.(type) {
	case *trace.Bind:
	case *trace.Exec:
		if e.PID == r.rootPID {
			r.program = d.Path
		}
	case *trace.Exit:
		if e.PID == r.rootPID {
			r.status = d.Status
		}
	case *trace.Loader:
		if d.Flavor == trace.Static && e.PID == r.rootPID {
			r.remark(text.Safe(r.program) + " is linked statically, so there is no loader to watch; what it loads or emulates by itself is unseen")
		}
	case *trace.Gap:
		r.remark(text.Safe("cannot see " + d.What + ": " + d.Why))
	case *trace.Detach:
		if d.Early {
			r.remark(text.Safe(fmt.Sprintf("process %d was not traced further: %s", e.PID, d.Reason)))
		}
	case *trace.Message, *trace.Crash:
		r.printed = true
	default:
		r.failure = r.failure || trace.IsFailure(d)
	}
}

func (r *recording) flush() { _ = r.writer.Flush() }

func (r *recording) remark(line string) {
	if len(r.remarks) < maxRemarks && !slices.Contains(r.remarks, line) {
		r.remarks = append(r.remarks, line)
	}
}

// conclude prints the remarks, and last a pointer to the doctor if it has a fault
// to explain.
func (r *recording) conclude(path string, newName bool) {
	if newName {
		r.remarks = append(r.remarks, "wrote "+text.Safe(path))
	}
	if fault := r.fault(path); fault != "" {
		r.remarks = append(r.remarks, fmt.Sprintf("the run hit a loader fault (%s); for its cause and a fix, run: %s", fault, text.Safe(explain.DoctorCommand(path))))
	}
	for _, line := range r.remarks {
		fmt.Fprintln(os.Stderr, "ldtui:", line)
	}
}

// fault reads the trace back only after a sign of trouble, which keeps a healthy
// run quick and its memory flat.
func (r *recording) fault(path string) explain.Kind {
	if !r.printed && (!r.failure || r.status == 0) {
		return ""
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	t, err := trace.Open(path)
	if err != nil {
		return ""
	}
	if findings := explain.Findings(t); explain.Problems(findings) > 0 {
		return findings[0].Kind
	}
	return ""
}
