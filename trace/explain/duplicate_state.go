package explain

import (
	"slices"
	"strings"

	"ldtui/trace"
	"ldtui/trace/words"
)

// duplicateState reports what a program should have once, and has twice.
func (d *doctor) duplicateState() {
	for e, twins := range all[*trace.Twins](d.t) {
		d.twinVariables(e, twins)
	}
	for e, b := range all[*trace.Bind](d.t) {
		if b.Type == copyRelocation && slices.Contains(d.load(b.To).Flags, "SYMBOLIC") {
			d.ignoredCopy(e, b)
		}
	}
	for _, s := range d.programs() {
		d.twinLibraries(s)
		d.embeddedCopy(s)
	}
}

// twinVariables reports the variables of which two objects each use their own copy.
func (d *doctor) twinVariables(e trace.Event, twins *trace.Twins) {
	a, b, end := twins.Other, twins.Object, d.end(e)
	if d.path(a) == d.path(b) || d.isInstance(a, b) || d.load(a).Soname != "" && d.load(a).Soname == d.load(b).Soname ||
		!d.first(e, "twins in "+d.path(a)+" and "+d.path(b)) {
		return
	}
	shared, used, meet := map[string]bool{}, map[copyKey]bool{}, d.lookedUp(end, a, b)
	for _, bound := range trace.Each[*trace.Bind](end.Bindings()) {
		switch {
		case bound.From != a && bound.From != b || bound.To == 0:
		case bound.To == bound.From:
			used[copyKey{bound.From, bound.Symbol}] = true
		default:
			shared[bound.Symbol], meet = true, meet || bound.To == a || bound.To == b
		}
	}
	// A library reaches what it exports through a binding, so without one it does not use it.
	idle := func(id trace.ObjectID, symbol string) bool {
		return d.defs.shared[symbol][id] != nil && !used[copyKey{id, symbol}] && d.load(id).Role == trace.RoleLibrary &&
			!slices.Contains(d.load(id).Flags, "SYMBOLIC")
	}
	symbols := slices.DeleteFunc(slices.Clone(twins.Symbols), func(symbol string) bool {
		return shared[symbol] || idle(a, symbol) || idle(b, symbol)
	})
	if len(symbols) == 0 {
		return
	}
	// C++ promises one of each in a program. Plugins from one C source are meant to have their own.
	r, death := suspect, d.death(e)
	fromOneSource := d.openedAlike(a, b) && d.load(a).FileSize == d.load(b).FileSize
	if !meet && fromOneSource && !slices.ContainsFunc(symbols,
		func(symbol string) bool { return hasAnyPrefix(symbol, "_ZZ", "_ZN", "_ZTI") }) {
		r = routine
	}
	f := d.report(DuplicateState, e, r)
	f.because("two of", min(d.path(a), d.path(b)), max(d.path(a), d.path(b)))
	first, second := d.distinctNames(a, b)
	f.because("twins", symbols[0])
	if strings.HasPrefix(symbols[0], "_ZTI") {
		f.summary("%s and %s each have their own %s. libc++ compares types by that address, so dynamic_cast and catch fail between them.",
			first, second, words.Brief(symbols[0]))
	} else {
		f.summary("%s and %s each have their own copy of %s, so what one stores there the other never sees.",
			first, second, words.Symbols(3, symbols))
	}
	f.cite(e.Seq, "Both define %s, and neither was bound to the other's.",
		words.ListOf(2*words.MaxListed, len(symbols), func(i int) string { return words.Concise(symbols[i]) }))
	f.add(d.origin(a), d.origin(b))
	if r == suspect && (death.inside(a) || death.inside(b)) {
		f.rank = accident
	}
	f.fix("Define it in one shared library, export it from there, and link %s and %s against that.", first, second)
	switch exported := d.defs.shared[symbols[0]]; {
	case exported[a] != nil && exported[b] != nil && !d.fromStart(a) && d.opener(a).Object != d.opener(b).Object:
		f.fix("Or open %s with RTLD_GLOBAL.", d.name(d.opener(a).Object))
		f.tryOpening(d.name(d.opener(a).Object), trace.OpenGlobal, 0)
	case strings.HasPrefix(symbols[0], "_Z"):
		f.fix(`Or give its class __attribute__((visibility("default"))) in both, without -Bsymbolic, and link a program with -rdynamic.`)
	}
}

