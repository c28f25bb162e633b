package explain

import (
	"iter"

	"ldtui/trace"
)

// maxLookahead is how many later dl* calls are searched for a fallback.
const maxLookahead = 256

// callsAfter yields the results of the dl* calls that followed an event in its program.
func (x *index) callsAfter(e trace.Event) iter.Seq[trace.Data] {
	return func(yield func(trace.Data) bool) {
		s := x.end(e)
		calls := s.Calls()
		first := calls.Index(e.Seq + 1)
		for i := first; i < min(calls.Len(), first+maxLookahead); i++ {
			if !yield(s.Call(calls.Seq(i)).Done) {
				return
			}
		}
	}
}

// openedLater reports whether the program got the library under another name.
func (x *index) openedLater(e trace.Event, failed *trace.Dlopen) bool {
	for call := range x.callsAfter(e) {
		if open, ok := call.(*trace.Dlopen); ok && open.Object != 0 && sameStem(open.Name, failed.Name) {
			return true
		}
	}
	return false
}

// sameStem reports whether two files are named as releases of one library.
func sameStem(a, b string) bool {
	stemA, _ := trace.SplitLibraryName(a)
	stemB, _ := trace.SplitLibraryName(b)
	return stemA == stemB
}

// aftermath raises the rank of a failed dl* call after which nothing went right.
func (d *doctor) aftermath(e trace.Event, r rank) rank {
	if !d.failed[e.PID] || d.replaced(e.PID, e.Seq) {
		return r
	}
	asked := false
	for call := range d.callsAfter(e) {
		switch call := call.(type) {
		case *trace.Dlerror:
			asked = asked || call.Message != ""
		case *trace.Dlopen, *trace.Dlsym:
			if trace.ErrorText(call) == "" {
				return r
			}
		}
	}
	if inside := d.t.Inside(e.Seq); inside != trace.None {
		if call := d.end(e).Call(inside); call.End == trace.None && call.Entry.Kind() == trace.KindRoutine && !faulted(d.end(e)) {
			return behindDeath
		}
	}
	if asked && !d.wentOn(e) {
		return max(r, lastWords)
	}
	return r
}

// faulted reports whether a program died of a fault in its code, as opposed to
// giving up or calling the null pointer that a dl* call returned.
func faulted(s trace.State) bool {
	for _, crash := range sofar[*trace.Crash](s) {
		return crash.Signal != "SIGABRT" && crash.PC.Addr != 0
	}
	return false
}

// wentOn reports whether, after an event, a program started a process or first
// called into a library of its own.
func (x *index) wentOn(e trace.Event) bool {
	s := x.end(e)
	for bound, b := range newestFirst[*trace.Bind](s.Bindings()) {
		if bound.Seq < e.Seq {
			break
		}
		if b.FirstCall() && !x.isSystem(b.To) && !trace.IsCLibrary(x.t.Path(b.To)) {
			return true
		}
	}
	return s.OfKind(trace.KindFork).Last() > e.Seq
}
