package explain

import (
	"cmp"
	"slices"
	"strings"

	"ldtui/trace"
)

// lifetimes knows when and how each program of a trace ended.
type lifetimes struct {
	*objects
	endings map[int][]trace.Event // each pid's execs and exits

	// These are worked out on demand.
	deaths map[int]death // by the last event of the program
	ends   []trace.State
}

func newLifetimes(o *objects) *lifetimes {
	endings := slices.AppendSeq(slices.Collect(o.t.OfKind(trace.KindExec).All()), o.t.OfKind(trace.KindExit).All())
	slices.SortFunc(endings, func(a, b trace.Event) int { return cmp.Compare(a.Seq, b.Seq) })
	var byPID groups[int, trace.Event]
	for _, e := range endings {
		byPID.add(e.PID, e)
	}
	return &lifetimes{objects: o, endings: byPID.of, deaths: map[int]death{}}
}

// ending gives the exec or the exit that ends the program in which an event happened.
func (x *lifetimes) ending(e trace.Event) (trace.Event, bool) {
	if ended := x.t.At(e.Seq).Process().Ended; ended != trace.None {
		return x.t.Events()[ended], true
	}
	endings := x.endings[e.PID]
	i, _ := slices.BinarySearchFunc(endings, e.Seq+1, func(ending trace.Event, seq int) int { return cmp.Compare(ending.Seq, seq) })
	if i < len(endings) {
		return endings[i], true
	}
	return e, false
}

// end gives the last state of the program that an event belongs to.
func (x *lifetimes) end(e trace.Event) trace.State {
	switch ending, ends := x.ending(e); {
	case !ends:
		return x.t.At(x.t.Len()).For(e.PID)
	case ending.Data.Kind() == trace.KindExec:
		return x.t.At(ending.Seq - 1).For(e.PID)
	default:
		return x.t.At(ending.Seq)
	}
}

// replaced reports whether a process went on to another program after an event.
func (x *lifetimes) replaced(e trace.Event) bool {
	ending, ends := x.ending(e)
	return ends && ending.Data.Kind() == trace.KindExec
}

// programs gives the last state of each program, less the forks that neither loaded anything nor crashed.
func (x *lifetimes) programs() []trace.State {
	if x.ends == nil {
		x.ends = slices.DeleteFunc(x.t.Programs(), func(s trace.State) bool {
			return max(s.OfKind(trace.KindLoad).Last(), s.OfKind(trace.KindCrash).Last()) < s.Process().Started
		})
	}
	return x.ends
}

// death is how a program ended, as far as that can tie a finding to it. For one
// that returned from main or is still running, it holds nothing.
type death struct {
	event   trace.Event
	crash   *trace.Crash
	frames  []trace.Frame  // of the crash
	routine *trace.Routine // the initializer or finalizer that it ended in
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

// death tells how the program in which an event happened came to its end.
func (x *lifetimes) death(e trace.Event) death {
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

// blamed gives the innermost frame outside the toolchain's libraries: an abort dies in
// the C library, and a call through a null pointer nowhere.
func (x *lifetimes) blamed(d death) trace.Frame {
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
