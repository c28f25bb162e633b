package explain

import (
	"slices"

	"ldtui/trace"
	"ldtui/trace/words"
)

func (d *doctor) unusedDependencies() {
	for e, unused := range all[*trace.Unused](d.t) {
		// What it meant to use may be among the symbols that it cannot find.
		if d.undefined[d.path(unused.Object)] != nil {
			continue
		}
		var names []string
		for _, library := range unused.Libraries {
			names = append(names, d.name(library))
		}
		object := d.name(unused.Object)
		f := d.report(UnusedDependency, e, trivial)
		if d.isOwn(unused.Object) {
			f.rank = handled
		}
		f.summary("%s needs %s, but refers to nothing in %s.", object, words.List(names), words.Agree(len(names), "it", "them"))
		f.cite(e.Seq, "%s has %s in DT_NEEDED, and none of its undefined symbols is defined there.",
			d.path(unused.Object), words.ListUpTo(maxMissing, names))
		f.fix("Drop %s from the link line of %s, or link with -Wl,--as-needed, unless %s there for an initializer or for dlsym.",
			words.Agree(len(names), "it", "them"), object, words.Agree(len(names), "it is", "they are"))
		end := d.end(e)
		for _, library := range unused.Libraries[:min(len(names), words.MaxListed)] {
			for bound, b := range trace.Each[*trace.Bind](end.Provided(library)) {
				if b.From != library && !d.defs.contested(b.Symbol) && !slices.Contains(d.needs[b.From], library) {
					f.cite(bound.Seq, "%s uses %s from %s without needing it, so link that against it first.",
						d.name(b.From), words.Brief(b.Symbol), d.name(library))
					break
				}
			}
		}
	}
}
