package explain

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"ldtui/trace"
)

// maxMissing is the most undefined symbols that one line of evidence names.
const maxMissing = 200

func (d *doctor) undefinedSymbol(f failure) {
	object := d.called(f.state, f.File)
	// musl goes on after a missing library, and prints a line for each symbol.
	if !d.first(f.Event, "symbols of "+d.path(object)) || f.open == nil && lacksLibrary(f.state) {
		return
	}
	finding := d.begin(UndefinedSymbol, f, refused)
	missing, seq, more := []trace.Missing{{Symbol: f.Symbol, Version: f.Version}}, f.Seq, 0
	if undefined, ok := closest(d.undefined[d.path(object)], f.PID); ok && len(undefined.data.Symbols) > 0 {
		missing, seq, more = undefined.data.Symbols, undefined.seq, undefined.data.More
	}
	var short, full []string
	for _, m := range missing {
		short, full = append(short, brief(m.Symbol)), append(full, versioned(exact(m.Symbol), m.Version))
	}
	if more > 0 {
		full = append(full, count(more, "other"))
	}
	finding.cite(seq, "%s lacks %s: %s.", d.path(object), count(len(missing)+more, "symbol"), listUpTo(maxMissing, full))
	if d.load(object).Role == trace.RoleLibrary {
		finding.add(d.origin(object))
	}
	if f.open == nil && f.state.OfKind(trace.KindInit).Len() > 0 {
		finding.cite(f.Seq, "Lazy binding hid this until the first call.")
	}

	needs := short[0]
	if n := len(missing) + more - 1; n > 0 {
		needs += " and " + count(n, "other symbol")
	}
	if cause, ok := d.explainLeads(finding, seq, object, missing); ok {
		finding.summary("%s needs %s: %s.", d.name(object), needs, cause)
	} else {
		finding.summary("%s needs %s, which nothing in its scope defines.", d.name(object), needs)
		d.fixWithoutLead(finding, f.state, object)
	}
	for e, other := range evidenceAfter[*trace.Undefined](d.t, f.Event) {
		if d.path(other.Object) != d.path(object) {
			finding.cite(e.Seq, "%s lacks symbols too: %s.", d.path(other.Object), list(symbolNames(other.Symbols)))
		}
	}
}

func symbolNames(missing []trace.Missing) []string {
	names := make([]string, len(missing))
	for i, m := range missing {
		names[i] = brief(m.Symbol)
	}
	return names
}

func versioned(symbol, version string) string {
	if version == "" {
		return symbol
	}
	return symbol + "@" + version
}

// lacksLibrary reports whether a DT_NEEDED entry went unmet while the program started.
func lacksLibrary(s trace.State) bool {
	if s.OfKind(trace.KindInit).Len() > 0 {
		return false
	}
	for e := range s.Requests().All() {
		if lookup, _ := s.Lookup(e.Seq); lookup.Outcome == trace.Failed && lookup.Reason == trace.ReasonNeeded {
			return true
		}
	}
	return false
}

func (d *doctor) fixWithoutLead(f *draft, s trace.State, object trace.ObjectID) {
	if d.load(object).Role == trace.RoleProgram {
		f.fix("Install the release of the library that %s was built against, or rebuild it against the one that is installed.", d.name(object))
		return
	}
	f.fix("Link %s against the library that defines it, or against the release that is installed; -Wl,-z,defs catches the omission at build time.", d.name(object))
	f.fix("If %s is meant to define it, link that with -rdynamic.", d.name(s.Program()))
}

