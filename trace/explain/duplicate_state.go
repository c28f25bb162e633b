package explain

import (
	"slices"
	"strings"

	"ldtui/trace"
	"ldtui/trace/words"
)

// twinVariables reports the variables of which two objects each use their own copy.
func twinVariables(d *doctor, e trace.Event, twins *trace.Twins) {
	a, b, end := twins.Other, twins.Object, d.end(e)
	if twins.Addresses || d.path(a) == d.path(b) || isInstance(d, a, b) || d.load(a).Soname != "" && d.load(a).Soname == d.load(b).Soname ||
		!d.isNew(e, "twins in "+d.path(a)+" and "+d.path(b)) {
		return
	}
	shared, used := map[string]bool{}, map[objectSymbol]bool{}
	meet := sofar[*trace.Dlsym](end).contains(func(call *trace.Dlsym) bool {
		return call.Caller.Object == a && call.Provider == b || call.Caller.Object == b && call.Provider == a
	})
	for _, bound := range trace.Each[*trace.Bind](end.Bindings()) {
		switch {
		case bound.From != a && bound.From != b || bound.To == 0:
		case bound.To == bound.From:
			used[objectSymbol{bound.From, bound.Symbol}] = true
		default:
			shared[bound.Symbol], meet = true, meet || bound.To == a || bound.To == b
		}
	}
	// A library reaches what it exports through a binding, so without one it does not use it.
	idle := func(id trace.ObjectID, symbol string) bool {
		return d.defs.shared[symbol][id] != nil && !used[objectSymbol{id, symbol}] && d.load(id).Role == trace.RoleLibrary &&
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
	fromOneSource := openedAlike(d, a, b) && d.load(a).FileSize == d.load(b).FileSize
	if !meet && fromOneSource && !slices.ContainsFunc(symbols,
		func(symbol string) bool { return hasAnyPrefix(symbol, "_ZZ", "_ZN", "_ZTI") }) {
		r = routine
	}
	f := d.report(DuplicateState, e, r)
	f.becauseOfBoth(d.path(a), d.path(b))
	first, second := d.distinctNames(a, b)
	f.because("twins", symbols[0])
	if strings.HasPrefix(symbols[0], "_ZTI") {
		f.summary("%s and %s each have their own %s. libc++ compares types by that address, so dynamic_cast and catch fail between them.",
			first, second, words.Brief(symbols[0]))
	} else {
		f.summary("%s and %s each have their own copy of %s, so what one stores there the other never sees.",
			first, second, words.Symbols(3, symbols))
	}
	f.cite(e.Seq, "Both define %s, and neither was bound to the other's.", words.ListFunc(2*words.MaxListed, symbols, words.Concise))
	f.add(d.origin(a), d.origin(b))
	if refusedRepeat(d, end, death, a, b) {
		f.rank = behindDeath
		f.cite(death.event.Seq, "Both have the constructor %s, which ended the process when it ran a second time.",
			words.Brief(death.routine.At.Function))
		d.tie(f, death)
	} else if r == suspect && (death.inside(a) || death.inside(b)) {
		f.rank = accident
	}
	f.fix("Define it in one shared library, export it from there, and link %s and %s against that.", first, second)
	switch exported := d.defs.shared[symbols[0]]; {
	case f.rank == behindDeath: // sharing the variables would still leave two constructors
	case exported[a] != nil && exported[b] != nil && !d.fromStart(a) && d.opener(a).Object != d.opener(b).Object:
		f.fix("Or open %s with RTLD_GLOBAL.", d.name(d.opener(a).Object))
		f.tryOpening(d.name(d.opener(a).Object), trace.OpenGlobal, 0)
	case strings.HasPrefix(symbols[0], "_Z"):
		f.fix(`Or give its class __attribute__((visibility("default"))) in both, without -Bsymbolic, and link a program with -rdynamic.`)
	}
}

// refusedRepeat reports whether a program was stopped on purpose, by a third object, under a
// constructor of the second that the first had run too. Registries do so with a name that comes twice.
func refusedRepeat(d *doctor, s trace.State, death death, first, second trace.ObjectID) bool {
	if !death.inRoutineOf(second) || death.routine.Fini || death.routine.At.Function == "" || death.crash != nil && !death.deliberate() {
		return false
	}
	repeated := sofar[*trace.Routine](s).contains(func(routine *trace.Routine) bool {
		return routine.Object == first && routine.At.Function == death.routine.At.Function
	})
	return repeated && oldestFirst[*trace.Bind](s.Bindings()).contains(func(b *trace.Bind) bool {
		return b.From == second && b.To != 0 && b.To != second && !isRuntime(d.path(b.To))
	})
}

// ignoredCopy reports a variable that the program copied from a library which goes on using its own.
func ignoredCopy(d *doctor, e trace.Event, b *trace.Bind) {
	if b.Type != copyRelocation || !slices.Contains(d.load(b.To).Flags, "SYMBOLIC") {
		return
	}
	library := d.load(b.To)
	writable := slices.ContainsFunc(library.Segments, func(s trace.Segment) bool {
		return s.Prot&trace.ProtWrite != 0 && b.Value-s.Addr < s.Size && (b.Value < library.RelroStart || b.Value >= library.RelroEnd)
	})
	if !writable || !d.isOwn(b.To) || !d.isNew(e, "ignored copy of "+b.Symbol) {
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

// splitAddress reports a function that has one address in its library, and another in the program.
func splitAddress(d *doctor, e trace.Event, twins *trace.Twins) {
	if !twins.Addresses {
		return
	}
	f, library, program := d.report(DuplicateState, e, suspect), d.name(twins.Object), d.name(twins.Other)
	f.because("symbolic", d.path(twins.Object))
	f.summary("%s has one address in %s and another in %s, so pointers to it compare unequal.",
		words.Symbols(words.MaxListed, twins.Symbols), library, program)
	f.cite(d.t.LoadSeq(twins.Other), "%s is not position-independent, so it takes its own PLT entry for that address.", d.path(twins.Other))
	f.cite(e.Seq, "%s takes the address without a look-up, as under -Bsymbolic-functions or protected visibility.", d.path(twins.Object))
	f.fix("Build %s with -fPIE -pie. Or link %s without -Bsymbolic-functions, and give the function default visibility.", program, library)
}

// openedAlike reports whether one host opened both objects.
func openedAlike(d *doctor, a, b trace.ObjectID) bool {
	one, other := d.load(a), d.load(b)
	return one.Reason == trace.ReasonDlopen && other.Reason == trace.ReasonDlopen && one.By == other.By
}

// isInstance reports whether a host opened a copy of a plugin's file, as is done to get a second instance.
func isInstance(d *doctor, a, b trace.ObjectID) bool {
	return openedAlike(d, a, b) && d.load(a).BuildID != "" && d.load(a).BuildID == d.load(b).BuildID
}
