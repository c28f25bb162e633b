package explain

import (
	"fmt"
	"slices"

	"ldtui/trace"
)

// pin is one reason why an object stays loaded.
type pin struct {
	seq    int
	reason string // a clause
	fix    string
}

// pinnedLibraries reports the libraries that outlive their last dlclose.
func (d *doctor) pinnedLibraries() {
	lastOpen := map[trace.ObjectID]int{}
	for e, open := range all[*trace.Dlopen](d.t) {
		lastOpen[open.Object] = e.Seq
	}
	// The close that counts is the first to leave no handle, or else the last.
	var order []trace.ObjectID
	closes := map[trace.ObjectID]seen[*trace.Dlclose]{}
	for e, call := range all[*trace.Dlclose](d.t) {
		earlier, known := closes[call.Object]
		if call.Error != "" || known && earlier.data.OpenCount == 0 && lastOpen[call.Object] > earlier.seq {
			continue
		}
		if !known {
			order = append(order, call.Object)
		}
		closes[call.Object] = seen[*trace.Dlclose]{e.Seq, e.PID, call}
	}
	for _, id := range order {
		e, call := d.t.Events()[closes[id].seq], closes[id].data
		if !d.first(e, fmt.Sprint("close of ", call.Name, call.Unloaded)) {
			continue
		}
		if call.Unloaded {
			d.pinnedDependencies(e, call)
		} else {
			d.pinnedLibrary(e, call, lastOpen[id] > e.Seq)
		}
	}
}

func (d *doctor) pinnedLibrary(e trace.Event, call *trace.Dlclose, reopened bool) {
	s, id := d.t.At(e.Seq), call.Object
	if last, _ := d.end(e).Object(id); last.Unloaded != trace.None && !reopened || last.Role != trace.RoleLibrary {
		return
	}
	r := suspect
	switch {
	case d.isSystem(id) && (trace.IsCLibrary(d.path(id)) || d.fromStart(id)):
		return
	case d.isSystem(id):
		r = routine
	case reopened:
		r = accident
	case call.OpenCount > 0 || d.fromStart(id):
		r = unusual
	}
	f := d.reportPins(e, id, r, d.pins(s, id))
	f.cite(e.Seq, "%s called dlclose on %s, which stayed mapped.", d.caller(call.Caller), d.path(id))
	if reopened {
		f.cite(d.end(e).OfKind(trace.KindDlopen).Last(), "A later dlopen got the same copy back, with its old code and state.")
	}
}

// pinnedDependencies reports what an unloaded library brought in and left behind.
func (d *doctor) pinnedDependencies(e trace.Event, call *trace.Dlclose) {
	s := d.t.At(e.Seq)
	for _, id := range d.needs[call.Object] {
		if o, _ := s.Object(id); o.Unloaded != trace.None || o.By != call.Object || d.isSystem(id) {
			continue
		}
		if pins := d.ownPins(s, id); len(pins) > 0 {
			f := d.reportPins(e, id, unusual, pins)
			f.cite(e.Seq, "dlclose unloaded %s, but not %s, which it had brought in.", d.name(call.Object), d.path(id))
		}
	}
}

func (d *doctor) reportPins(e trace.Event, id trace.ObjectID, r rank, pins []pin) *draft {
	f := d.report(NotUnloaded, e, r)
	if len(pins) == 0 {
		f.summary("%s stays loaded after dlclose, for a reason that the trace does not show.", d.name(id))
		f.fix("Do not rely on dlclose to reset a library: give it a function that does.")
		return f
	}
	f.summary("%s stays loaded after dlclose, because %s.", d.name(id), pins[0].reason)
	for _, p := range pins {
		f.cite(p.seq, "It is kept because %s.", p.reason)
		f.fix("%s", p.fix)
	}
	return f
}

// fromStart reports whether an object was loaded before the program ran.
func (x *index) fromStart(id trace.ObjectID) bool { return x.opener(id).Reason != trace.ReasonDlopen }

// opener gives the object that dlopen or the kernel loaded, and that led to id.
func (x *index) opener(id trace.ObjectID) *trace.Load {
	load := x.load(id)
	for load.Reason == trace.ReasonNeeded && load.By != 0 && load.By < load.Object {
		load = x.load(load.By)
	}
	return load
}

