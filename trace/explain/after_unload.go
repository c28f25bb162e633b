package explain

import (
	"cmp"
	"fmt"
	"path"

	"ldtui/trace"
	"ldtui/trace/words"
)

// useAfterUnload reports a crash at an address of an object that had been unmapped.
func useAfterUnload(d *doctor, e trace.Event, crash *trace.Crash) {
	s := d.t.At(e.Seq)
	now, at, verb := crash.PC, meant(s, crash.PC), "ran"
	unmapped := unmappedAt(s, at.Object)
	if unmapped == trace.None {
		now, at, verb = crash.Fault, meant(s, crash.Fault), "used"
		unmapped = unmappedAt(s, at.Object)
	}
	if unmapped == trace.None {
		return
	}
	library := d.name(at.Object)
	what := cmp.Or(words.Brief(at.Function), fmt.Sprintf("offset %#x", at.Offset))
	f := d.report(UseAfterUnload, e, fatal)
	f.summary("The process %s %s in %s after dlclose had unloaded that library, and died of %s.", verb, what, library, crash.Signal)
	if at.Function != "" {
		what = words.Exact(at.Function)
	}
	f.cite(e.Seq, "The address %#x belonged to %s in %s.", at.Addr, what, d.path(at.Object))
	f.add(describeUnloading(d.index, s, at.Object, unmapped))
	if call, enter := enclosingCall(s, unmapped); enter != nil {
		f.add(d.callSite(d.t.Events()[call.Begin])...)
	}
	got := latest[*trace.Dlsym](s).find(func(call *trace.Dlsym) bool { return call.Provider == at.Object && call.Symbol == at.Function })
	if got.data != nil {
		f.cite(got.Seq, "%s had got that address from dlsym.", d.caller(got.data.Caller))
	}
	if now.Object != at.Object {
		f.cite(d.t.LoadSeq(now.Object), "%s has since been loaded at that address, so the stale pointer is inferred.", d.name(now.Object))
	}
	d.tie(f, d.death(e))
	if frames := crash.Frames(); at == crash.PC && len(frames) > 1 && d.isLibc(frames[1].Object) {
		f.fix("The C library still held it as a callback, such as a pthread key destructor or a signal handler, or a thread ran it.")
		f.fix("Undo that before dlclose (pthread_key_delete, sigaction, pthread_join).")
	} else {
		f.fix("Before dlclose, stop its threads and drop every pointer into it: callbacks, strings, and objects whose vtable it holds.")
	}
	f.fix("Or keep it mapped: link %s with -Wl,-z,nodelete, or open it with RTLD_NODELETE.", library)
	f.tryOpening(d.name(d.opener(at.Object).Object), trace.OpenNoDelete, 0)
}

// meant gives an address as dlsym last handed it out, since the next library to be
// loaded often takes the place of the one that it lay in.
func meant(s trace.State, at trace.Location) trace.Location {
	for _, call := range latest[*trace.Dlsym](s) {
		if call.Value == at.Addr && call.Provider != 0 && isLoaded(s, at.Object) {
			return trace.Location{Addr: at.Addr, Object: call.Provider, Function: call.Symbol}
		}
	}
	return at
}

// unmappedAt gives the event at which an object's pages went, or None. Another
// thread can fault before the loader has announced the unload.
func unmappedAt(s trace.State, id trace.ObjectID) int {
	o, known := s.Object(id)
	if !known || o.Unloaded != trace.None {
		return o.Unloaded
	}
	if o.Finalized == trace.None {
		return trace.None
	}
	call, enter := enclosingCall(s, o.Finalized)
	if enter != nil && call.End == trace.None && s.Trace().Events()[call.Begin].TID != s.Event().TID {
		return o.Finalized
	}
	return trace.None
}

// describeUnloading names the call during which an object was unmapped.
func describeUnloading(x *index, s trace.State, id trace.ObjectID, unmapped int) Evidence {
	if call, enter := enclosingCall(s, unmapped); enter != nil {
		if failure := trace.ErrorText(call.Done); failure != "" {
			return fact(call.End, "It was unloaded because %s failed: %s", enter.Func, failure)
		}
		return fact(call.Begin, "It was unloaded when %s called %s on %s.", x.caller(enter.Caller), enter.Func, path.Base(enter.Name))
	}
	return fact(unmapped, "%s was unloaded.", x.name(id))
}
