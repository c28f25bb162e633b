package explain

import (
	"path"
	"strings"

	"ldtui/trace"
)

// failure is an error that the loader printed, or that a dl* call returned.
type failure struct {
	trace.Event
	trace.Complaint
	text  string
	state trace.State
	open  *trace.Dlopen // the call that returned it, if one did
}

// failures reports every distinct error of a loader, a dl* call or an exec.
func (d *doctor) failures() {
	for e, data := range newestFirst[trace.Data](d.t.Failures()) {
		switch data := data.(type) {
		case *trace.Message:
			d.loaderError(failure{Event: e, text: data.Text})
		case *trace.Dlopen:
			d.loaderError(failure{Event: e, text: data.Error, open: data})
		case *trace.Dlsym:
			d.failedDlsym(e, data)
		case *trace.Dlclose:
			d.failedDlclose(e, data)
		case *trace.ExecFailed:
			d.failedExec(e, data)
		}
	}
}

func (d *doctor) loaderError(f failure) {
	if !d.first(f.Event, f.text) {
		return
	}
	f.Complaint, f.state = trace.ParseComplaint(f.text), d.t.At(f.Seq)
	switch f.Topic {
	case trace.AboutSymbol:
		d.undefinedSymbol(f)
	case trace.AboutVersion, trace.AboutNoVersions:
		d.versionNotFound(f)
	case trace.AboutStaticTLS:
		d.staticTLS(f)
	case trace.AboutFile:
		d.fileError(f)
	case trace.AboutPreload, trace.AboutCopySize: // found from other events, since musl does not print them
	}
}

// fileError tells a file that is absent from one that is unfit or off limits.
func (d *doctor) fileError(f failure) {
	lookup, searched := failedLookup(f.state, f.Event)
	if !searched && f.open == nil && (!d.failed[f.PID] || !soundsFatal(f.text)) {
		return
	}
	if id := d.called(f.state, f.File); !searched && d.load(id).Role == trace.RoleLibrary {
		lookup, _ = f.state.Lookup(d.t.LoadSeq(id)) // it was mapped before it was refused
	}
	bad, unfit := d.unfitFile(lookup)
	switch {
	case unfit && bad.data.Flaw != trace.FlawForbidden:
		d.wrongFile(f, lookup, bad)
	case !unfit && lookup.Winner == nil && unreadable(lookup) == nil && (searched || strings.Contains(f.text, "No such file")):
		d.libraryNotFound(f, lookup)
	default:
		d.loadFailed(f, lookup)
	}
}

// soundsFatal tells an error from the rest that a loader prints, as for LD_DEBUG.
func soundsFatal(text string) bool {
	text = strings.ToLower(text)
	return strings.Contains(text, "error") || strings.Contains(text, "cannot") ||
		strings.Contains(text, "fatal") || strings.Contains(text, "inconsistency") || strings.Contains(text, "isa level")
}

// maxInterleaved is the most requests of other threads between one that fails
// and its error.
const maxInterleaved = 64

// failedLookup finds the request that an error ended.
func failedLookup(s trace.State, e trace.Event) (trace.Lookup, bool) {
	requests := s.Requests()
	for i := requests.Len() - 1; i >= max(0, requests.Len()-maxInterleaved); i-- {
		if lookup, _ := s.Lookup(requests.Seq(i)); lookup.End == e.Seq && lookup.Outcome == trace.Failed {
			return lookup, true
		}
	}
	return trace.Lookup{Seq: trace.None}, false
}

// begin starts the finding of a failure, ranked as r unless the run shows more.
func (d *doctor) begin(kind Kind, f failure, r rank) *draft {
	if f.open == nil {
		finding := d.report(kind, f.Event, fatal)
		finding.loud = true
		finding.cite(f.Seq, "The loader said: %s", f.text)
		return finding
	}
	if d.openedLater(f.Event, f.open) {
		r = handled
	} else if f.open.Func == trace.InternalOpen && r < nearMiss && !strings.HasPrefix(f.open.Name, "libgcc_s") {
		r = routine // most systems name NSS modules that they lack
	} else {
		r = d.aftermath(f.Event, r)
	}
	finding := d.report(kind, f.Event, r)
	finding.cite(f.Seq, "%s(%q), called by %s, failed: %s", f.open.Func, f.open.Name, d.caller(f.open.Caller), f.text)
	return finding
}

// maxLookahead is how many later dl* calls are searched for a fallback.
const maxLookahead = 256

// callsAfter gives the dl* calls that followed an event in its program.
func (x *index) callsAfter(e trace.Event) []trace.Data {
	s := x.end(e)
	calls := s.Calls()
	var later []trace.Data
	for i := calls.Index(e.Seq + 1); i < calls.Len() && len(later) < maxLookahead; i++ {
		later = append(later, s.Call(calls.Seq(i)).Done)
	}
	return later
}

// openedLater reports whether the program got the library under another name.
func (x *index) openedLater(e trace.Event, failed *trace.Dlopen) bool {
	stem, _ := trace.SplitLibraryName(failed.Name)
	for _, call := range x.callsAfter(e) {
		if open, ok := call.(*trace.Dlopen); ok && open.Object != 0 {
			if other, _ := trace.SplitLibraryName(path.Base(open.Name)); other == stem {
				return true
			}
		}
	}
	return false
}

// aftermath raises the rank of a failed dl* call after which nothing went right.
func (d *doctor) aftermath(e trace.Event, r rank) rank {
	asked := false
	for _, call := range d.callsAfter(e) {
		switch call := call.(type) {
		case *trace.Dlerror:
			asked = asked || call.Message != ""
		case *trace.Dlopen, *trace.Dlsym:
			if trace.ErrorText(call) == "" {
				return r
			}
		}
	}
	if inside := d.t.Inside(e.Seq); inside != trace.None && d.failed[e.PID] {
		if call := d.end(e).Call(inside); call.End == trace.None && call.Entry.Kind() == trace.KindRoutine {
			return behindDeath
		}
	}
	if asked {
		return max(r, lastWords)
	}
	return r
}

// asker says who wanted a library, as the start of a sentence.
func (x *index) asker(f failure, request trace.Request) string {
	if request.Reason == trace.ReasonNeeded {
		return x.name(request.By) + " needs"
	}
	if f.open != nil {
		return x.name(f.open.Caller.Object) + " calls dlopen on"
	}
	return "The loader needs"
}
