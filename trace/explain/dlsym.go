package explain

import (
	"cmp"
	"fmt"
	"path"

	"ldtui/trace"
	"ldtui/trace/words"
)

// failedDlsyms reports the look-ups that failed. Those that look like probes for
// optional symbols make one note for each caller.
func (d *doctor) failedDlsyms() {
	type probes struct {
		*draft
		symbols words.Set
	}
	byCaller := map[string]*probes{}
	budget := maxDistinct
	for e, call := range newestFirst[*trace.Dlsym](d.t.Failures()) {
		if budget == 0 {
			break
		}
		if !d.first(e, call.Error) {
			continue
		}
		budget--
		miss, _ := closest(d.dlsymMisses[call.Symbol], e.PID)
		r, caller := d.rankDlsym(e, call, miss.data), d.path(call.Caller.Object)
		if opened := d.nullHandle(e, call, miss.data); opened != nil {
			d.dlsymOnNull(e, call, opened)
			continue
		}
		switch {
		case r >= suspect, r == unusual && miss.data != nil:
			d.failedDlsym(e, call, miss, r)
		case byCaller[caller] == nil:
			byCaller[caller] = &probes{draft: d.failedDlsym(e, call, miss, r)}
			fallthrough
		default:
			byCaller[caller].symbols.Add(call.Symbol)
		}
	}
	for caller, p := range byCaller {
		if n := len(p.symbols.Names); n > 1 {
			p.summary("%s calls dlsym for %d symbols that are not there, and carries on.", path.Base(caller), n)
			p.cite(p.Seq, "They are %s.", words.Symbols(2*words.MaxListed, p.symbols.Names))
		}
	}
}

// nullHandle gives the failed dlopen whose result a dlsym seems to have been given,
// or nil. A null handle is RTLD_DEFAULT, so only the circumstances tell them apart.
func (x *index) nullHandle(e trace.Event, call *trace.Dlsym, miss *trace.Undefined) *trace.Dlopen {
	last := x.t.At(e.Seq).OfKind(trace.KindDlopen).Last()
	if last == trace.None || call.Pseudo != "RTLD_DEFAULT" {
		return nil
	}
	opened, _ := x.t.Events()[last].Data.(*trace.Dlopen)
	if opened.Error == "" || opened.Caller.Object != call.Caller.Object || opened.Caller.Function != call.Caller.Function {
		return nil
	}
	if miss != nil && len(miss.Symbols[0].Leads) > 0 && !sameStem(miss.Symbols[0].Leads[0].Path, opened.Name) {
		return nil // it has a cause of its own
	}
	return opened
}

func (d *doctor) dlsymOnNull(e trace.Event, call *trace.Dlsym, opened *trace.Dlopen) {
	f := d.report(UndefinedSymbol, e, handled)
	f.summary("%s calls dlsym with a null handle, probably the result of its failed dlopen of %s.",
		d.name(call.Caller.Object), words.Spelled(opened.Name))
	f.cite(e.Seq, "dlsym took that for RTLD_DEFAULT, and did not find %s.", words.Exact(call.Symbol))
	f.fix("Check what dlopen returns before passing it on.")
}

func (d *doctor) failedDlsym(e trace.Event, call *trace.Dlsym, miss seen[*trace.Undefined], r rank) *draft {
	handle := cmp.Or(call.Pseudo, d.name(call.Object))
	f := d.report(UndefinedSymbol, e, r)
	f.cite(e.Seq, "dlsym(%s, %q), called by %s, failed: %s", handle, call.Symbol, d.caller(call.Caller), call.Error)
	f.add(d.callSite(e)...)
	d.citeAftermath(f, e)
	if call.Object != 0 && r >= suspect {
		f.because("look-ups on", d.path(call.Object))
	}
	asked := fmt.Sprintf("%s calls dlsym for %s on %s",
		d.name(call.Caller.Object), words.Versioned(words.Spelled(call.Symbol), call.Version), handle)
	if miss.data != nil {
		if cause, ok := d.explainLeads(f, miss.seq, call.Caller.Object, miss.data.Symbols); ok {
			f.summary("%s: %s.", asked, cause)
			return f
		}
	}
	f.summary("%s, and it is not there.", asked)
	if target := d.load(call.Object); call.Object == 0 || target.Role == trace.RoleProgram {
		f.fix("Unless it is optional, load the library that defines it with RTLD_GLOBAL, or link the program with -rdynamic if that does.")
	} else {
		f.fix("Unless it is optional, check its spelling and extern \"C\" against what %s exports: nm -D %s",
			handle, words.Shell(target.Path))
	}
	return f
}

func (d *doctor) rankDlsym(e trace.Event, call *trace.Dlsym, miss *trace.Undefined) rank {
	caller, death := call.Caller.Object, d.death(e)
	// A wrapper's look-up of the original is no fault until it calls the null that it got.
	if call.Pseudo != "" && (!d.isOwn(caller) || d.isInterposer(caller)) && (death.crash == nil || death.crash.PC.Addr != 0) {
		if miss == nil || len(miss.Symbols[0].Leads) == 0 || !d.isOwnFile(miss.Symbols[0].Leads[0].Path) || d.isInterposer(caller) {
			return routine
		}
	}
	var lead trace.Lead
	if miss != nil && len(miss.Symbols[0].Leads) > 0 {
		lead = miss.Symbols[0].Leads[0]
	}
	guess := lead.Cause == trace.CauseSpelling || lead.Cause == trace.CauseSibling || lead.Cause == trace.CauseUnlinked
	for later := range d.callsAfter(e) {
		next, ok := later.(*trace.Dlsym)
		if ok && next.Error == "" && (next.Symbol == call.Symbol || next.Symbol == lead.Symbol) {
			return handled
		}
	}
	r := routine
	served, asked := d.around(e, call)
	if lead.Path != "" && d.isOwnFile(lead.Path) && (!guess || (asked || !served) && d.gaveUpAt(e, caller, call.Symbol, true)) {
		r = nearMiss
	} else if d.isOwn(caller) || call.Object != 0 && d.isOwn(call.Object) {
		r = unusual
	}
	if call.Pseudo != "" && lead.Path == "" && !asked && death.crash == nil {
		return r // the usual test for an optional hook
	}
	if r == nearMiss || call.Object == 0 {
		return d.rankCall(e, caller, call.Symbol, r)
	}
	switch {
	case served && !asked && (death.crash == nil || death.crash.PC.Addr != 0):
		return r // it has its entry point, and took no interest in the error
	case !served && d.isOwn(call.Object) && d.gaveUpAt(e, caller, call.Symbol, true):
		return max(gaveUp, d.rankCall(e, caller, call.Symbol, r)) // a plugin that offers nothing that its host wants
	}
	return d.rankCall(e, caller, call.Symbol, r)
}

// around tells whether the handle of a failed dlsym had served an earlier one, and whether dlerror came next.
func (x *index) around(e trace.Event, failed *trace.Dlsym) (served, asked bool) {
	for earlier, call := range newestFirst[*trace.Dlsym](x.t.At(e.Seq).OfKind(trace.KindDlsym)) {
		served = call.Object == failed.Object && call.Error == ""
		if served || earlier.Seq < x.t.LoadSeq(failed.Object) {
			break
		}
	}
	for next := range x.callsAfter(e) {
		_, asked = next.(*trace.Dlerror)
		break
	}
	return served, asked
}