// lookedUp reports whether one of two objects got a symbol from the other with dlsym.
func (x *index) lookedUp(s trace.State, a, b trace.ObjectID) bool {
	for _, call := range sofar[*trace.Dlsym](s) {
		if call.Caller.Object == a && call.Provider == b || call.Caller.Object == b && call.Provider == a {
			return true
		}
	}
	return false
}

// ignoredCopy reports a variable that the program copied from a library which goes on using its own.
func (d *doctor) ignoredCopy(e trace.Event, b *trace.Bind) {
	library := d.load(b.To)
	writable := slices.ContainsFunc(library.Segments, func(s trace.Segment) bool {
		return s.Prot&trace.ProtWrite != 0 && b.Value-s.Addr < s.Size && (b.Value < library.RelroStart || b.Value >= library.RelroEnd)
	})
	if !writable || !d.isOwn(b.To) || !d.first(e, "ignored copy of "+b.Symbol) {
		return
	}
	f := d.report(DuplicateState, e, accident)
	f.because("symbolic", library.Path)
	f.summary("%s has its own copy of %s, and %s goes on using the original, since it was linked with -Bsymbolic.",
		d.name(b.From), words.Brief(b.Symbol), d.name(b.To))
	f.cite(e.Seq, "%s has a copy relocation for %s.", d.path(b.From), words.Exact(b.Symbol))
	f.cite(d.t.LoadSeq(b.To), "%s has the SYMBOLIC flag, so it prefers its own definitions.", d.path(b.To))
	f.fix("Link %s with -Wl,-Bsymbolic-functions instead, or compile %s with -fPIC.", d.name(b.To), d.name(b.From))
}

// openedAlike reports whether one host opened both objects.
func (x *index) openedAlike(a, b trace.ObjectID) bool {
	one, other := x.load(a), x.load(b)
	return one.Reason == trace.ReasonDlopen && other.Reason == trace.ReasonDlopen && one.By == other.By
}

// isInstance reports whether a host opened a copy of a plugin's file, as is done to get a second instance.
func (x *index) isInstance(a, b trace.ObjectID) bool {
	return x.openedAlike(a, b) && x.load(a).BuildID != "" && x.load(a).BuildID == x.load(b).BuildID
}

// twinLibraries reports the libraries that a program has loaded from two files.
func (d *doctor) twinLibraries(s trace.State) {
	earlier := map[string]*trace.Load{}
	for e, load := range sofar[*trace.Load](s) {
		var twin *trace.Load
		for _, key := range []string{load.Soname, load.BuildID} {
			other := earlier[key]
			if key != "" && other != nil && (other.Namespace == load.Namespace || d.isolatedByAccident(other, load)) &&
				isLoaded(d.t.At(e.Seq), other.Object) {
				twin = other
			} else {
				earlier[key] = load
			}
		}
		switch {
		case twin == nil || load.Role != trace.RoleLibrary || !d.first(e, "two of "+twin.Path+" "+load.Path):
		case twin.Namespace != load.Namespace:
			f := d.report(DuplicateState, e, suspect)
			f.summary("%s is loaded again in a dlmopen namespace, so the program and %s each have their own copy of its variables.",
				d.name(load.Object), d.name(load.By))
			f.add(d.origin(twin.Object), d.origin(load.Object))
			f.fix("Open %s with dlopen, or pass it what it needs from the program's copy.", d.name(d.opener(load.Object).Object))
		case twin.Path != load.Path:
			d.reportTwinLibrary(e, twin, load)
		}
	}
}

// isolatedByAccident reports whether a library of the program's own came again, unasked, with a plugin in another namespace.
func (x *index) isolatedByAccident(first, second *trace.Load) bool {
	return x.fromStart(first.Object) && x.isOwn(first.Object) && second.Reason == trace.ReasonNeeded
}

