package explain

import (
	"cmp"
	"fmt"
	"slices"

	"ldtui/trace"
	"ldtui/trace/words"
)

// smallTLS is a size that fits the reserve of every glibc.
const smallTLS = 1024

func (d *doctor) staticTLS(f failure) {
	finding := d.begin(StaticTLS, f, refused)
	id := d.called(f.state, cmp.Or(f.Other, f.File))
	name, size := d.name(id), d.load(id).TLSSize
	finding.cite(d.t.LoadSeq(id), "%s has %d bytes of thread-local data, which initial-exec code can reach only in the static TLS block.", d.path(id), size)
	finding.add(d.origin(id))
	for e, r := range newestFirst[*trace.Relocate](f.state.OfKind(trace.KindRelocate)) {
		if r.Partial && r.Object != id {
			finding.cite(e.Seq, "The initial-exec code is in %s, so that is what to rebuild.", d.path(r.Object))
		}
		break
	}
	finding.fix("Load it at start-up, with LD_PRELOAD=%s or by linking the program against it. Or rebuild it with -fPIC and without -ftls-model=initial-exec.", words.Shell(d.path(id)))
	needs := fmt.Sprintf("%s needs %d bytes of static TLS for its initial-exec data", name, size)
	if flavor(f.state) == trace.Musl {
		finding.summary("%s, and musl keeps none for libraries opened with dlopen.", needs)
		return
	}

	takers := d.tlsTakers(f.state, id)
	var names []string
	for i, o := range takers {
		names = append(names, fmt.Sprintf("%s (%d bytes)", d.name(o.ID), o.TLSSize))
		how := "as an optimisation for TLS descriptors"
		if slices.Contains(o.Flags, "STATIC_TLS") {
			how = "for initial-exec data"
		}
		if i < words.MaxListed {
			finding.cite(o.Relocated, "%s took %d bytes of the reserve, %s.", d.path(o.ID), o.TLSSize, how)
		}
	}
	if len(takers) == 0 && size < smallTLS {
		finding.summary("%s. The reserve has room for that, so its alignment is probably too strict (inferred).", needs)
		finding.fix("Or align its thread-local variables to at most 64 bytes.")
		return
	}
	if len(takers) == 0 {
		finding.summary("%s, more than the loader keeps in reserve for dlopen.", needs)
	} else {
		finding.summary("%s, but the reserve for dlopen was used up by %s.", needs, words.List(names))
		if !slices.Contains(takers[0].Flags, "STATIC_TLS") {
			finding.fix("Opening it before %s may be enough.", d.name(takers[0].ID))
		}
	}
	finding.fix("From glibc 2.32 the reserve can grow: GLIBC_TUNABLES=glibc.rtld.optional_static_tls=%d", tlsReserveFor(size, takers))
}

// tlsTakers gives the libraries that took static TLS after start-up, largest
// first. An unloaded one counts, since the loader seldom gets its space back.
func (x *index) tlsTakers(s trace.State, except trace.ObjectID) []trace.Object {
	var takers []trace.Object
	var paths words.Set
	for _, r := range sofar[*trace.Relocate](s) {
		if r.StaticTLS && x.path(r.Object) != x.path(except) && !x.fromStart(r.Object) && paths.Add(x.path(r.Object)) {
			o, _ := s.Object(r.Object)
			takers = append(takers, o)
		}
	}
	slices.SortStableFunc(takers, func(a, b trace.Object) int { return cmp.Compare(b.TLSSize, a.TLSSize) })
	return takers
}

// tlsReserveFor gives a reserve that holds everything, with room for alignment.
func tlsReserveFor(size uint64, takers []trace.Object) uint64 {
	const page = 4096
	for _, o := range takers {
		size += o.TLSSize
	}
	return (size/page + 2) * page
}
