package explain

import (
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"ldtui/trace"
)

// maxLookaround is how many dl* calls before or after a failure are searched for a fallback.
const maxLookaround = 256

// How soon a program must end after a failed call, to have given up there.
const (
	maxUnwinding = time.Second            // to raise an exception, print it and shut an interpreter down
	maxClosing   = 200 * time.Millisecond // to end a compiled program that has printed the name
	maxReporting = 10 * time.Millisecond  // to print a line
)

// callsAfter yields the results of the dl* calls that followed an event in its program.
func callsAfter(d *doctor, e trace.Event) iter.Seq[trace.Data] {
	return func(yield func(trace.Data) bool) {
		s := d.end(e)
		calls := s.Calls()
		first := calls.Index(e.Seq + 1)
		for i := first; i < min(calls.Len(), first+maxLookaround); i++ {
			if !yield(s.Call(calls.Seq(i)).Done) {
				return
			}
		}
	}
}

// openedInstead gives the rank that a failed dlopen keeps at most, given what else the
// program opened: another build of the library, or a variant such as x_generic for x_avx2.
func openedInstead(d *doctor, e trace.Event, failed *trace.Dlopen) rank {
	opens, most := d.end(e).OfKind(trace.KindDlopen), fatal
	at := opens.Index(e.Seq)
	for i := max(0, at-maxLookaround); i < min(opens.Len(), at+maxLookaround); i++ {
		switch open := opens.At(i).Data.(*trace.Dlopen); {
		case open.Object == 0:
		case i > at && sameStem(open.Name, failed.Name):
			return handled
		case path.Base(open.Name) == path.Base(failed.Name) && open.Name != failed.Name:
			most = nearMiss // plugins in several folders may share a name, so an earlier one proves less
		case i == at+1 && open.Caller.Object == failed.Caller.Object && withoutVariant(open.Name) == withoutVariant(failed.Name):
			most = nearMiss
		}
	}
	return most
}

// stem gives the part of a library's name that its releases share.
func stem(file string) string {
	name, _ := trace.SplitLibraryName(file)
	return name
}

func sameStem(a, b string) bool { return stem(a) == stem(b) }