func (d *doctor) reportTwinLibrary(e trace.Event, first, second *trace.Load) {
	a, b, death := first.Object, second.Object, d.death(e)
	// A host copies a plugin under a new name to get a second instance, and a repaired package renames the copy that it carries.
	instance := d.openedAlike(a, b) && !sameStem(first.Path, second.Path)
	renamed := first.Soname != second.Soname && first.Soname != "" && second.Soname != ""
	blamed := d.blamed(death).Object
	r := routine
	switch {
	case (instance || renamed && !d.isOwn(b)) && !death.inRoutineOf(b):
		r = handled
	case (sameStem(first.Path, second.Path) || first.Soname != "") &&
		(blamed == a || blamed == b || death.inRoutineOf(a) || death.inRoutineOf(b)):
		r = behindDeath
	case d.isOwn(a) || d.isOwn(b):
		r = suspect
	}
	f := d.report(DuplicateState, e, r)
	f.because("two of", min(d.path(a), d.path(b)), max(d.path(a), d.path(b)))
	f.summary("One library is loaded twice, as %s and as %s, and each copy has its own variables.", d.path(a), d.path(b))
	f.add(d.origin(a), d.origin(b))
	if first.BuildID != "" && first.BuildID == second.BuildID {
		f.cite(e.Seq, "They are two files with one build ID, %.12s. The loader knows a loaded library only by its names and its inode.",
			first.BuildID)
	} else {
		f.cite(e.Seq, "Both have the soname %s, but the second was asked for as %s.", first.Soname, words.Spelled(second.Name))
	}
	if r == behindDeath {
		f.rank = fatal // ahead of the collisions between the two, which it explains
		d.tie(f, death)
	}
	f.fix("Make %s a symbolic link to %s, or have both users ask for one name.", words.Spelled(d.path(b)), words.Spelled(d.path(a)))
	f.tryUsing(second.Name, d.path(a))
}

// embeddedCopy reports a crash in one of two objects that both hold one whole library, as
// when a program that has an interpreter linked in opens the shared one.
func (d *doctor) embeddedCopy(s trace.State) {
	const innermost = 8
	death := d.death(s.Event())
	var tried []trace.ObjectID
	for _, at := range death.frames[:min(len(death.frames), innermost)] {
		if at.Object == 0 || isRuntime(d.path(at.Object)) || slices.Contains(tried, at.Object) || death.routine != nil {
			continue
		}
		// A library that sees its twin stops the process on purpose, often through a helper of its own.
		if len(tried) == 0 || death.deliberate() {
			d.embeddedCopyOf(s, death, at.Object)
		}
		tried = append(tried, at.Object)
	}
}

func (d *doctor) embeddedCopyOf(s trace.State, death death, blamed trace.ObjectID) {
	const minFunctions, minVariables, manyFunctions = 16, 4, 500
	functions, variables := map[trace.ObjectID]int{}, map[trace.ObjectID]int{}
	for symbol, owners := range d.defs.shared {
		if len(owners[blamed]) == 0 || owners[blamed][0].Weak || trace.IsStandardCXX(symbol) {
			continue
		}
		for id, definitions := range owners {
			if definitions[0].Data {
				variables[id]++
			} else {
				functions[id]++
			}
		}
	}
	for _, load := range sofar[*trace.Load](s) {
		other := load.Object
		namesake := family(load.Path) == family(d.path(blamed)) && death.deliberate() &&
			(!d.isSystem(other) || functions[other] >= manyFunctions)
		whole := functions[other] >= minFunctions && variables[other] >= minVariables || namesake && functions[other] >= manyFunctions
		if other == blamed || !whole || !namesake && !death.inside(other) || slices.Contains(d.needs[other], blamed) ||
			slices.Contains(d.needs[blamed], other) || d.twoMajors(blamed, other) {
			continue
		}
		first, second := min(blamed, other), max(blamed, other)
		a, b := d.distinctNames(first, second)
		f := d.report(DuplicateState, death.event, fatal)
		f.summary("%s and %s each hold a copy of one library, with its own state, and the process died in %s.", a, b, d.name(blamed))
		f.cite(d.t.LoadSeq(second), "Both export the same %s and %s.",
			words.Count(functions[other], "function"), words.Count(variables[other], "variable"))
		f.add(d.origin(first), d.origin(second))
		d.tie(f, death)
		f.fix("Keep to one copy: have what uses %s use the one in %s.", b, a)
		if d.load(first).Role == trace.RoleLibrary {
			f.tryUsing(d.load(second).Name, d.path(first))
		}
		return
	}
}
