package explain

import (
	"slices"

	"ldtui/trace"
	"ldtui/trace/words"
)

func unusedDependency(d *doctor, e trace.Event, unused *trace.Unused) {
	// What it meant to use may be among the symbols that it cannot find.
	if d.undefined[lack{object: d.path(unused.Object)}] != nil {
		return
	}
	object, n := d.name(unused.Object), len(unused.Libraries)
	f := d.report(UnusedDependency, e, trivial)
	if d.isOwn(unused.Object) {
		f.rank = handled
	}
	f.summary("%s needs %s, but refers to nothing in %s.", object, d.names(unused.Libraries), words.Agree(n, "it", "them"))
	f.cite(e.Seq, "%s has %s in DT_NEEDED, and none of its undefined symbols is defined there.",
		d.path(unused.Object), words.ListFunc(maxMissing, unused.Libraries, d.name))
	f.fix("Drop %s from the link line of %s, or link with -Wl,--as-needed, unless %s there for an initializer or for dlsym.",
		words.Agree(n, "it", "them"), object, words.Agree(n, "it is", "they are"))
	for _, library := range listed(unused.Libraries) {
		for bound, b := range trace.Each[*trace.Bind](d.end(e).Provided(library)) {
			if b.From != library && !d.defs.contested(b.Symbol) && !slices.Contains(d.needs[b.From], library) {
				f.cite(bound.Seq, "%s uses %s from %s without needing it, so link that against it first.",
					d.name(b.From), words.Brief(b.Symbol), d.name(library))
				break
			}
		}
	}
}
