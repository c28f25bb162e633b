package explain

import (
	"fmt"

	"ldtui/trace"
)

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
			d.pinnedLibrary(e, call, lastOpen[id])
		}
	}
}

func (d *doctor) pinnedLibrary(e trace.Event, call *trace.Dlclose, lastOpen int) {
	s, id, reopened := d.t.At(e.Seq), call.Object, lastOpen > e.Seq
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
		f.cite(lastOpen, "A later dlopen got the same copy back, with its old code and state.")
	}
}

// pinnedDependencies reports what an unloaded library brought in and left behind.
func (d *doctor) pinnedDependencies(e trace.Event, call *trace.Dlclose) {
	s := d.t.At(e.Seq)
	for _, o := range s.Objects() {
		id := o.ID
		if id == call.Object || d.isSystem(id) || d.opener(id).Object != call.Object {
			continue
		}
		pins := append(d.marks(s, id), d.destructors(s, id)...)
		if len(pins) == 0 && d.neededBy(s, id) == nil && d.handles(s, id) == nil { // to share it so is normal
			pins = d.boundBy(s, id)
		}
		if len(pins) > 0 {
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
		f.cite(p.seq, "Kept because %s.", p.reason)
		f.fix("%s", p.fix)
	}
	return f
}
