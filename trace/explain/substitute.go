package explain

import (
	"path"
	"strings"

	"ldtui/trace"
	"ldtui/trace/words"
)

// substitute is a library that met a request for another major version of itself. The
// loader does not compare a file's soname with the name that led to it, so a link will do that.
type substitute struct {
	trace.Event
	asked      string
	by, object trace.ObjectID
}

// substitutes lists those of a program. Only DT_NEEDED is sure to hold a soname: dlopen may
// be given any of a file's names, whose numbers need not be the soname's.
func substitutes(d *doctor, s trace.State) (found []substitute) {
	add := func(reason trace.Reason, sub substitute) {
		if reason == trace.ReasonNeeded && isOtherMajor(sub.asked, d.load(sub.object).Soname) && !d.isLibc(sub.object) {
			found = append(found, sub)
		}
	}
	for e, load := range sofar[*trace.Load](s) {
		add(load.Reason, substitute{e, path.Base(load.Name), load.By, load.Object})
	}
	for e, reuse := range sofar[*trace.Reuse](s) {
		add(reuse.Reason, substitute{e, path.Base(reuse.Name), reuse.By, reuse.Object})
	}
	return found
}

// isOtherMajor reports whether two names differ in their numbers alone, and neither only spells the other out.
func isOtherMajor(asked, soname string) bool {
	if asked == soname || strings.HasPrefix(asked, soname+".") || strings.HasPrefix(soname, asked+".") {
		return false
	}
	_, versionAsked := trace.SplitLibraryName(asked)
	_, version := trace.SplitLibraryName(soname)
	letters := func(name string) string { return strings.ReplaceAll(withoutDigits(name), ".", "") }
	return versionAsked != "" && version != "" && letters(asked) == letters(soname)
}

// substitutedLibraries reports them. Many work well enough, so it takes a crash to make one a suspect.
func substitutedLibraries(d *doctor, s trace.State) {
	for _, sub := range substitutes(d, s) {
		r, death := unusual, d.death(sub.Event)
		if death.crash != nil && (death.inside(sub.object) || d.blamed(death).Object == sub.by) {
			r = accident
		}
		if !d.isNew(sub.Event, cause("substitute", sub.asked, r)) {
			continue
		}
		f := d.report(WrongELF, sub.Event, r)
		f.summary("%s needs %s, but %s.", d.name(sub.by), words.Spelled(sub.asked), sub.explain(d, f))
		if r == accident {
			d.tie(f, death)
		}
	}
}

// explain adds the evidence and the remedy, and gives the cause as a clause.
func (sub substitute) explain(d *doctor, f *draft) string {
	asked, soname := words.Spelled(sub.asked), words.Spelled(d.soname(sub.object))
	f.because("substitute", sub.asked)
	f.cite(sub.Seq, "The request for %s led to %s, whose soname is %s.", asked, words.Spelled(d.load(sub.object).RealPath()), soname)
	f.fix("Install the real %s in place of that link or copy, or rebuild %s against %s.", asked, d.name(sub.by), soname)
	for _, rival := range d.rivalsOf(sub.object) {
		if rival.data.Name == sub.asked && !rival.data.Same {
			f.cite(rival.Seq, "%s is another file of that name.", words.Spelled(rival.data.Place.Path))
			f.tryUsing(sub.asked, rival.data.Place.Path)
			break
		}
	}
	return "its " + asked + " is really " + soname + ", another major version"
}

// substituteBehind finds one that accounts for a symbol which an object lacks, better than its leads do.
func substituteBehind(d *doctor, s trace.State, needer trace.ObjectID, leads []trace.Lead) (substitute, bool) {
	for _, sub := range substitutes(d, s) {
		if sub.by != needer {
			continue
		}
		if len(leads) == 0 || leads[0].Cause == trace.CauseSibling || leads[0].Object == sub.object || sameStem(leads[0].Path, sub.asked) {
			return sub, true
		}
	}
	return substitute{}, false
}
