package explain

import (
	"ldtui/trace"
	"ldtui/trace/words"
)

// maxMissing is the most undefined symbols that one line of evidence names.
const maxMissing = 200

func undefinedSymbol(d *doctor, f failure) {
	object := d.called(f.state, f.File)
	// musl goes on after a missing library, and prints a line for each symbol.
	if !d.isNew(f.Event, "symbols of "+d.path(object)) || f.open == nil && lacksLibrary(f.state) {
		return
	}
	finding := d.begin(UndefinedSymbol, f, refused)
	missing, seq, more := []trace.Missing{{Symbol: f.Symbol, Version: f.Version}}, f.Seq, 0
	if undefined := closest(d.undefined[lack{object: d.path(object)}], f.PID); undefined.data != nil && len(undefined.data.Symbols) > 0 {
		missing, seq, more = undefined.data.Symbols, undefined.Seq, undefined.data.More
	}
	var full []string
	for _, m := range missing {
		full = append(full, words.Versioned(words.Exact(m.Symbol), m.Version))
	}
	if more > 0 {
		full = append(full, words.Count(more, "other"))
	}
	finding.cite(seq, "%s lacks %s: %s.", d.path(object), words.Count(len(missing)+more, "symbol"), words.ListUpTo(maxMissing, full))
	if d.load(object).Role == trace.RoleLibrary {
		finding.add(d.origin(object))
	}
	if f.open == nil && f.state.OfKind(trace.KindInit).Len() > 0 {
		finding.cite(f.Seq, "Lazy binding hid this until the first call.")
	}

	needs := andOthers(missing[0].Symbol, len(missing)+more-1)
	if sanitizer := sanitizerOf(missing[0].Symbol); sanitizer != "" {
		finding.summary("%s needs %s: it was built with -fsanitize=%s, and the process lacks that runtime.",
			d.name(object), needs, sanitizer)
		finding.fix("Link %s with -fsanitize=%s by the same compiler, or put that compiler's runtime first in LD_PRELOAD.",
			d.name(f.state.Program()), sanitizer)
		if leads := missing[0].Leads; len(leads) > 0 && isSanitizer(leads[0].Path) {
			finding.tryPreloading(f.state, leads[0].Path)
		}
	} else if sub, ok := substituteBehind(d, f.state, object, missing[0].Leads); ok {
		finding.summary("%s needs %s: %s, which is inferred to be why.", d.name(object), needs, sub.explain(d, finding))
	} else if cause := explainLeads(d, finding, seq, object, missing); cause != "" {
		finding.summary("%s needs %s: %s.", d.name(object), needs, cause)
		if leads := missing[0].Leads; len(leads) > 0 && isOutdated(leads[0]) {
			explainFallback(d, finding, object, leads[0].Object)
		}
	} else {
		finding.summary("%s needs %s, which nothing in its scope defines.", d.name(object), needs)
		fixWithoutLead(d, finding, f.state, object)
		if hasAnyPrefix(missing[0].Symbol, "_ZTI", "_ZTV") {
			finding.fix("A class's vtable and typeinfo lie with its first virtual function that is not inline, and -fno-rtti " +
				"leaves the typeinfo out.")
		}
	}
	if foreignLibc(d, finding, f.state, object, needs) {
		finding.Experiment = []string{}
	}
	finding.because("lack of", missing[0].Symbol)
	for e, other := range evidenceAfter[*trace.Undefined](d.t, f.Event) {
		if d.path(other.Object) != d.path(object) {
			names := words.ListFunc(words.MaxListed, other.Symbols, func(m trace.Missing) string { return words.Brief(m.Symbol) })
			finding.cite(e.Seq, "%s lacks symbols too: %s.", d.path(other.Object), names)
		}
	}
}

// lacksLibrary reports whether a DT_NEEDED entry went unmet while the program started.
func lacksLibrary(s trace.State) bool {
	_, unmet := unmetNeed(s)
	return unmet && s.OfKind(trace.KindInit).Len() == 0
}

func fixWithoutLead(d *doctor, f *draft, s trace.State, object trace.ObjectID) {
	// Most often one of these is older than the headers that it was compiled with.
	var libraries words.Set
	for _, id := range d.needs[object] {
		if !isRuntime(d.path(id)) {
			libraries.Add(d.path(id))
		}
	}
	if len(libraries.Names) > 0 {
		f.cite(d.t.LoadSeq(object), "%s is linked against %s, and got no definition there.", d.name(object), words.List(libraries.Names))
	}
	if d.load(object).Role == trace.RoleProgram || !d.isOwn(object) {
		f.fix("Install the release of the library that %s was built against, or rebuild it against the one that is installed.",
			d.name(object))
		return
	}
	f.fix("Link %s against the library that defines it, or against the release that is installed.", d.name(object))
	f.fix("-Wl,-z,defs catches the omission at build time.")
	if d.isOwn(s.Program()) {
		f.fix("If %s is meant to define it, link that with -rdynamic.", d.name(s.Program()))
	}
}
