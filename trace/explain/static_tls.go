package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ldtui/trace"
	"ldtui/trace/words"
)

// smallTLS is a size that fits the reserve of every glibc.
const smallTLS = 1024

func staticTLS(d *doctor, f failure) {
	finding := d.begin(StaticTLS, f, refused)
	id := d.called(f.state, cmp.Or(f.Other, f.File))
	name, size := d.name(id), d.load(id).TLSSize
	finding.cite(d.t.LoadSeq(id), "%s has %d bytes of thread-local data, which initial-exec code can reach only in the static TLS block.",
		d.path(id), size)
	finding.add(d.origin(id))
	if r := latest[*trace.Relocate](f.state).first(); r.data != nil && r.data.Partial && r.data.Object != id {
		finding.cite(r.Seq, "The initial-exec code is in %s, so that is what to rebuild.", d.path(r.data.Object))
	}
	if d.load(id).Namespace != 0 {
		fixNamespaceTLS(d, finding, f, id)
		return
	}
	finding.fix("Load it at start-up, with LD_PRELOAD=%s or by linking the program against it after -Wl,--no-as-needed.",
		words.Shell(d.path(id)))
	finding.fix("Or rebuild it with -fPIC and without -ftls-model=initial-exec.")
	if flavor(f.state) == trace.Musl || f.open == nil || d.opener(id).Object != id || !lacksHost(d, f.state, id) {
		finding.tryPreloading(f.state, d.path(id))
	}
	needs := fmt.Sprintf("%s needs %d bytes of static TLS for its initial-exec data", name, size)
	if flavor(f.state) == trace.Musl {
		finding.summary("%s, and musl keeps none for libraries opened with dlopen.", needs)
		return
	}

	takers := tlsTakers(d, f.state, id)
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
	finding.fix("From glibc 2.32 the reserve can grow: GLIBC_TUNABLES=%s", words.Shell(growReserve(f.state, size, takers)))
	if len(finding.Experiment) == 0 {
		finding.trySetting(tunablesVariable, growReserve(f.state, size, takers))
	}
}

// lacksHost reports whether a plugin uses an object that dlopen brought, and so cannot be preloaded.
func lacksHost(d *doctor, s trace.State, plugin trace.ObjectID) bool {
	return newestFirst[*trace.Bind](s.Bindings()).contains(func(b *trace.Bind) bool {
		return b.From == plugin && b.To != 0 && b.To < plugin && !d.fromStart(b.To) && !slices.Contains(d.needs[plugin], b.To)
	})
}

// fixNamespaceTLS explains a reserve that dlmopen used up. A preload is no help, as it reaches only the first namespace.
func fixNamespaceTLS(d *doctor, finding *draft, f failure, id trace.ObjectID) {
	const most = "glibc.rtld.nns=16:"
	takers := tlsTakers(d, f.state, 0)
	finding.summary("%s needs %d bytes of static TLS in each dlmopen namespace, and the reserve ran out at namespace %d.",
		d.name(id), d.load(id).TLSSize, d.load(id).Namespace)
	tunables := most + growReserve(f.state, 16*d.load(id).TLSSize, takers)
	finding.fix("Use fewer namespaces, or from glibc 2.32 grow the reserve: GLIBC_TUNABLES=%s", words.Shell(tunables))
	finding.trySetting(tunablesVariable, tunables)
}

// growReserve gives the tunables under which the reserve holds everything, with room for alignment.
func growReserve(s trace.State, size uint64, takers []trace.Object) string {
	const page = 4096
	for _, o := range takers {
		size += o.TLSSize
	}
	return strings.TrimPrefix(fmt.Sprintf("%s:glibc.rtld.optional_static_tls=%d", env(s).Tunables, (size/page+2)*page), ":")
}

// tlsTakers gives the libraries that took static TLS after start-up, largest
// first. An unloaded one counts, since the loader seldom gets its space back.
func tlsTakers(d *doctor, s trace.State, except trace.ObjectID) []trace.Object {
	var takers []trace.Object
	var paths words.Set
	for _, r := range sofar[*trace.Relocate](s) {
		if r.StaticTLS && d.path(r.Object) != d.path(except) && !d.fromStart(r.Object) && paths.Add(d.path(r.Object)) {
			o, _ := s.Object(r.Object)
			takers = append(takers, o)
		}
	}
	slices.SortStableFunc(takers, func(a, b trace.Object) int { return cmp.Compare(b.TLSSize, a.TLSSize) })
	return takers
}
