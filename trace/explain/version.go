package explain

import (
	"cmp"
	"slices"
	"strings"

	"ldtui/trace"
	"ldtui/trace/words"
)

func versionNotFound(d *doctor, f failure) {
	used, asker := d.called(f.state, f.File), d.called(f.state, f.Other)
	// The loader prints a line for each version that is missing.
	if !d.isNew(f.Event, "versions of "+d.path(used)) {
		return
	}
	finding := d.begin(VersionNotFound, f, refused)
	if f.Topic == trace.AboutNoVersions {
		finding.rank = complained
		if last := latest[*trace.Message](d.end(f.Event)).first(); last.Seq > f.Seq && strings.HasPrefix(last.data.Text, "Inconsistency") {
			finding.rank = fatal
			finding.cite(last.Seq, "It then ended the process on the first symbol that names a version: %s", last.data.Text)
		}
	}
	finding.because("versions of", d.path(used))
	missing := citeVersionNeeds(d, finding, f, used)
	wanted := cmp.Or(f.Version, words.List(missing))
	finding.add(d.origin(used))
	finding.cite(d.t.LoadSeq(used), "It defines %s.", newestVersions(d.load(used).Defines, missing))

	lacks := d.name(asker) + " needs version " + wanted + " of " + d.name(used) + ", but "
	for _, sub := range substitutes(d, f.state) {
		if sub.object == used && sub.by == asker {
			finding.summary("%s%s.", lacks, sub.explain(d, finding))
			return
		}
	}
	for _, rival := range d.rivalsOf(used) {
		if len(missing) == 0 || slices.ContainsFunc(missing, func(v string) bool { return !slices.Contains(rival.data.Defines, v) }) {
			continue
		}
		finding.summary("%sthe copy %s lacks it. %s has it.", lacks, howWon(d, used, asker), words.Spelled(rival.data.Place.Path))
		finding.cite(rival.Seq, "%s defines %s, and lost: %s.",
			words.Spelled(rival.data.Place.Path), words.List(missing), whyLost(d.index, rival.data))
		fixRival(d, finding, rival.data)
		return
	}
	finding.summary("%s%s lacks it, and no copy that has it was found.", lacks, d.path(used))
	switch {
	case d.isLibc(used):
		finding.fix("%s was built on a system with a newer glibc.", d.name(asker))
		finding.fix("Rebuild it here or on the oldest system it must run on; do not replace the C library by hand.")
	case len(d.load(used).Defines) == 0:
		finding.fix("Build %s with its version script (-Wl,--version-script), or relink %s against this copy.", d.name(used), d.name(asker))
	default:
		finding.fix("Install a newer release of %s, or rebuild %s against this one.", d.name(used), d.name(asker))
	}
	explainFallback(d, finding, asker, used)
}

func isAboutNoVersions(message *trace.Message) bool {
	return trace.ParseComplaint(message.Text).Topic == trace.AboutNoVersions
}

// citeVersionNeeds cites who needs versions that a library lacks, and returns those.
func citeVersionNeeds(d *doctor, finding *draft, f failure, used trace.ObjectID) []string {
	var missing words.Set
	library, cited := d.load(used), 0
	for e, load := range sofar[*trace.Load](f.state) {
		for _, need := range load.Requires {
			if !library.AnswersTo(need.Library) {
				continue
			}
			lacking := slices.DeleteFunc(slices.Clone(need.Versions), func(v string) bool { return slices.Contains(library.Defines, v) })
			for _, version := range lacking {
				missing.Add(version)
			}
			if len(lacking) > 0 && cited < words.MaxListed {
				cited++
				finding.cite(e.Seq, "%s needs %s%s.", d.path(load.Object), words.List(lacking), symbolsAt(d, load.Object, lacking, f.PID))
			}
		}
	}
	if f.Version != "" {
		missing.Add(f.Version)
	}
	return missing.Names
}

// symbolsAt names the symbols for which an object needs some versions, as a phrase.
func symbolsAt(d *doctor, id trace.ObjectID, versions []string, pid int) string {
	var names []string
	if undefined := closest(d.undefined[lack{object: d.path(id)}], pid); undefined.data != nil {
		for _, symbol := range undefined.data.Symbols {
			if slices.Contains(versions, symbol.Version) {
				names = append(names, words.Brief(symbol.Symbol))
			}
		}
	}
	if len(names) == 0 {
		return ""
	}
	return ", for " + words.List(names)
}

// newestVersions says how far a library's versions go, in the series of those missing.
func newestVersions(defines, missing []string) string {
	series := func(version string) string { return strings.TrimRight(version, "0123456789._") }
	var newest words.Set
	for _, wanted := range missing {
		for _, version := range slices.Backward(defines) {
			if series(version) == series(wanted) {
				newest.Add(version)
				break
			}
		}
	}
	switch {
	case len(newest.Names) > 0:
		return "versions up to " + words.List(newest.Names)
	case len(defines) > 0:
		return "only " + words.List(defines)
	}
	return "no symbol versions"
}
