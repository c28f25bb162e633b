package explain

import (
	"fmt"
	"slices"
	"strings"

	"ldtui/trace"
)

// death is how a program ended, as far as that can tie a finding to it. For one
// that returned from main or is still running, it holds nothing.
type death struct {
	event   trace.Event
	crash   *trace.Crash
	frames  []trace.Frame  // of the crash
	routine *trace.Routine // the initializer or finalizer that it ended in
}

// death tells how the program in which an event happened came to its end.
func (x *index) death(e trace.Event) death {
	s := x.end(e)
	found, known := x.deaths[s.Seq()]
	if known {
		return found
	}
	if crash := latest[*trace.Crash](s).first(); crash.data != nil {
		found = death{event: crash.Event, crash: crash.data, frames: crash.data.Frames()}
		_, found.routine = innermostRoutine(x.t.At(crash.Seq).Frames(crash.TID))
	} else if exit := s.Process().Exit; exit != nil && exit.Status != 0 && exit.Signal == "" {
		found.event = x.t.Events()[s.Process().Ended]
		if _, routine := innermostRoutine(s.Frames(e.PID)); routine != nil && !routine.Open && !routine.Fini {
			found.routine = routine
		}
	}
	if s.Process().Exit != nil {
		x.deaths[s.Seq()] = found
	}
	return found
}

// deliberate reports whether the program stopped itself, as opposed to faulting.
func (d death) deliberate() bool {
	return d.crash != nil && (d.crash.Signal == "SIGABRT" || d.crash.Signal == "SIGTRAP")
}

func (d death) calledNull() bool { return d.crash != nil && d.crash.PC.Addr == 0 }

// passes reports whether the fatal stack has a frame for which match holds.
func (d death) passes(match func(trace.Frame) bool) bool { return slices.ContainsFunc(d.frames, match) }

// inside reports whether the program ended in an object's code, or in a call from there.
func (d death) inside(id trace.ObjectID) bool {
	return d.inRoutineOf(id) || d.passes(func(at trace.Frame) bool { return at.Object == id })
}

func (d death) inRoutineOf(id trace.ObjectID) bool { return d.routine != nil && d.routine.Object == id }

// running reports whether the fatal stack runs through an object's definition of a symbol.
func (d death) running(id trace.ObjectID, symbol string) bool {
	return d.passes(func(at trace.Frame) bool {
		return at.Object == id && strings.TrimSuffix(at.Function, ".cold") == symbol
	})
}

// blamed gives the innermost frame outside the toolchain's libraries: an abort dies in
// the C library, and a call through a null pointer nowhere.
func (x *index) blamed(d death) trace.Frame {
	for _, at := range d.frames {
		if at.Object != 0 && !isRuntime(x.path(at.Object)) {
			return at
		}
	}
	if len(d.frames) == 0 {
		return trace.Frame{}
	}
	return d.frames[0]
}

// tie makes a finding one of the explanations of a death, and cites that.
func (x *index) tie(f *draft, d death) {
	f.because("death", d.event.PID, d.event.Time)
	if d.crash == nil {
		if d.routine != nil && f.Seq != d.event.Seq {
			f.cite(d.event.Seq, "The process ended in an initializer of %s.", x.name(d.routine.Object))
		}
		return
	}
	access := ""
	if d.crash.Signal != "SIGABRT" && d.crash.Fault.Addr != d.crash.PC.Addr {
		access = fmt.Sprintf(", on access to address %#x", d.crash.Fault.Addr)
	}
	f.cite(d.event.Seq, "%s at %s%s.", d.crash.Signal, x.frame(d.frames[0]), access)
	if callers := x.callChain(d.frames[1:]); callers != "" && len(d.crash.Stack.Frames) == 0 {
		f.cite(d.event.Seq, "Called from %s (inferred from the stack).", callers)
	} else if callers != "" {
		f.cite(d.event.Seq, "Called from %s.", callers)
	}
}
