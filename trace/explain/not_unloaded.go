package explain

import (
	"fmt"
	"slices"

	"ldtui/trace"
)

// pinnedLibraries reports the libraries that outlive their last dlclose.
func pinnedLibraries(d *doctor) {
	lastOpen := map[trace.ObjectID]int{}
	for e, open := range all[*trace.Dlopen](d.t) {
		lastOpen[open.Object] = e.Seq
	}
	lastLoad := map[string]int{}
	for e, load := range all[*trace.Load](d.t) {
		lastLoad[load.Path] = e.Seq
	}
	var closes groups[trace.ObjectID, seen[*trace.Dlclose]]
	for e, call := range all[*trace.Dlclose](d.t) {
		if call.Error == "" {
			closes.add(call.Object, seen[*trace.Dlclose]{e, call})
		}
	}
	for _, id := range closes.keys {
		// The close that counts is the first to leave no handle before a later dlopen, or else the last.
		i := slices.IndexFunc(closes.of[id], func(c seen[*trace.Dlclose]) bool { return c.data.OpenCount == 0 && lastOpen[id] > c.Seq })
		if i < 0 {
			i = len(closes.of[id]) - 1
		}
		e, call := closes.of[id][i].Event, closes.of[id][i].data
		if !d.isNew(e, fmt.Sprint("close of ", call.Name, call.Unloaded)) {
			continue
		}
		if call.Unloaded {
			pinnedDependencies(d, e, call, lastOpen, lastLoad[call.Name] > e.Seq)
		} else {
			pinnedLibrary(d, e, call, lastOpen[id])
		}
	}
}

func pinnedLibrary(d *doctor, e trace.Event, call *trace.Dlclose, lastOpen int) {
	s, id, reopened := d.t.At(e.Seq), call.Object, lastOpen > e.Seq
	if last, _ := d.end(e).Object(id); last.Unloaded != trace.None && !reopened || last.Role != trace.RoleLibrary {
		return
	}
	if !d.isOwn(id) && (d.isLibc(id) || d.fromStart(id)) {
		return
	}
	pins, r := pinsOf(d.index, s, id), routine
	replaced := all[*trace.Replaced](d.t).contains(func(r *trace.Replaced) bool { return r.Object == id })
	switch {
	case !d.isOwn(id):
	case reopened && !d.fromStart(id) && call.OpenCount <= 0, replaced:
		r = accident
	case reopened, call.OpenCount == 0 && checkedAfter(d, e, call):
		r = suspect
	default:
		r = unusual
	}
	f := reportPins(d, e, id, r, pins)
	f.cite(e.Seq, "%s called dlclose on %s, which stayed mapped.", d.caller(call.Caller), d.path(id))
	f.add(d.callSite(e)...)
	if reopened {
		f.cite(lastOpen, "A later dlopen got the same copy back, with its old code and state, and ran no constructor.")
	}
}

// checkedAfter reports whether the caller of a dlclose went on to a call that can show what is still mapped.
func checkedAfter(d *doctor, e trace.Event, call *trace.Dlclose) bool {
	return since[*trace.Bind](d.end(e).Bindings(), e.Seq).contains(func(b *trace.Bind) bool {
		return b.FirstCall() && b.From == call.Caller.Object && hasAnyPrefix(b.Symbol, "dl_iterate_phdr", "dladdr", "fopen")
	})
}

// pinnedDependencies reports what an unloaded library brought in and left behind.
func pinnedDependencies(d *doctor, e trace.Event, call *trace.Dlclose, lastOpen map[trace.ObjectID]int, reloaded bool) {
	s := d.t.At(e.Seq)
	for _, o := range s.Objects() {
		id := o.ID
		if id == call.Object || !d.isOwn(id) || d.opener(id).Object != call.Object {
			continue
		}
		pins := append(permanentPins(d.index, s, id), destructorPins(d.index, s, id)...)
		if len(pins) == 0 && neededPins(d.index, s, id) == nil && handlePins(d.index, s, id) == nil { // to share it so is normal
			pins = bindingPins(d.index, s, id)
		}
		if len(pins) > 0 {
			f := reportPins(d, e, id, unusual, pins)
			if reloaded || lastOpen[id] > e.Seq {
				f.rank = suspect
			}
			f.cite(e.Seq, "dlclose unloaded %s, but not %s, which it had brought in.", d.name(call.Object), d.path(id))
		}
	}
}

func reportPins(d *doctor, e trace.Event, id trace.ObjectID, r rank, pins []pin) *draft {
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
