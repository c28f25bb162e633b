package explain

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"ldtui/trace"
	"ldtui/trace/words"
)

// explainLeads cites the best lead of each symbol and adds its remedy, once for
// each cause and file. It returns a clause for the first, or nothing if none has a lead.
func explainLeads(d *doctor, f *draft, seq int, needer trace.ObjectID, missing []trace.Missing) (first string) {
	var told words.Set
	for _, m := range missing {
		if len(m.Leads) == 0 || len(told.Names) == words.MaxListed || !told.Add(string(m.Leads[0].Cause)+m.Leads[0].Path) {
			continue
		}
		lead := m.Leads[0]
		// One release of a host lacks what it lacks: a stray definition of one of those elsewhere is no lead.
		if first != "" && missing[0].Leads != nil && isOtherRelease(missing[0].Leads[0]) {
			break
		}
		clause := explainLead(d, f, needer, m, lead)
		fixReach(d, f, needer, lead)
		if len(missing) > 1 {
			clause = "for " + words.Brief(m.Symbol) + ", " + clause
		}
		first = cmp.Or(first, clause)
		for _, lead := range m.Leads {
			f.cite(seq, "%s", describeLead(lead))
		}
	}
	return first
}

func isOtherRelease(lead trace.Lead) bool {
	return lead.Cause == trace.CauseOtherRelease || lead.Cause == trace.CauseSibling
}

// isOutdated reports whether a lead's object is the one that was meant, in a release that will not do.
func isOutdated(lead trace.Lead) bool {
	return lead.Cause == trace.CauseSibling || lead.Cause == trace.CauseVersion || lead.Cause == trace.CauseSignature
}

func describeLead(lead trace.Lead) string {
	state := ""
	switch {
	case lead.Cause == trace.CauseOutOfScope:
		state = ", but is outside the scope of the look-up"
	case lead.Cause == trace.CauseUnexported:
		state = ", but not in its dynamic symbol table"
	case lead.Cause == trace.CauseHidden:
		state = " as a local symbol"
	case lead.Cause == trace.CauseOtherCopy, lead.Cause == trace.CauseOtherRelease, lead.Object == 0:
		state = ", but is not loaded"
	}
	return fmt.Sprintf("%s defines %s%s.", words.Spelled(lead.Path), words.Versioned(words.Exact(lead.Symbol), lead.Version), state)
}

// explainLead adds the remedy for one lead, and returns its cause as a clause.
func explainLead(d *doctor, f *draft, needer trace.ObjectID, m trace.Missing, lead trace.Lead) string {
	name, owner := d.name(needer), path.Base(lead.Path)
	switch lead.Cause {
	case trace.CauseOutOfScope:
		return explainOutOfScope(d, f, needer, lead)
	case trace.CauseUnexported:
		f.fix("Link %s with -rdynamic (-Wl,--export-dynamic; in CMake, ENABLE_EXPORTS).", owner)
		return owner + " defines it but does not export it, since it was linked without -rdynamic"
	case trace.CauseHidden:
		if d.load(lead.Object).Role == trace.RoleProgram { // mold makes local whatever a program does not export
			f.fix(`Link %s with -rdynamic.`, owner)
			f.fix(`The symbol must not be static, needs __attribute__((visibility("default"))) under -fvisibility=hidden,` +
				` and must be global in any version script.`)
			return owner + " defines it but does not export it: it is static or hidden, or -rdynamic is missing"
		}
		f.fix(`In %s, export it: not static, marked __attribute__((visibility("default"))), and global in any version script.`, owner)
		return owner + " defines it but keeps it local, as static or by hidden visibility"
	case trace.CauseOtherCopy:
		return explainOtherCopy(d, f, needer, lead)
	case trace.CauseMangled:
		if strings.HasPrefix(lead.Symbol, "_Z") {
			f.fix(`Declare it extern "C" where %s defines it.`, owner)
			return fmt.Sprintf(`%s defines it as C++, under the mangled name %s, because extern "C" is missing`, owner, lead.Symbol)
		}
		f.fix(`Declare it extern "C" in the header that %s includes.`, name)
		return fmt.Sprintf(`that is a mangled C++ name, but %s defines the C function %s, so extern "C" is missing`, owner, lead.Symbol)
	case trace.CauseStringABI:
		if strings.Contains(m.Symbol+lead.Symbol, "St3__1") {
			f.fix("Build both against the same C++ library (-stdlib=).")
			return fmt.Sprintf("one of %s and %s was built with libc++, and the other with libstdc++", name, owner)
		}
		theirs := min(strings.Count(lead.Symbol, "cxx11"), 1)
		f.fix("Rebuild %s with -D_GLIBCXX_USE_CXX11_ABI=%d, or %s with =%d.", name, theirs, owner, 1-theirs)
		return fmt.Sprintf("%s has it with the other std::string, since the two were built with different _GLIBCXX_USE_CXX11_ABI", owner)
	case trace.CauseVersion:
		if aboutDlsym(d, f) && lead.Version != "" {
			f.fix("Ask for that version, with dlvsym(handle, %q, %q), or make it the default (@@) in %s.", lead.Symbol, lead.Version, owner)
		} else {
			f.fix("Rebuild %s against this %s, or install the release that it was built against.", name, owner)
		}
		return fmt.Sprintf("%s has it at version %s, not %s", owner, cmp.Or(lead.Version, "none"), cmp.Or(m.Version, "as the default"))
	case trace.CauseOtherRelease:
		host := d.name(lead.Object)
		f.fix("Rebuild %s for this %s, or use it with the release that it was built for.", name, host)
		f.fix("Loading %s as well would put two of them in one process.", owner)
		return fmt.Sprintf("it was built for another release of %s, such as %s, which has it", host, owner)
	case trace.CauseSibling:
		f.fix("Rebuild %s against this %s, or install the release that it was built for.", name, owner)
		return fmt.Sprintf("%s has only related symbols, so %s was built for another release of it (inferred)", owner, name)
	case trace.CauseSpelling:
		if base, _, _ := strings.Cut(owner, "."); strings.Contains(m.Symbol, strings.TrimPrefix(base, "lib")) {
			f.fix("The host makes that name from the file's, so give the file the name that it was built with.")
		}
		f.fix("Ask for %s, or export the name that is asked for from %s.", words.Spelled(lead.Symbol), owner)
		return fmt.Sprintf("%s has the similar %s", owner, words.Concise(lead.Symbol))
	case trace.CauseUnlinked:
		if d.isOwn(needer) {
			flags := linkFlag(lead.Path)
			if aboutDlsym(d, f) {
				flags = "-Wl,--no-as-needed " + flags
				f.cite(f.Seq, "A linker run with --as-needed drops a library that only dlsym refers to.")
			}
			f.fix("Add %s to the link line of %s, after its objects.", flags, name)
			if !trace.IsSystemFile(lead.Path) {
				f.fix("It finds that library with %s.", d.rpathFlag(needer, lead.Path))
			}
		} else {
			f.fix("Until %s is rebuilt with that library, run with LD_PRELOAD=%s.", name, words.Shell(lead.Path))
		}
		f.tryPreloading(d.t.At(f.Seq), lead.Path)
		return fmt.Sprintf("%s defines it, but %s was never linked against that library", owner, name)
	}
	f.fix("Rebuild %s against the headers of this %s.", name, owner)
	return fmt.Sprintf("%s has only %s", owner, words.Demangle(lead.Symbol))
}

