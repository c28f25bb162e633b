package explain

import (
	"cmp"
	"fmt"
	"slices"

	"ldtui/trace"
	"ldtui/trace/words"
)

// pin is one reason why an object stays loaded.
type pin struct {
	seq    int
	reason string // a clause
	fix    string
}

// pinsOf gives the reasons why an object is still loaded.
func pinsOf(x *index, s trace.State, id trace.ObjectID) []pin {
	if x.fromStart(id) {
		load := x.load(id)
		reason := "it was loaded at start-up"
		if load.Reason == trace.ReasonNeeded {
			reason += ", as a DT_NEEDED entry of " + x.name(load.By)
		}
		return []pin{{x.t.LoadSeq(id), reason, "Load it only with dlopen: what is loaded at start-up is never unloaded."}}
	}
	if flavor(s) == trace.Musl {
		const fix = "Under musl, give the library a function that resets it, or load each new build under a new name."
		return []pin{{s.OfKind(trace.KindLoader).Last(), "musl never unloads a library", fix}}
	}
	// What a pinned library needs stays too and may bind back to it, so others
	// are blamed only when the library has no reason of its own.
	if pins := permanentPins(x, s, id); len(pins) > 0 {
		return pins // and dlclose leaves the open count of such a library as it is
	}
	if pins := slices.Concat(handlePins(x, s, id), destructorPins(x, s, id), neededPins(x, s, id)); len(pins) > 0 {
		return pins
	}
	return bindingPins(x, s, id)
}

func handlePins(x *index, s trace.State, id trace.ObjectID) []pin {
	var openers words.Set
	seq, unmatched := trace.None, 0
	for e, open := range sofar[*trace.Dlopen](s) {
		if open.Object == id {
			openers.Add(x.caller(open.Caller))
			seq, unmatched = e.Seq, unmatched+1
		}
	}
	for _, call := range sofar[*trace.Dlclose](s) {
		if call.Object == id {
			unmatched--
		}
	}
	// The loader stops counting once something that it keeps for good binds to a library.
	o, _ := s.Object(id)
	if o.OpenCount <= 0 || unmatched == 0 && seq != trace.None {
		return nil
	}
	reason := fmt.Sprintf("it is still open: its open count is %d, from dlopen calls by %s", o.OpenCount, words.List(openers.Names))
	return []pin{{seq, reason, "Match every dlopen, even one with RTLD_NOLOAD, with a dlclose."}}
}

// permanentPins gives the reasons for which the loader keeps an object for good.
func permanentPins(x *index, s trace.State, id trace.ObjectID) []pin {
	var pins []pin
	name := x.name(id)
	if slices.Contains(x.load(id).Flags, "NODELETE") {
		pins = append(pins, pin{x.t.LoadSeq(id), "it has the NODELETE flag", "Relink " + name + " without -z nodelete."})
	}
	open := sofar[*trace.Dlopen](s).find(func(open *trace.Dlopen) bool { return open.Object == id && open.Flags&trace.OpenNoDelete != 0 })
	if open.data != nil {
		pins = append(pins, pin{open.Seq, x.caller(open.data.Caller) + " opened it with RTLD_NODELETE", "Open it without RTLD_NODELETE."})
	}
	if b := oldestFirst[*trace.Bind](s.Provided(id)).find(func(b *trace.Bind) bool { return b.Is(trace.BindUnique) }); b.data != nil {
		pins = append(pins, pin{b.Seq, "it supplied the GNU_UNIQUE symbol " + words.Concise(b.data.Symbol),
			"Compile " + name + " with -fno-gnu-unique, or export only its entry points with a version script. " +
				"GCC makes a static variable in an inline function or a template unique."})
	}
	for e, call := range sofar[*trace.Dlsym](s) {
		if call.Provider == id && call.Pseudo == "RTLD_DEFAULT" && call.Caller.Object != id && isLoaded(s, call.Caller.Object) {
			reason := fmt.Sprintf("%s found %s in it with dlsym(RTLD_DEFAULT)", x.name(call.Caller.Object), words.Brief(call.Symbol))
			return append(pins, pin{e.Seq, reason, "Pass dlsym the library's own handle instead of RTLD_DEFAULT."})
		}
	}
	return pins
}

func destructorPins(x *index, s trace.State, id trace.ObjectID) []pin {
	for e, destructor := range latest[*trace.ThreadDestructor](s) {
		if destructor.Object == id {
			reason := fmt.Sprintf("its thread_local destructor %s is pending until thread %d ends",
				cmp.Or(words.Demangle(destructor.At.Function), x.where(destructor.At)), e.TID)
			if e.TID != e.PID {
				reason += " (inferred: the end of a thread is not recorded)"
			}
			return []pin{{e.Seq, reason, "Keep no thread_local object with a destructor (__cxa_thread_atexit) in " + x.name(id) +
				", or end the threads that used it before dlclose."}}
		}
	}
	return nil
}

func isLoaded(s trace.State, id trace.ObjectID) bool {
	o, known := s.Object(id)
	return known && o.Unloaded == trace.None
}

func neededPins(x *index, s trace.State, id trace.ObjectID) []pin {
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
	reason := fmt.Sprintf("it is needed by %s, through DT_NEEDED", words.List(holders))
	return []pin{{seq, reason, "Close " + words.List(holders) + " first."}}
}

func bindingPins(x *index, s trace.State, id trace.ObjectID) []pin {
	var pins []pin
	checked := map[trace.ObjectID]bool{id: true}
	for e, b := range trace.Each[*trace.Bind](s.Provided(id)) {
		if !checked[b.From] && len(pins) < words.MaxListed && isLoaded(s, b.From) {
			pins = append(pins, pin{e.Seq, x.name(b.From) + " is bound to its symbol " + words.Concise(b.Symbol), fixBindingPin(x, b)})
		}
		checked[b.From] = true
	}
	return pins
}

// fixBindingPin says how to keep a binding from holding its provider.
func fixBindingPin(x *index, b *trace.Bind) string {
	holder, held := x.name(b.From), x.name(b.To)
	switch {
	case x.opener(b.From).Object == b.To:
		return fmt.Sprintf("%s came in with %s, so it looks there before itself. Link the program against %[1]s after -Wl,--no-as-needed, "+
			"or export only the entry points of %[2]s with a version script.", holder, held)
	case x.fromStart(b.From):
		return fmt.Sprintf("%s is never unloaded, so have it get the symbol with dlsym on the handle of %s.", holder, held)
	}
	return fmt.Sprintf("Close %s first. If it has another definition to use, hide the symbol in %s instead.", holder, held)
}
