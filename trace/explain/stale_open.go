package explain

import (
	"strings"

	"ldtui/trace"
	"ldtui/trace/words"
)

// replacedFile reports a dlopen that got a loaded library where it meant a new file.
func replacedFile(d *doctor, e trace.Event, replaced *trace.Replaced) {
	// A library that outlived its dlclose has a finding that says why.
	if !closedBefore(d, e, replaced.Object) && d.isNew(e, "replaced "+d.path(replaced.Object)) {
		name := d.name(replaced.Object)
		f := d.report(NotUnloaded, e, accident)
		f.summary("The name %s now leads to another file, but the old one was never closed, so dlopen returned the old code.", name)
		f.cite(e.Seq, "The loader matches a name against what is loaded, and does not look at the file. It returned %s.",
			d.path(replaced.Object))
		f.add(d.origin(replaced.Object))
		f.fix("Call dlclose on every handle of %s before opening it again, or give each file a name of its own.", name)
	}
}

func reusedDescriptor(d *doctor, e trace.Event, open *trace.Dlopen) {
	byDescriptor := hasAnyPrefix(open.Name, "/proc/", "/dev/fd/") && strings.Contains(open.Name, "/fd/")
	if open.Object != 0 && byDescriptor && reopened(d, e, open) && d.isNew(e, "reopened "+open.Name) {
		f := d.report(NotUnloaded, e, suspect)
		f.summary("dlopen of %s returned the library that was loaded under that name before, whatever the descriptor holds now.", open.Name)
		f.cite(e.Seq, "%s called dlopen, and the loader matched the name without opening the file.", d.caller(open.Caller))
		f.add(d.origin(open.Object))
		f.fix("Keep each descriptor open while its library is loaded, so that no number is used twice.")
	}
}

func closedBefore(d *doctor, e trace.Event, id trace.ObjectID) bool {
	return latest[*trace.Dlclose](d.t.At(e.Seq)).contains(func(call *trace.Dlclose) bool { return call.Object == id })
}

// reopened reports whether a dlopen returned what an earlier one had loaded.
func reopened(d *doctor, e trace.Event, open *trace.Dlopen) bool {
	return open.Flags&trace.OpenNoLoad == 0 && d.load(open.Object).Reason == trace.ReasonDlopen &&
		d.t.LoadSeq(open.Object) < d.t.At(e.Seq).Call(e.Seq).Begin
}

// lastOpenRanNoConstructor reports a host that gave up after it opened, for the second
// time, a plugin which announces itself from a constructor.
func lastOpenRanNoConstructor(d *doctor, s trace.State) {
	last := latest[*trace.Dlopen](s).first()
	e, open := last.Event, last.data
	if open == nil || open.Object == 0 || !reopened(d, e, open) || closedBefore(d, e, open.Object) {
		return
	}
	bound, hook := registrationOf(d, s, open.Object)
	if hook == nil || !d.isOwn(open.Object) && s.OfKind(trace.KindDlsym).Last() < e.Seq ||
		!gaveUpAt(d, e, open.Caller.Object, open.Name, false) {
		return
	}
	name := d.name(open.Object)
	f := d.report(NotUnloaded, e, gaveUpOnMiss)
	f.because("look-ups on", d.path(open.Object))
	f.summary("A second dlopen of %s returned the loaded copy and ran no constructor, so it did not register itself again (inferred).",
		name)
	f.add(d.origin(open.Object))
	f.cite(bound, "%s has a constructor, and calls %s in %s.", name, words.Brief(hook.Symbol), d.name(hook.To))
	f.cite(e.Seq, "%s opened it again, which only counted another handle.", d.caller(open.Caller))
	f.add(d.callSite(e)...)
	citeAftermath(d, f, e)
	f.fix("Export an entry point from %s, and have the host call it after every dlopen. Or have the host keep the first registration.",
		name)
}

// registrationOf gives a binding through which a plugin's constructor can have called its host, or nil.
func registrationOf(d *doctor, s trace.State, plugin trace.ObjectID) (seq int, found *trace.Bind) {
	// The start files bring one initializer in DT_INIT, and one in the array.
	constructors := 0
	for _, routine := range sofar[*trace.Routine](s) {
		if routine.Object == plugin && !routine.Fini && routine.Source != "DT_INIT" {
			constructors++
		}
	}
	for e, b := range trace.Each[*trace.Bind](s.Bindings()) {
		if constructors < 2 || b.From != plugin || b.To == 0 || b.To >= plugin || isRuntime(d.path(b.To)) {
			continue
		}
		if b.FirstCall() && d.t.Inside(e.Seq) != trace.None || strings.Contains(strings.ToLower(b.Symbol), "regist") {
			return e.Seq, b
		}
	}
	return trace.None, nil
}
