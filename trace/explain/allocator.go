package explain

import (
	"maps"
	"slices"
	"strings"

	"ldtui/trace"
	"ldtui/trace/override"
	"ldtui/trace/words"
)

// The functions that hand out blocks and take them back: the C library's, and the allocators' own.
var (
	allocating = []string{"malloc", "calloc", "memalign", "aligned_alloc", "posix_memalign", "valloc", "pvalloc", "mallocx"}
	releasing  = []string{
		"free", "cfree", "free_sized", "realloc", "reallocarray", "malloc_usable_size", "malloc_size", "dallocx", "sdallocx", "rallocx",
	}
)

const preloadAllocator = "An allocator can replace the C library's only from the start: run with LD_PRELOAD=%s."

func withoutAllocatorPrefix(symbol string) string {
	for _, prefix := range []string{"__libc_", "je_", "tc_", "mi_"} {
		symbol = strings.TrimPrefix(symbol, prefix)
	}
	return symbol
}

// isAllocation reports whether a symbol is part of an allocator, which programs are meant to replace.
func isAllocation(symbol string) bool {
	name := withoutAllocatorPrefix(symbol)
	// These are operator new and operator delete.
	return slices.Contains(allocating, name) || slices.Contains(releasing, name) || hasAnyPrefix(symbol, "_Znw", "_Zna", "_Zdl", "_Zda")
}

func diedInAllocator(d death) bool {
	return d.passes(func(at trace.Frame) bool { return isAllocation(at.Function) })
}

// hasTwoAllocators reports whether any process has a malloc beside the C library's.
func hasTwoAllocators(d *doctor) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(d.defs.shared["malloc"])), func(id trace.ObjectID) bool { return !d.isLibc(id) })
}

// splitAllocator reports the objects that take blocks from one allocator, and can give them only to another.
func splitAllocator(d *doctor, s trace.State) {
	if !hasTwoAllocators(d) {
		return
	}
	var takes, gives []seen[*trace.Bind]
	forwards := map[trace.ObjectID]bool{} // a wrapper can reach the C library's allocator by its other names, without dlsym
	for _, b := range trace.Each[*trace.Bind](s.Bindings()) {
		if b.From != b.To && strings.HasPrefix(b.Symbol, "__libc_") && isAllocation(b.Symbol) && d.isLibc(b.To) {
			forwards[b.From] = true
		}
	}
	for e, b := range trace.Each[*trace.Bind](s.Bindings()) {
		isAllocator := d.defs.shared["malloc"][b.To] != nil && !d.isInterposer(b.To) && len(d.wrapped[b.To]) == 0 && !forwards[b.To]
		switch name := withoutAllocatorPrefix(b.Symbol); {
		case !isAllocator || d.deepBound(b.From) || d.load(b.From).Role == trace.RoleLoader:
		case slices.Contains(allocating, name):
			takes = append(takes, seen[*trace.Bind]{e, b})
		case slices.Contains(releasing, name):
			gives = append(gives, seen[*trace.Bind]{e, b})
		}
	}
	// unmatched gives the first of an object's bindings among some, unless one of those has the same provider.
	unmatched := func(one *trace.Bind, among []seen[*trace.Bind]) (other seen[*trace.Bind]) {
		for _, b := range slices.Backward(among) {
			if b.data.From == one.From && b.data.To == one.To {
				return unseen[*trace.Bind]()
			} else if b.data.From == one.From {
				other = b
			}
		}
		return other
	}
	for _, give := range gives {
		if take := unmatched(give.data, takes); take.data != nil {
			reportAllocators(d, s, take, give)
		}
	}
	for _, take := range takes {
		if give := unmatched(take.data, gives); give.data != nil {
			reportAllocators(d, s, take, give)
		}
	}
}

func reportAllocators(d *doctor, s trace.State, take, give seen[*trace.Bind]) {
	user, source, sink := take.data.From, take.data.To, give.data.To
	allocator, lacking := sink, take.data
	if d.isLibc(allocator) {
		allocator, lacking = source, give.data
	}
	r, death := routine, d.death(s.Event())
	if diedInAllocator(death) || death.crash != nil && d.blamed(death).Object == allocator {
		r = behindDeath
	} else if d.isOwn(user) || d.isOwn(allocator) {
		r = suspect
	}
	f := d.report(SymbolCollision, take.Event, r)
	f.because("allocator", d.path(allocator))
	f.summary("%s gets %s from %s, but %s from %s, so a block of one allocator is handed to another.",
		d.name(user), take.data.Symbol, d.name(source), give.data.Symbol, d.name(sink))
	f.cite(take.Seq, "%s was bound to %s in %s.", d.name(user), take.data.Symbol, d.path(source))
	f.cite(give.Seq, "%s was bound to %s in %s.", d.name(user), give.data.Symbol, d.path(sink))
	f.add(d.origin(allocator))
	if r == behindDeath {
		d.tie(f, death)
	}
	if d.defs.shared[lacking.Symbol][allocator] == nil {
		f.fix("Define %s in %s too: an allocator must replace malloc, free, calloc, realloc and the aligned forms together.",
			lacking.Symbol, d.name(allocator))
		return
	}
	f.fix(preloadAllocator, words.Shell(d.path(allocator)))
	if user == allocator {
		f.fix("Or link %s with -Wl,-Bsymbolic, so that it keeps to its own, and frees no block from elsewhere.", d.name(user))
		name := override.Literal(d.name(user))
		f.try(override.Override{Kind: override.Rebind, User: name, Symbol: "*", Library: name})
	} else {
		f.tryPreloading(s, d.path(allocator))
	}
}

// lateAllocator reports a death in an allocator, in a program where one that came too late
// for malloc still serves other calls, such as operator new.
func lateAllocator(d *doctor, s trace.State) {
	death := d.death(s.Event())
	if death.crash == nil || !hasTwoAllocators(d) {
		return
	}
	var malloc seen[*trace.Bind]
	for e, b := range trace.Each[*trace.Bind](s.Bindings()) {
		if malloc.data == nil && (b.Symbol == "malloc" || b.Symbol == "free") {
			malloc = seen[*trace.Bind]{e, b}
		}
		late := malloc.data != nil && b.To != malloc.data.To && b.To != b.From && d.defs.shared["malloc"][b.To] != nil
		if !late || !isAllocation(b.Symbol) || d.isLibc(b.To) || d.isInterposer(b.To) || d.fromStart(b.To) ||
			!diedInAllocator(death) && d.blamed(death).Object != b.To {
			continue
		}
		f := d.report(SymbolCollision, e, behindDeath)
		f.summary("The allocator %s came in through dlopen, too late to replace malloc and free, but %s gets %s from it.",
			d.name(b.To), d.name(b.From), words.Brief(b.Symbol))
		f.cite(malloc.Seq, "%s was already bound to %s, so blocks pass between two allocators.", malloc.data.Symbol, d.path(malloc.data.To))
		f.add(d.origin(b.To))
		d.tie(f, death)
		f.fix(preloadAllocator, words.Shell(d.path(b.To)))
		f.fix("Or link %s without it.", d.name(d.load(b.To).By))
		f.tryPreloading(s, d.path(b.To))
		return
	}
}