// pins gives the reasons why an object is still loaded.
func (x *index) pins(s trace.State, id trace.ObjectID) []pin {
	if load := x.load(id); x.fromStart(id) {
		reason := "it was loaded at start-up"
		if load.Reason == trace.ReasonNeeded {
			reason += ", as a DT_NEEDED entry of " + x.name(load.By)
		}
		return []pin{{x.t.LoadSeq(id), reason, "Load it only with dlopen: what is loaded at start-up is never unloaded."}}
	}
	if flavor(s) == trace.Musl {
		return []pin{{s.OfKind(trace.KindLoader).Last(), "musl never unloads a library", "Under musl, give the library a function that resets it, or load each new build under a new name."}}
	}
	// What a pinned library needs stays too and may bind back to it, so others
	// are blamed only when the library has no reason of its own.
	if pins := append(x.handles(s, id), x.ownPins(s, id)...); len(pins) > 0 {
		return append(pins, x.neededBy(s, id)...)
	}
	if pins := x.neededBy(s, id); len(pins) > 0 {
		return pins
	}
	return x.boundBy(s, id)
}

func (x *index) handles(s trace.State, id trace.ObjectID) []pin {
	o, _ := s.Object(id)
	if o.OpenCount <= 0 {
		return nil
	}
	var openers set
	seq := trace.None
	for e, open := range sofar[*trace.Dlopen](s) {
		if open.Object == id {
			openers.add(x.caller(open.Caller))
			seq = e.Seq
		}
	}
	reason := fmt.Sprintf("it is still open: its open count is %d, from dlopen calls by %s", o.OpenCount, list(openers.names))
	return []pin{{seq, reason, "Match every dlopen, even one with RTLD_NOLOAD, with a dlclose."}}
}

// ownPins gives the marks that the loader has put on an object itself.
func (x *index) ownPins(s trace.State, id trace.ObjectID) []pin {
	var pins []pin
	name := x.name(id)
	if slices.Contains(x.load(id).Flags, "NODELETE") {
		pins = append(pins, pin{x.t.LoadSeq(id), "it has the NODELETE flag", "Relink " + name + " without -z nodelete."})
	}
	for e, open := range sofar[*trace.Dlopen](s) {
		if open.Object == id && open.Flags&trace.OpenNoDelete != 0 {
			pins = append(pins, pin{e.Seq, x.caller(open.Caller) + " opened it with RTLD_NODELETE", "Open it without RTLD_NODELETE."})
			break
		}
	}
	for e, b := range trace.Each[*trace.Bind](s.Provided(id)) {
		if b.Is(trace.BindUnique) {
			pins = append(pins, pin{e.Seq, "it supplied the GNU_UNIQUE symbol " + exact(b.Symbol),
				"Compile " + name + " with -fno-gnu-unique or -fvisibility=hidden. GCC makes a static variable in an inline function or a template unique."})
			break
		}
	}
	for e, destructor := range sofar[*trace.ThreadDestructor](s) {
		if destructor.Object == id {
			pins = append(pins, pin{e.Seq, fmt.Sprintf("thread %d registered a thread_local destructor in it (%s), which is pending until that thread ends", e.TID, x.where(destructor.At)),
				"Keep no thread_local object with a destructor in " + name + ", or end the threads that used it before dlclose."})
			break
		}
	}
	for e, call := range sofar[*trace.Dlsym](s) {
		if call.Provider == id && call.Pseudo == "RTLD_DEFAULT" && call.Caller.Object != id && isLoaded(s, call.Caller.Object) {
			pins = append(pins, pin{e.Seq, fmt.Sprintf("%s found %s in it with dlsym(RTLD_DEFAULT)", x.name(call.Caller.Object), brief(call.Symbol)),
				"Pass dlsym the library's own handle instead of RTLD_DEFAULT."})
			break
		}
	}
	return pins
}

func isLoaded(s trace.State, id trace.ObjectID) bool {
	o, known := s.Object(id)
	return known && o.Unloaded == trace.None
}

func (x *index) neededBy(s trace.State, id trace.ObjectID) []pin {
	var holders []string
	seq := trace.None
	for _, o := range s.Objects() {
		if slices.Contains(x.needs[o.ID], id) {
			holders, seq = append(holders, x.name(o.ID)), o.Loaded
		}
	}
	if len(holders) == 0 {
		return nil
	}
	reason := fmt.Sprintf("it is needed by %s, through DT_NEEDED", list(holders))
	return []pin{{seq, reason, "Close " + list(holders) + " first."}}
}

func (x *index) boundBy(s trace.State, id trace.ObjectID) []pin {
	var pins []pin
	checked := map[trace.ObjectID]bool{id: true}
	for e, b := range trace.Each[*trace.Bind](s.Provided(id)) {
		if !checked[b.From] && len(pins) < maxListed && isLoaded(s, b.From) {
			holder := x.name(b.From)
			pins = append(pins, pin{e.Seq, fmt.Sprintf("%s is bound to its symbol %s", holder, exact(b.Symbol)),
				fmt.Sprintf("Close %s first, or keep it from binding there: open %s with RTLD_LOCAL, or hide the symbol.", holder, x.name(id))})
		}
		checked[b.From] = true
	}
	return pins
}