// variantWord matches a part of a name that says what hardware a build is for.
var variantWord = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)[_-](avx\w*|s?sse\w*|fma\d?|neon|sve\d?|simd|x86[_-]64([_-]v\d)?|cuda\d*|rocm|[cg]pu|` +
		`generic|baseline|portable|fallback|scalar|def(ault)?)\b`)
})

func withoutVariant(file string) string { return variantWord().ReplaceAllString(stem(file), "") }

// gaveUpAt reports whether the caller of a failed dl* call went no further. name is
// what it asked for, and odd says that working programs do not have such a failure.
func gaveUpAt(d *doctor, e trace.Event, caller trace.ObjectID, name string, odd bool) bool {
	end, death := d.end(e), d.death(e)
	if !d.failed(e) || end.Process().Exit == nil || outlived(d, e) {
		return false
	}
	asked := false
	for call := range callsAfter(d, e) {
		switch call := call.(type) {
		case *trace.Dlerror:
			asked = asked || call.Message != ""
		case *trace.Dlopen:
			if call.Object != 0 && call.Func != trace.InternalOpen && call.Name != "" {
				return false
			}
		case *trace.Dlsym:
			if call.Error == "" && call.Caller.Object == caller && call.Pseudo == "" && !inSameSeries(d, e, call) {
				return false
			}
		}
	}
	if death.crash != nil && !death.deliberate() {
		return usedNull(d, death, caller)
	}
	if wentOn(d, e, caller) {
		return false
	}
	elapsed := d.t.Events()[end.Process().Ended].Time - e.Time
	switch {
	case odd, death.routine != nil:
		return true
	case death.crash != nil:
		return death.event.Time-e.Time < maxUnwinding && (asked || death.inside(caller))
	case d.isOwn(caller):
		return elapsed < maxUnwinding
	case slices.Contains(end.Process().Exit.Named, path.Base(name)) && elapsed < maxClosing:
		return true
	case builtIn(d, e, name):
		return asked && elapsed < maxReporting
	}
	return asked && elapsed < maxUnwinding
}

// inSameSeries reports whether a dlsym follows a failed one on the same handle so closely
// that the caller may check their results together.
func inSameSeries(d *doctor, e trace.Event, later *trace.Dlsym) bool {
	failed, ok := e.Data.(*trace.Dlsym)
	return ok && failed.Object != 0 && failed.Object == later.Object && d.death(e).crash != nil
}

// outlived reports whether the loader's work went on past a failure: the initializer
// that made the call returned, main began, or the program was already ending.
func outlived(d *doctor, e trace.Event) bool {
	end := d.end(e)
	if inside := d.t.Inside(e.Seq); inside != trace.None && end.Call(inside).End != trace.None {
		return true
	}
	return end.OfKind(trace.KindMain).Last() > e.Seq || d.t.At(e.Seq).Phase() == trace.PhaseExit
}

// usedNull reports whether a crash was a use of address 0 by the caller of a failed call.
func usedNull(d *doctor, death death, caller trace.ObjectID) bool {
	const page = 4096
	if death.calledNull() {
		return death.inside(caller) || len(death.frames) == 1
	}
	return death.crash.Fault.Addr < page && d.blamed(death).Object == caller &&
		death.passes(func(at trace.Frame) bool { return at.Function == "dlclose" })
}

// builtIn reports whether an installed object has a name compiled in. It was then
// packaged without that part, and so can do without it.
func builtIn(d *doctor, e trace.Event, name string) bool {
	return slices.ContainsFunc(d.literals[path.Base(name)], func(l seen[*trace.Literal]) bool {
		return l.PID == e.PID && !d.isOwn(l.data.Object)
	})
}

// wentOn reports whether, after an event, a program started a process, or the user's
// code made a first call that is no part of reporting an error.
func wentOn(d *doctor, e trace.Event, caller trace.ObjectID) bool {
	s := d.end(e)
	for bound, b := range since[*trace.Bind](s.Bindings(), e.Seq) {
		if !b.FirstCall() || !d.isOwn(b.From) || d.t.At(bound.Seq).Phase() == trace.PhaseExit {
			continue
		}
		switch {
		case b.From != caller && d.load(b.From).Reason == trace.ReasonDlopen && d.t.Inside(bound.Seq) == trace.None &&
			!d.isAncestor(b.From, caller):
			return true // another plugin is at work
		case isRuntime(d.path(b.To)):
			if isWork(b.Symbol) {
				return true
			}
		case b.From == caller && b.To != caller && !isReport(b.Symbol):
			return true
		}
	}
	return s.OfKind(trace.KindFork).Last() > e.Seq
}

// isWork reports whether a function of the C or C++ library takes in or starts something.
func isWork(symbol string) bool {
	return hasAnyPrefix(strings.TrimPrefix(strings.TrimPrefix(symbol, "__isoc99_"), "__isoc23_"),
		"open", "fopen", "read", "fread", "fgets", "getline", "scanf", "fscanf", "stat", "access", "socket", "connect", "pthread_create",
		"strtol", "strtod", "atoi", "_ZNSt14basic_ifstream", "_ZNSt13basic_filebuf")
}

// isReport reports whether a function's name says that it reports an error or cleans up.
func isReport(symbol string) bool {
	return containsAny(strings.ToLower(symbol),
		"err", "log", "print", "warn", "fatal", "fail", "exception", "die", "exit", "quit", "free", "close", "destroy", "fini", "shutdown")
}

// rankCall gives the rank of a failed dl* call, which is r unless its caller gave up there.
func rankCall(d *doctor, e trace.Event, caller trace.ObjectID, name string, r rank) rank {
	if !gaveUpAt(d, e, caller, name, r >= nearMiss) {
		return r
	}
	switch death := d.death(e); {
	case death.routine != nil && d.t.Inside(e.Seq) != trace.None, death.calledNull():
		if r == refused {
			return fatal
		}
		return behindDeath
	case r == refused:
		return gaveUpOnRefusal
	case r == nearMiss:
		return gaveUpOnMiss
	case !d.isOwn(caller) && !builtIn(d, e, name) && slices.Contains(d.end(e).Process().Exit.Omitted, path.Base(name)):
		return r // an interpreter prints the error that ends a script, so the script caught this one
	}
	return gaveUp
}

// citeAftermath says what ties a failed call to the end of its program.
func citeAftermath(d *doctor, f *draft, e trace.Event) {
	switch death := d.death(e); {
	case f.rank != gaveUp && f.rank < gaveUpOnMiss:
	case death.crash != nil || death.routine != nil:
		d.tie(f, death)
	default:
		f.cite(death.event.Seq, "The process then failed with nothing more loaded, so it gave up there (inferred).")
	}
}