func (d *doctor) failedDlsym(e trace.Event, call *trace.Dlsym) {
	if !d.first(e, call.Symbol+" "+call.Error) {
		return
	}
	where := cmp.Or(call.Pseudo, d.name(call.Object))
	missing, seq := []trace.Missing(nil), e.Seq
	if miss, ok := closest(d.dlsymMisses[call.Symbol], e.PID); ok {
		missing, seq = miss.data.Symbols, miss.seq
	}
	f := d.report(UndefinedSymbol, e, d.rankDlsym(e, call, missing))
	f.cite(e.Seq, "dlsym(%s, %q), called by %s, failed: %s", where, call.Symbol, d.caller(call.Caller), call.Error)
	asked := fmt.Sprintf("%s looks for %s in %s with dlsym", d.name(call.Caller.Object), versioned(spelled(call.Symbol), call.Version), where)
	if cause, ok := d.explainLeads(f, seq, call.Caller.Object, missing); ok {
		f.summary("%s: %s.", asked, cause)
		return
	}
	f.summary("%s, and it is not there.", asked)
	if target := d.load(call.Object); call.Object == 0 || target.Role == trace.RoleProgram {
		f.fix("Unless it is optional, load the library that defines it with RTLD_GLOBAL, or link the program with -rdynamic if that does.")
	} else {
		f.fix("Unless it is optional, check the spelling, and that this release of %s exports it: nm -D %s", where, shell(target.Path))
	}
}

func (d *doctor) rankDlsym(e trace.Event, call *trace.Dlsym, missing []trace.Missing) rank {
	if len(missing) > 0 && len(missing[0].Leads) > 0 && !trace.IsSystemFile(missing[0].Leads[0].Path) {
		return d.aftermath(e, nearMiss)
	}
	if d.isSystem(call.Caller.Object) && (call.Object == 0 || d.isSystem(call.Object)) {
		return min(d.aftermath(e, routine), lastWords)
	}
	if later := d.callsAfter(e); len(later) > 0 {
		if next, ok := later[0].(*trace.Dlsym); ok && next.Error == "" {
			return handled
		}
	}
	return d.aftermath(e, unusual)
}

// explainLeads cites the best lead of each symbol and adds its remedy, once for
// each cause and file. It returns a clause for the first.
func (x *index) explainLeads(f *draft, seq int, needer trace.ObjectID, missing []trace.Missing) (first string, ok bool) {
	var told set
	for _, m := range missing {
		if len(m.Leads) == 0 || len(told.names) == maxListed || !told.add(string(m.Leads[0].Cause)+m.Leads[0].Path) {
			continue
		}
		lead := m.Leads[0]
		cause := x.explainLead(f, needer, m, lead)
		if !ok && len(missing) == 1 {
			first = cause
		} else if !ok {
			first = "for " + brief(m.Symbol) + ", " + cause
		}
		ok = true
		for _, lead := range m.Leads {
			f.cite(seq, "%s", describeLead(lead))
		}
	}
	return first, ok
}

func describeLead(lead trace.Lead) string {
	state := ""
	switch lead.Cause {
	case trace.CauseOutOfScope:
		state = ", but is outside the scope of the look-up"
	case trace.CauseUnexported:
		state = ", but not in its dynamic symbol table"
	case trace.CauseHidden:
		state = " as a local symbol"
	case trace.CauseUnlinked, trace.CauseOtherCopy:
		state = ", but is not loaded"
	default:
	}
	return fmt.Sprintf("%s defines %s%s.", spelled(lead.Path), versioned(exact(lead.Symbol), lead.Version), state)
}

