package explain

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"ldtui/trace"
	"ldtui/trace/words"
)

// runtime is a part of the toolchain that keeps state for the whole process.
type runtime struct {
	name     string
	prefixes []string // of its functions
	// rank judges a process whose calls go to more than one.
	rank func(*doctor, *split, death) rank
	fix  func(*doctor, *draft, *split)
}

var runtimes = []*runtime{
	{"OpenMP runtime", []string{"omp_", "GOMP_", "__kmpc_", "kmp_"}, rankOpenMP, fixOpenMP},
	{"unwinder", []string{"_Unwind_"}, rankUnwinders, fixUnwinders},
	{
		"C++ runtime",
		[]string{"__cxa_throw", "__cxa_begin_catch", "__cxa_get_globals", "__gxx_personality", "_ZNSt6locale", "_ZNSt8ios_base", facetID},
		rankCXX, fixCXX,
	},
}

// facetID starts the names of the numbers by which a locale finds its ways to print.
const facetID = "_ZNSt7num_put"

func runtimeOf(symbol string) *runtime {
	for _, r := range runtimes {
		if hasAnyPrefix(symbol, r.prefixes...) {
			return r
		}
	}
	return nil
}

// split is the use that one program makes of the runtimes of a kind.
type split struct {
	members         []trace.ObjectID                     // that define its functions
	uses            map[trace.ObjectID]seen[*trace.Bind] // a binding to each from outside them
	crossed         seen[*trace.Bind]                    // one that passed over the runtime that its object was built for
	meant           trace.ObjectID                       // that runtime
	facets, locales []trace.ObjectID                     // the C++ runtimes that take another's facet numbers, and its locale code
	own             bool                                 // one of the users is the user's own
}

// twoRuntimes reports the programs whose calls go to two runtimes of one kind.
func twoRuntimes(d *doctor) {
	if !slices.ContainsFunc(slices.Collect(maps.Keys(d.defs.shared)), func(symbol string) bool { return runtimeOf(symbol) != nil }) {
		return
	}
	for _, s := range d.programs() {
		splits := runtimeSplits(d, s)
		for _, kind := range runtimes {
			if use := splits[kind]; use != nil && len(use.members) > 1 {
				reportSplit(d, s, kind, use)
			}
		}
	}
}

func runtimeSplits(d *doctor, s trace.State) map[*runtime]*split {
	splits := map[*runtime]*split{}
	for e, b := range trace.Each[*trace.Bind](s.Bindings()) {
		kind := runtimeOf(b.Symbol)
		if kind == nil || b.To == 0 || b.Type == copyRelocation || d.isInterposer(b.To) || d.isInterposer(b.From) {
			continue
		}
		if splits[kind] == nil {
			splits[kind] = &split{uses: map[trace.ObjectID]seen[*trace.Bind]{}}
		}
		use, bound := splits[kind], seen[*trace.Bind]{e, b}
		use.include(b.To)
		if b.From != b.To {
			use.uses[b.To], use.own = bound, use.own || d.isOwn(b.From)
		}
		if b.From == b.To || !d.defs.contested(b.Symbol) || d.wraps(b.To, b.Symbol) {
			continue
		}
		// Versions aside: a runtime that stands in for another takes its calls under any.
		for _, other := range append([]trace.ObjectID{b.From}, d.scope(e.Seq, b.From)...) {
			if other != b.To && d.defs.shared[b.Symbol][other] != nil && !d.isInterposer(other) {
				use.include(other)
				if other == b.From && strings.HasPrefix(b.Symbol, facetID) && strings.HasSuffix(b.Symbol, "2idE") {
					use.facets = append(use.facets, other)
				} else if other == b.From && strings.HasPrefix(b.Symbol, "_ZNSt6locale") && !d.defs.shared[b.Symbol][other][0].Data {
					use.locales = append(use.locales, other)
				}
				if use.crossed.data == nil || d.isOwn(b.From) {
					use.crossed, use.meant = bound, other
				}
			}
		}
	}
	return splits
}

func (use *split) include(id trace.ObjectID) {
	if !slices.Contains(use.members, id) {
		use.members = append(use.members, id)
	}
}

func reportSplit(d *doctor, s trace.State, kind *runtime, use *split) {
	death := d.death(s.Event())
	r := kind.rank(d, use, death)
	if r == trivial || r < behindDeath && !d.isNew(s.Event(), kind.name+words.ListFunc(len(use.members), use.members, d.path)) {
		return
	}
	f := d.report(DuplicateState, s.Event(), r)
	f.summary("The process has %s, each with its own state: %s.", words.Count(len(use.members), kind.name), d.names(use.members))
	if b := use.crossed.data; b != nil {
		f.Kind, f.Seq = SymbolCollision, use.crossed.Seq
		f.Summary += " " + d.name(b.From) + " gets " + words.Brief(b.Symbol) + " from " + d.name(b.To) + ", which hides the one in " +
			d.name(use.meant) + "."
	}
	for _, id := range listed(use.members) {
		f.add(d.origin(id))
		if bound, used := use.uses[id]; used {
			f.cite(bound.Seq, "%s gets %s from %s.", d.name(bound.data.From), words.Brief(bound.data.Symbol), d.name(id))
		}
	}
	if r == behindDeath {
		d.tie(f, death)
	}
	kind.fix(d, f, use)
}

