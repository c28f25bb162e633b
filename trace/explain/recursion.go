package explain

import (
	"slices"

	"ldtui/trace"
	"ldtui/trace/override"
	"ldtui/trace/words"
)

// wrapperRecursion reports a stack overflow in a function that took another's name, and
// so gets the calls that it makes for the original.
func wrapperRecursion(d *doctor, e trace.Event, crash *trace.Crash) {
	if !crash.Overflow {
		return
	}
	var callers []trace.Location
	for _, at := range crash.Frames()[1:] {
		callers = append(callers, at.Location)
	}
	for i, wrapper := range callers {
		turn := callers[i+1:]
		again := slices.Index(turn, wrapper)
		// The program's own recursion can leave a wrapper's stale address in each frame.
		if again < 0 || isRuntime(d.path(wrapper.Object)) || slices.ContainsFunc(turn[:again], func(at trace.Location) bool {
			return at.Object != wrapper.Object && !isRuntime(d.path(at.Object))
		}) {
			continue
		}
		bound, b := wrapperBinding(d.t.At(e.Seq), wrapper, turn[:again+1])
		if b == nil {
			continue
		}
		if losers := d.defs.Shadowed(b, d.scope(bound, b.From)); losers != nil {
			reportRecursion(d, e, bound, b, losers[0])
			return
		}
	}
}

// wrapperBinding finds the binding that leads from a cycle of calls back to its wrapper.
// A wrapper that calls itself directly may have none, and then any binding to it serves.
func wrapperBinding(s trace.State, wrapper trace.Location, cycle []trace.Location) (seq int, found *trace.Bind) {
	for e, b := range newestFirst[*trace.Bind](s.Provided(wrapper.Object)) {
		if b.Symbol != wrapper.Function {
			continue
		}
		seq, found = e.Seq, b
		if slices.ContainsFunc(cycle, func(at trace.Location) bool { return at.Object == b.From }) {
			break
		}
	}
	return seq, found
}

func reportRecursion(d *doctor, e trace.Event, bound int, b *trace.Bind, loser trace.ObjectID) {
	symbol := words.Brief(b.Symbol)
	f := d.report(SymbolCollision, e, fatal)
	f.summary("%s in %s replaces the one in %s, and kept calling itself until the stack overflowed (inferred).",
		symbol, d.name(b.To), d.name(loser))
	f.cite(bound, "The calls that %s makes to %s go to %s.", d.name(b.From), words.Exact(b.Symbol), d.path(b.To))
	f.add(d.origin(b.To))
	d.tie(f, d.death(e))
	f.fix("Reach the original through dlsym(RTLD_NEXT, %q), and call nothing in the wrapper that itself uses %s.", b.Symbol, symbol)
	f.fix("Or guard it with a thread-local flag that passes inner calls straight on.")
	f.try(override.Override{Kind: override.Rebind, Symbol: override.Literal(b.Symbol), Library: overrideGlob(d, loser, b.To)})
}