// explainLead adds the remedy for one lead, and returns its cause as a clause.
func (x *index) explainLead(f *draft, needer trace.ObjectID, m trace.Missing, lead trace.Lead) string {
	name, owner := x.name(needer), path.Base(lead.Path)
	switch lead.Cause {
	case trace.CauseOutOfScope:
		return x.explainOutOfScope(f, needer, lead)
	case trace.CauseUnexported:
		f.fix("Link %s with -rdynamic (-Wl,--export-dynamic; in CMake, ENABLE_EXPORTS).", owner)
		return owner + " defines it but does not export it, since it was linked without -rdynamic"
	case trace.CauseHidden:
		f.fix(`In %s, export it: not static, marked __attribute__((visibility("default"))) under -fvisibility=hidden, and global in any version script.`, owner)
		if x.load(lead.Object).Role == trace.RoleProgram {
			f.fix("A program also needs -rdynamic.")
		}
		return owner + " defines it but keeps it local, as static or by hidden visibility"
	case trace.CauseOtherCopy:
		return x.explainOtherCopy(f, needer, lead)
	case trace.CauseMangled:
		if strings.HasPrefix(lead.Symbol, "_Z") {
			f.fix(`Declare it extern "C" where %s defines it.`, owner)
			return fmt.Sprintf(`%s defines it as C++, under the mangled name %s, because extern "C" is missing`, owner, lead.Symbol)
		}
		f.fix(`Declare it extern "C" in the header that %s includes.`, name)
		return fmt.Sprintf(`that is a mangled C++ name, but %s defines the C function %s, so extern "C" is missing`, owner, lead.Symbol)
	case trace.CauseStringABI:
		theirs := 0
		if strings.Contains(lead.Symbol, "cxx11") {
			theirs = 1
		}
		if strings.Contains(m.Symbol+lead.Symbol, "St3__1") {
			f.fix("Build both against the same C++ library (-stdlib=).")
			return fmt.Sprintf("one of %s and %s was built with libc++, and the other with libstdc++", name, owner)
		}
		f.fix("Rebuild %s with -D_GLIBCXX_USE_CXX11_ABI=%d, or %s with =%d.", name, theirs, owner, 1-theirs)
		return fmt.Sprintf("%s has it with the other std::string, since the two were built with different _GLIBCXX_USE_CXX11_ABI", owner)
	case trace.CauseVersion:
		f.fix("Rebuild %s against this %s, or install the release that it was built against.", name, owner)
		return fmt.Sprintf("%s has it at version %s, not %s", owner, cmp.Or(lead.Version, "none"), cmp.Or(m.Version, "as the default"))
	case trace.CauseUnlinked:
		f.fix("Link %s against it (%s); -Wl,-z,defs catches the omission at build time.", name, linkFlag(lead.Path))
		return fmt.Sprintf("%s defines it, but %s was never linked against that library", owner, name)
	}
	f.fix("Rebuild %s against the headers of this %s.", name, owner)
	return fmt.Sprintf("%s has only %s", owner, readable(lead.Symbol))
}

func linkFlag(library string) string {
	base, _, _ := strings.Cut(path.Base(library), ".so")
	if short, ok := strings.CutPrefix(base, "lib"); ok && trace.IsSystemFile(library) {
		return shell("-l" + short)
	}
	return "add " + shell(library) + " to the link line, after the objects"
}

func (x *index) explainOutOfScope(f *draft, needer trace.ObjectID, lead trace.Lead) string {
	owner, load := path.Base(lead.Path), x.load(lead.Object)
	if load.Namespace != x.load(needer).Namespace {
		f.fix("Link %s against %s, or load both into one namespace.", x.name(needer), owner)
		return owner + " defines it, but in another dlmopen namespace"
	}
	opened := x.opener(lead.Object)
	if opened.Reason != trace.ReasonDlopen {
		f.fix("Look it up in %s, or with RTLD_DEFAULT.", owner)
		return owner + " defines it, but the look-up does not reach that object"
	}
	f.add(x.origin(opened.Object))
	f.fix("Open %s with RTLD_GLOBAL, or link %s against %s.", x.name(opened.Object), x.name(needer), owner)
	if opened.Object != lead.Object {
		return fmt.Sprintf("%s defines it, but came in with %s, which was opened RTLD_LOCAL", owner, x.name(opened.Object))
	}
	return owner + " defines it, but was opened RTLD_LOCAL"
}

func (x *index) explainOtherCopy(f *draft, needer trace.ObjectID, lead trace.Lead) string {
	f.add(x.origin(lead.Object))
	rivals := x.rivals[x.path(lead.Object)]
	if i := slices.IndexFunc(rivals, func(r seen[*trace.Rival]) bool { return r.data.Place.Path == lead.Path }); i >= 0 {
		f.cite(rivals[i].seq, "%s lost: %s.", spelled(lead.Path), x.whyLost(rivals[i].data))
		x.fixRival(f, rivals[i].data)
	} else {
		f.fix("Make the loader pick %s, for instance with LD_PRELOAD.", spelled(lead.Path))
	}
	return fmt.Sprintf("the copy of %s %s lacks it, while %s has it", x.name(lead.Object), x.howWon(lead.Object, needer), spelled(lead.Path))
}
