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
func failedDlsyms(d *doctor) {
	var probes groups[string, string] // by the caller's path, as the notes are
	notes, budget := map[string]*draft{}, maxDistinct
	for e, call := range newestFirst[*trace.Dlsym](d.t.Failures()) {
		if budget == 0 {
			break
		}
		if !d.isNew(e, call.Error) {
			continue
		}
		budget--
		miss := closest(d.undefined[lack{dlsym: call.Symbol}], e.PID)
		var lead trace.Lead
		if miss.data != nil && len(miss.data.Symbols[0].Leads) > 0 {
			lead = miss.data.Symbols[0].Leads[0]
		}
		r, caller := rankDlsym(d, e, call, lead), d.path(call.Caller.Object)
		switch {
		case dlsymOnNull(d, e, call, lead):
		case r >= suspect, r == unusual && miss.data != nil:
			failedDlsym(d, e, call, miss, r)
		case notes[caller] == nil:
			notes[caller] = failedDlsym(d, e, call, miss, r)
			fallthrough
		default:
			probes.add(caller, call.Symbol)
		}
	}
	for caller, f := range notes {
		if symbols := words.Distinct(probes.of[caller]); len(symbols) > 1 {
			f.summary("%s calls dlsym for %d symbols that are not there, and carries on.", path.Base(caller), len(symbols))
			f.cite(f.Seq, "They are %s.", words.Symbols(2*words.MaxListed, symbols))
		}
	}
}

// dlsymOnNull reports a dlsym that seems to have been given the result of a failed dlopen, and tells
// whether it was. A null handle is RTLD_DEFAULT, so only the circumstances tell them apart.
func dlsymOnNull(d *doctor, e trace.Event, call *trace.Dlsym, lead trace.Lead) bool {
	opened := latest[*trace.Dlopen](d.t.At(e.Seq)).first().data
	if call.Pseudo != "RTLD_DEFAULT" || opened == nil || opened.Error == "" ||
		opened.Caller.Object != call.Caller.Object || opened.Caller.Function != call.Caller.Function {
		return false
	}
	if lead.Path != "" && !sameStem(lead.Path, opened.Name) {
		return false // it has a cause of its own
	}
	f := d.report(UndefinedSymbol, e, handled)
	f.summary("%s calls dlsym with a null handle, probably the result of its failed dlopen of %s.",
		d.name(call.Caller.Object), words.Spelled(opened.Name))
	f.cite(e.Seq, "dlsym took that for RTLD_DEFAULT, and did not find %s.", words.Exact(call.Symbol))
	f.fix("Check what dlopen returns before passing it on.")
	return true
}

func failedDlsym(d *doctor, e trace.Event, call *trace.Dlsym, miss seen[*trace.Undefined], r rank) *draft {
	handle := cmp.Or(call.Pseudo, d.name(call.Object))
	f := d.report(UndefinedSymbol, e, r)
	f.cite(e.Seq, "dlsym(%s, %q), called by %s, failed: %s", handle, call.Symbol, d.caller(call.Caller), call.Error)
	f.add(d.callSite(e)...)
	citeAftermath(d, f, e)
	if call.Object != 0 && r >= suspect {
		f.because("look-ups on", d.path(call.Object))
	}
	asked := fmt.Sprintf("%s calls dlsym for %s on %s",
		d.name(call.Caller.Object), words.Versioned(words.Spelled(call.Symbol), call.Version), handle)
	if miss.data != nil {
		if cause := explainLeads(d, f, miss.Seq, call.Caller.Object, miss.data.Symbols); cause != "" {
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

func rankDlsym(d *doctor, e trace.Event, call *trace.Dlsym, lead trace.Lead) rank {
	caller, death := call.Caller.Object, d.death(e)
	calledNull, ownLead := death.calledNull(), lead.Path != "" && d.isOwnFile(lead.Path)
	// A wrapper's look-up of the original is no fault until it calls the null that it got.
	if call.Pseudo != "" && !calledNull && (d.isInterposer(caller) || !d.isOwn(caller) && !ownLead) {
		return routine
	}
	guess := lead.Cause == trace.CauseSpelling || lead.Cause == trace.CauseSibling || lead.Cause == trace.CauseUnlinked
	for later := range callsAfter(d, e) {
		next, ok := later.(*trace.Dlsym)
		if ok && next.Error == "" && (next.Symbol == call.Symbol || next.Symbol == lead.Symbol) {
			return handled
		}
	}
	r := routine
	served, asked := handleHistory(d, e, call)
	if ownLead && (!guess || (asked || !served) && gaveUpAt(d, e, caller, call.Symbol, true)) {
		r = nearMiss
	} else if d.isOwn(caller) || call.Object != 0 && d.isOwn(call.Object) {
		r = unusual
	}
	if call.Pseudo != "" && lead.Path == "" && !asked && death.crash == nil {
		return r // the usual test for an optional hook
	}
	switch {
	case r == nearMiss || call.Object == 0:
	case served && !asked && !calledNull:
		return r // it has its entry point, and took no interest in the error
	case !served && d.isOwn(call.Object) && gaveUpAt(d, e, caller, call.Symbol, true):
		return max(gaveUp, rankCall(d, e, caller, call.Symbol, r)) // a plugin that offers nothing that its host wants
	}
	return rankCall(d, e, caller, call.Symbol, r)
}

// handleHistory tells whether the handle of a failed dlsym had served an earlier one, and whether dlerror came next.
func handleHistory(d *doctor, e trace.Event, failed *trace.Dlsym) (served, asked bool) {
	earlier := since[*trace.Dlsym](d.t.At(e.Seq).OfKind(trace.KindDlsym), d.t.LoadSeq(failed.Object))
	served = earlier.contains(func(call *trace.Dlsym) bool { return call.Object == failed.Object && call.Error == "" })
	for next := range callsAfter(d, e) {
		_, asked = next.(*trace.Dlerror)
		break
	}
	return served, asked
}
