package explain

import (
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

// maxDistinct is the most failures of one dl* function that are examined, from the last.
const maxDistinct = 1000

// loaderErrors reports the errors of the loader, dlopen, dlclose and exec.
func loaderErrors(d *doctor) {
	budget := maxDistinct
	for e, data := range newestFirst[trace.Data](d.t.Failures()) {
		switch data := data.(type) {
		case *trace.Message:
			loaderError(d, failure{Event: e, text: data.Text})
		case *trace.Dlopen:
			if budget > 0 && loaderError(d, failure{Event: e, text: data.Error, open: data}) {
				budget--
			}
		case *trace.Dlclose:
			failedDlclose(d, e, data)
		case *trace.ExecFailed:
			failedExec(d, e, data)
		}
	}
}

// silentFailure reports the request that stopped a program from starting, on a
// loader whose messages cannot be seen.
func silentFailure(d *doctor, e trace.Event, exit *trace.Exit) {
	s := d.t.At(e.Seq)
	if exit.Status == 0 || exit.Signal != "" || s.OfKind(trace.KindMessage).Len() > 0 || s.OfKind(trace.KindInit).Len() > 0 {
		return
	}
	if lookup, ok := unmetNeed(s); ok {
		fileError(d, failure{Event: d.t.Events()[lookup.End], state: d.t.At(lookup.End)})
	}
}

// unmetNeed gives the first DT_NEEDED entry of a program that was not met.
func unmetNeed(s trace.State) (trace.Lookup, bool) {
	for e := range s.Requests().All() {
		if lookup, _ := s.Lookup(e.Seq); lookup.Outcome == trace.Failed && lookup.Reason == trace.ReasonNeeded {
			return lookup, true
		}
	}
	return trace.Lookup{}, false
}

// loaderError reports an error unless it is a repeat, and tells whether it was new.
func loaderError(d *doctor, f failure) bool {
	if !d.isNew(f.Event, f.text) {
		return false
	}
	f.Complaint, f.state = trace.ParseComplaint(f.text), d.t.At(f.Seq)
	switch f.Topic {
	case trace.AboutSymbol:
		undefinedSymbol(d, f)
	case trace.AboutVersion, trace.AboutNoVersions:
		versionNotFound(d, f)
	case trace.AboutStaticTLS:
		staticTLS(d, f)
	case trace.AboutFile:
		fileError(d, f)
	case trace.AboutPreload, trace.AboutCopySize: // found from other events, since musl does not print them
	}
	return true
}

// fileError tells a file that is absent from one that is unfit or off limits.
func fileError(d *doctor, f failure) {
	lookup, searched := failedLookup(f.state, f.Event)
	if !searched && f.open == nil && (!d.failed(f.Event) || !soundsFatal(f.text)) {
		return
	}
	if strings.HasPrefix(f.text, "Inconsistency") && sofar[*trace.Message](f.state).contains(isAboutNoVersions) {
		return // the finding of the versions has it
	}
	if id := d.called(f.state, f.File); !searched && d.load(id).Role == trace.RoleLibrary {
		lookup, _ = f.state.Lookup(d.t.LoadSeq(id)) // it was mapped before it was refused
	}
	bad := d.unfitFile(lookup)
	switch {
	case bad.data != nil && bad.data.Flaw != trace.FlawForbidden:
		wrongFile(d, f, lookup, bad)
	case bad.data == nil && lookup.Winner == nil && unreadable(lookup) == nil && (searched || strings.Contains(f.text, "No such file")):
		libraryNotFound(d, f, lookup)
	default:
		loadFailed(d, f, lookup)
	}
}

// soundsFatal tells an error from the rest that a loader prints, as for LD_DEBUG.
func soundsFatal(text string) bool {
	return containsAny(strings.ToLower(text), "error", "cannot", "fatal", "inconsistency", "isa level")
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
		if f.text != "" {
			finding.cite(f.Seq, "The loader said: %s", f.text)
		}
		blameStrayLibc(d, finding, f)
		return finding
	}
	finding := d.report(kind, f.Event, rankOpen(d, f, r))
	finding.cite(f.Seq, "%s(%q), called by %s, failed: %s", f.open.Func, f.open.Name, d.caller(f.open.Caller), f.text)
	finding.add(d.callSite(f.Event)...)
	citeAftermath(d, finding, f.Event)
	blameStrayLibc(d, finding, f)
	// A program that fails to load a library tries its other names and folders, which are no faults of their own.
	opening := cause("opening", d.path(f.open.Caller.Object), stem(f.open.Name))
	if r < refused {
		finding.causes = append(finding.causes, opening)
	} else {
		finding.explains = append(finding.explains, opening)
	}
	return finding
}

// blameStrayLibc makes a failure part of the finding of a mixed glibc, if that is behind it.
func blameStrayLibc(d *doctor, finding *draft, f failure) {
	if strayLibc(d, f.state) != nil && (strings.Contains(f.text, "GLIBC_PRIVATE") || f.open == nil && f.Topic == trace.AboutVersion) {
		finding.because("stray libc")
		finding.rank = min(finding.rank, died)
	}
}

func rankOpen(d *doctor, f failure, r rank) rank {
	if f.open.Func == trace.InternalOpen && r < refused && !strings.HasPrefix(f.open.Name, "libgcc_s") &&
		(r < nearMiss || !d.isOwn(f.state.Program())) {
		return routine // most systems name NSS modules that they lack
	}
	return rankCall(d, f.Event, f.open.Caller.Object, f.open.Name, min(r, openedInstead(d, f.Event, f.open)))
}

// askerOf says who wanted a library, as the start of a sentence.
func askerOf(d *doctor, f failure, request trace.Request) string {
	if request.Reason == trace.ReasonNeeded {
		return d.name(request.By) + " needs"
	}
	if f.open != nil {
		return d.name(f.open.Caller.Object) + " calls dlopen on"
	}
	return "The loader needs"
}