func rankOpenMP(d *doctor, use *split, death death) rank {
	inRuntime := death.crash != nil && slices.Contains(use.members, d.blamed(death).Object)
	switch {
	case len(use.uses) < 2 && (!inRuntime || death.crash.Signal != "SIGABRT"):
		return trivial // one of them serves every call
	case inRuntime:
		return behindDeath
	case use.own:
		return accident
	}
	return unusual
}

func fixOpenMP(d *doctor, f *draft, use *split) {
	// LLVM's and Intel's serve GCC's calls too, but not the other way round.
	best := use.members[0]
	for _, id := range use.members {
		bound, used := use.uses[id]
		if used && strings.HasPrefix(bound.data.Symbol, "__kmpc_") || hasAnyPrefix(d.name(id), "libomp", "libiomp") {
			best = id
		}
	}
	f.fix("Build every part with one compiler's OpenMP. Or have %s serve them all, with LD_PRELOAD=%s.",
		d.name(best), words.Shell(d.path(best)))
	f.tryPreloading(d.t.At(f.Seq), d.path(best))
}

func rankUnwinders(d *doctor, use *split, death death) rank {
	unwinding := death.passes(func(at trace.Frame) bool {
		inUnwinder := slices.Contains(use.members, at.Object) && hasAnyPrefix(d.name(at.Object), "libunwind", "libgcc_s")
		return inUnwinder || hasAnyPrefix(at.Function, "_Unwind_", "uw_", "__gxx_personality", "__gcc_personality", "pthread_exit")
	})
	switch {
	case use.crossed.data == nil || stem(d.path(use.crossed.data.To)) == "libgcc_s" && len(use.uses) < 2:
		return trivial
	case unwinding:
		return behindDeath
	case use.own && death.passes(func(at trace.Frame) bool { return at.Function == "__cxa_throw" }):
		return suspect // or else the exception had no handler
	}
	return routine
}

func fixUnwinders(d *doctor, f *draft, use *split) {
	for _, id := range use.members {
		if stem(d.path(id)) == "libgcc_s" {
			f.fix("Let GCC's unwinder come first: put -Wl,--no-as-needed -lgcc_s before the other libraries on the program's link line.")
			f.fix("To check, run with LD_PRELOAD=%s.", words.Shell(d.path(id)))
			f.tryPreloading(d.t.At(f.Seq), d.path(id))
			return
		}
	}
	f.fix("Link every part against one shared unwinder, without -static-libgcc.")
}

func rankCXX(d *doctor, use *split, death death) rank {
	// An uncaught exception and a failed assertion end in the runtime by design.
	inRuntime := death.crash != nil && !death.passes(func(at trace.Frame) bool { return strings.HasPrefix(at.Function, "_ZSt") }) &&
		slices.ContainsFunc(death.frames[:min(len(death.frames), 8)], func(at trace.Frame) bool {
			return slices.Contains(use.members, at.Object) && isCXXRuntimeState(at.Function)
		})
	badCast := death.passes(func(at trace.Frame) bool { return at.Function == "_ZSt16__throw_bad_castv" })
	switch {
	case use.crossed.data == nil:
		return trivial
	case inRuntime || badCast:
		return behindDeath
	case slices.ContainsFunc(use.facets, func(id trace.ObjectID) bool {
		return d.isOwn(id) && !slices.Contains(use.locales, id) && (d.deepBound(id) || !bindsLazily(d, id))
	}):
		return accident // it numbers its facets as the other does, but keeps them in locales of its own
	case slices.ContainsFunc(use.members, func(id trace.ObjectID) bool { return d.isOwn(id) && death.inside(id) }):
		return suspect
	}
	return routine
}

// isCXXRuntimeState reports whether a function of the C++ library works on its locales, streams or exceptions.
func isCXXRuntimeState(function string) bool {
	name := words.Qualified(function)
	return hasAnyPrefix(name, "std::locale", "std::ios_base", "std::basic_ios", "std::ostream", "std::basic_ostream", "std::istream",
		"std::num_", "std::ctype", "std::codecvt", "std::use_facet", "__cxa_begin_catch", "__cxa_end_catch", "__gxx_personality")
}

func fixCXX(d *doctor, f *draft, use *split) {
	for _, id := range use.members {
		if !isRuntime(d.path(id)) {
			f.fix("Link %s against the shared C++ runtime, without -static-libstdc++.", d.name(id))
			f.fix("Or keep its copy to itself with -Wl,--exclude-libs,ALL.")
		} else if len(f.Experiment) == 0 && !d.fromStart(id) {
			f.tryPreloading(d.t.At(f.Seq), d.path(id))
		}
	}
	f.Fix = cmp.Or(f.Fix, "Build every part against one C++ library (-stdlib=).")
}

// bindsLazily reports whether an object has calls that the trace may not show.
func bindsLazily(d *doctor, id trace.ObjectID) bool {
	o, _ := d.end(d.t.Events()[max(0, d.t.LoadSeq(id))]).Object(id)
	return o.Relocation == nil || o.Relocation.Lazy
}