func aboutDlsym(d *doctor, f *draft) bool { return d.t.Events()[f.Seq].Data.Kind() == trace.KindDlsym }

// fixReach adds what else it takes to reach a definition, once it has the right name.
func fixReach(d *doctor, f *draft, needer trace.ObjectID, lead trace.Lead) {
	switch {
	case lead.Cause != trace.CauseMangled && lead.Cause != trace.CauseStringABI:
	case lead.Object == 0:
		f.fix("Then link %s against %s, which --as-needed drops while it meets no reference.", d.name(needer), linkFlag(lead.Path))
	case d.load(lead.Object).Role == trace.RoleProgram:
		f.fix("A program also needs -rdynamic.")
	}
}

func linkFlag(library string) string {
	base, _, _ := strings.Cut(path.Base(library), ".so")
	if short, ok := strings.CutPrefix(base, "lib"); ok && trace.IsSystemFile(library) {
		return words.Shell("-l" + short)
	}
	return words.Shell(library)
}

func explainOutOfScope(d *doctor, f *draft, needer trace.ObjectID, lead trace.Lead) string {
	owner, load := path.Base(lead.Path), d.load(lead.Object)
	if load.Namespace != d.load(needer).Namespace {
		f.fix("Link %s against %s, or load both into one namespace.", d.name(needer), owner)
		return owner + " defines it, but in another dlmopen namespace"
	}
	opened := d.opener(lead.Object)
	if opened.Reason != trace.ReasonDlopen {
		f.fix("Look it up in %s, or with RTLD_DEFAULT.", owner)
		return owner + " defines it, but the look-up does not reach that object"
	}
	f.add(d.origin(opened.Object))
	f.tryOpening(d.name(opened.Object), trace.OpenGlobal, 0)
	linked := owner
	if aboutDlsym(d, f) {
		linked += " after -Wl,--no-as-needed"
	}
	f.fix("Open %s with RTLD_GLOBAL, or link %s against %s.", d.name(opened.Object), d.name(needer), linked)
	if opened.Object != lead.Object {
		return fmt.Sprintf("%s defines it, but came in with %s, which was opened RTLD_LOCAL", owner, d.name(opened.Object))
	}
	return owner + " defines it, but was opened RTLD_LOCAL"
}

func explainOtherCopy(d *doctor, f *draft, needer trace.ObjectID, lead trace.Lead) string {
	f.add(d.origin(lead.Object))
	rivals := d.rivalsOf(lead.Object)
	if i := slices.IndexFunc(rivals, func(r seen[*trace.Rival]) bool { return r.data.Place.Path == lead.Path }); i >= 0 {
		f.cite(rivals[i].Seq, "%s lost: %s.", words.Spelled(lead.Path), whyLost(d.index, rivals[i].data))
		fixRival(d, f, rivals[i].data)
	} else {
		f.fix("Load the other copy first, with LD_PRELOAD=%s.", words.Shell(lead.Path))
		f.tryUsing(d.load(lead.Object).Name, lead.Path)
	}
	return fmt.Sprintf("the copy of %s %s lacks it, while %s has it",
		d.name(lead.Object), howWon(d, lead.Object, needer), words.Spelled(lead.Path))
}
