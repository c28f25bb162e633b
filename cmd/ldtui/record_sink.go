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
	events int

	rootPID        int
	program        string // the last that the first process ran
	status         int
	failure        bool // something failed, which may be harmless
	lastOpenFailed bool
	printed        bool // the loader complained, or a process crashed
	remarks        []string
}

func (r *recording) add(e trace.Event) {
	_ = r.writer.Write(e)
	r.events++
	if r.rootPID == 0 {
		r.rootPID = e.PID
	}
	switch d := e.Data.(type) {
	case trace.Bindings:
		r.events += d.Len() - 1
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
			r.remark(r.program + " is linked statically, so there is no loader to watch; what it loads or emulates by itself is unseen")
		}
	case *trace.Gap:
		r.remark("cannot see " + d.What + ": " + d.Why)
	case *trace.Detach:
		if d.Early {
			r.remark(fmt.Sprintf("process %d was not traced further: %s", e.PID, d.Reason))
		}
	case *trace.Dlopen:
		r.lastOpenFailed = d.Error != "" && d.Func != trace.InternalOpen
		r.failure = r.failure || d.Error != ""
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
		r.remarks = append(r.remarks, "wrote "+path)
	}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		if advice := r.advice(path, info.Size()); advice != "" {
			r.remarks = append(r.remarks, advice+", run: "+explain.DoctorCommand(path))
		}
	}
	for _, line := range r.remarks {
		remark("%s", text.Safe(line))
	}
}

// advice says why the doctor is worth running, or is empty. Only a short run with a sign
// of trouble is diagnosed here, so that the end of a recording costs little.
func (r *recording) advice(path string, size int64) string {
	if !r.printed && (!r.failure || r.status == 0) {
		return ""
	}
	if r.events > maxDiagnosedEvents || size > maxDiagnosedBytes {
		if !r.printed && !r.lastOpenFailed {
			return ""
		}
		return "something failed; to learn whether the loader had a part in it"
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	t, err := trace.Read(file)
	if err != nil {
		return ""
	}
	switch findings := explain.Findings(t); {
	case explain.Problems(findings) == 0:
		return ""
	case findings[0].Severity == explain.Error:
		return fmt.Sprintf("the run hit a loader fault (%s); for its cause and a fix", findings[0].Kind)
	default:
		return fmt.Sprintf("the run may have hit a loader fault (%s); for the evidence and a fix", findings[0].Kind)
	}
}

// The longest run that record diagnoses by itself.
const (
	maxDiagnosedEvents = 300_000
	maxDiagnosedBytes  = 8 << 20
)
