package explain

import (
	"slices"

	"ldtui/trace"
	"ldtui/trace/override"
	"ldtui/trace/words"
)

// collision is the symbols that one object took from another.
type collision struct {
	winner, loser trace.ObjectID
	losses        []loss

	// What the losses say of the two objects as a whole.
	sharesCode   bool // they have a function in common, so one source went into both
	otherOptions bool // they were compiled differently, so equal sources give unequal code
	inline       int  // the inline functions that they share, apart from the standard library's
}

// loss is a binding that passed over a definition.
type loss struct {
	*trace.Bind
	event     trace.Event
	won, lost trace.Definition
}

// differs reports whether the two definitions are known to be different.
func (l loss) differs() bool {
	digested := l.won.Digest != 0 && l.lost.Digest != 0
	return l.won.Data != l.lost.Data || l.won.Size != l.lost.Size || digested && l.won.Digest != l.lost.Digest
}

func collisions(d *doctor) {
	copied := map[objectSymbol]bool{} // the variables that a program defines only to hold a library's
	for _, b := range all[*trace.Bind](d.t) {
		if b.Type == copyRelocation {
			copied[objectSymbol{b.From, b.Symbol}] = true
		}
	}
	var pairs groups[[2]trace.ObjectID, loss]
	consider := func(e trace.Event, b *trace.Bind) {
		if b.To == 0 || b.To == b.From || b.Type == copyRelocation || !d.defs.contested(b.Symbol) || copied[objectSymbol{b.To, b.Symbol}] {
			return
		}
		won, defined := d.defs.find(b.To, b.Symbol, b.Version)
		if !defined {
			return
		}
		for _, loser := range passedOver(d, e, b) {
			lost, _ := d.defs.find(loser, b.Symbol, b.Version)
			pairs.add([2]trace.ObjectID{b.To, loser}, loss{b, e, won, lost})
		}
	}
	for e, b := range all[*trace.Bind](d.t) {
		consider(e, b)
	}
	for e, call := range all[*trace.Dlsym](d.t) {
		if call.Pseudo == "RTLD_DEFAULT" && d.defs.contested(call.Symbol) {
			consider(e, &trace.Bind{From: call.Caller.Object, To: call.Provider, Symbol: call.Symbol, Version: call.Version})
		}
	}
	for _, pair := range slices.Backward(pairs.keys) {
		c := &collision{winner: pair[0], loser: pair[1], losses: pairs.of[pair]}
		if standsIn(d, c.winner, c.loser) {
			continue
		}
		worst, r := rankCollision(d, c)
		if r == behindDeath || r > trivial && d.isNew(worst.event, "collision of "+d.path(c.winner)+" with "+d.path(c.loser)) {
			reportCollision(d, c, worst, r)
		}
	}
}

type objectSymbol struct {
	object trace.ObjectID
	symbol string
}

// passedOver gives the definitions that a binding may have been meant for: the
// object's own, or else those that it was linked against, or else any.
func passedOver(d *doctor, e trace.Event, b *trace.Bind) []trace.ObjectID {
	if own := d.defs.Shadowed(b, []trace.ObjectID{b.From}); own != nil {
		return own
	}
	if d.deepBound(b.From) {
		return d.defs.Shadowed(b, d.scope(e.Seq, b.From))
	}
	linked := d.defs.Shadowed(b, d.needs[b.From])
	if linked != nil || slices.Contains(d.needs[b.From], b.To) && b.Type != "" || !d.isOwn(b.From) {
		return listed(linked)
	}
	return listed(d.defs.Shadowed(b, d.scope(e.Seq, b.From)))
}

func reportCollision(d *doctor, c *collision, l loss, r rank) {
	f := d.report(SymbolCollision, l.event, r)
	winner, loser := d.distinctNames(c.winner, c.loser)
	var symbols words.Set
	symbols.Add(l.Symbol)
	for _, other := range c.losses {
		symbols.Add(other.Symbol)
	}
	what := andOthers(l.Symbol, len(symbols.Names)-1)
	if c.loser == l.From {
		f.summary("%s defines %s, but gets the definition in %s instead of its own.", loser, what, winner)
	} else {
		f.summary("%s gets %s from %s, which hides the definition in %s.", d.name(l.From), what, winner, loser)
	}
	f.cite(l.event.Seq, "%s was bound to %s in %s, the first definition in its look-up order.",
		d.name(l.From), words.Exact(l.Symbol), d.path(c.winner))
	f.add(d.origin(c.winner), d.origin(c.loser))
	citeDifference(f, l)
	if l.won.Data && l.lost.Data && !l.lost.Constant && c.loser == l.From {
		f.cite(l.event.Seq, "It is a variable, so both use one copy, and each may construct and destroy it.")
	}
	if len(symbols.Names) > 1 {
		f.cite(l.event.Seq, "Both define %s.", words.Symbols(2*words.MaxListed, symbols.Names))
	}
	if r == behindDeath {
		d.tie(f, d.death(l.event))
	}
	if r >= suspect {
		f.because("interposed by", d.path(c.winner), l.Symbol)
		f.becauseOfBoth(d.path(c.winner), d.path(c.loser))
	}
	fixCollision(d, f, c, l)
}

func citeDifference(f *draft, l loss) {
	switch {
	case l.won.Data != l.lost.Data:
		f.cite(l.event.Seq, "The two differ: one is a variable, and the other a function.")
	case l.won.Size != l.lost.Size:
		f.cite(l.event.Seq, "The two differ: the winner is %d bytes long, and the loser %d.", l.won.Size, l.lost.Size)
	case l.differs():
		f.cite(l.event.Seq, "The two differ in their contents.")
	case l.won.Digest != 0 && l.lost.Digest != 0:
		f.cite(l.event.Seq, "The two have the same contents.")
	}
}

func fixCollision(d *doctor, f *draft, c *collision, l loss) {
	winner, loser := d.distinctNames(c.winner, c.loser)
	switch {
	case d.deepBound(l.From):
		f.Summary += " It was opened with RTLD_DEEPBIND, so it bypasses the one that the rest of the process uses."
		f.fix("Open %s without RTLD_DEEPBIND.", d.name(d.opener(l.From).Object))
		f.tryOpening(d.name(d.opener(l.From).Object), 0, trace.OpenDeepBind)
		return
	case mergedAcrossPlugins(d, l.Bind) && !d.twoMajors(c.winner, c.loser):
		f.Summary += " It is GNU_UNIQUE, so the process has one copy even with RTLD_LOCAL."
		f.fix("Compile %s with -fno-gnu-unique, or hide the symbol.", loser)
		tryRebinding(d, f, c)
		return
	case d.isPreloaded(c.winner):
		f.fix("Unless that is its purpose, take %s out of %s.", winner, d.load(c.winner).Reason)
	case d.twoMajors(c.winner, c.loser):
		f.Summary += " They are two major versions of one library."
		users := words.List(slices.Compact([]string{d.name(d.load(c.winner).By), d.name(d.load(c.loser).By)}))
		f.fix("Rebuild %s against one version.", users)
		f.fix("Or link each version with -Wl,--default-symver, and then relink %s, so that each reference names its version.", users)
	case d.soname(c.winner) == d.soname(c.loser):
		f.Summary += " They are two copies of one library."
		f.fix("Load only one of the copies.")
	case (c.sharesCode || l.lost.Data && len(c.losses) > 1) &&
		d.load(c.winner).Role == trace.RoleProgram && d.load(c.loser).Soname != "" && d.fromStart(c.loser):
		f.Summary += " That library seems to be linked in statically too."
		f.fix("Link %s against the shared %s alone, and not against its static archive.", winner, loser)
	case d.isLibc(c.winner) && c.loser != l.From:
		f.fix("Rename it in %s, or give that library symbol versions (-Wl,--default-symver) and relink %s.", loser, d.name(l.From))
	case d.isLibc(c.loser):
		f.fix("Rename it in %s, or make it static or hidden there: the C library has that name.", winner)
	case d.load(c.winner).Role == trace.RoleProgram:
		f.fix("Rename it in %s, or make it static or hidden there (-fvisibility=hidden).", winner)
		if !d.fromStart(c.loser) { // a linker exports what the libraries on its line define
			f.fix("Or replace -rdynamic with a -Wl,--dynamic-list of what plugins need.")
		}
	case c.loser == l.From:
		f.fix("Rename it, or make it static or hidden (-fvisibility=hidden), or link %s with -Wl,-Bsymbolic.", loser)
		if c.sharesCode {
			f.fix("If both contain one static library, make that a shared one.")
		}
	case slices.Contains(d.needs[l.From], c.winner) && d.load(l.From).Role == trace.RoleProgram:
		f.fix("Rename it, or make it static or hidden in %s, or put %s first on the link line of %s.", winner, loser, d.name(l.From))
	default:
		f.fix("Rename it, or make it static or hidden in %s.", winner)
	}
	if d.load(c.winner).Reason == trace.ReasonDlopen && d.opener(l.From).Object != c.winner {
		f.fix("Opening %s with RTLD_LOCAL instead of RTLD_GLOBAL also keeps them apart.", winner)
	}
	tryRebinding(d, f, c)
}

// tryRebinding gives each user of a collision the definitions that lost.
func tryRebinding(d *doctor, f *draft, c *collision) {
	const maxNamed = 4
	var symbols groups[trace.ObjectID, string]
	for _, l := range c.losses {
		if l.Type != "" { // dlsym fills no slot
			symbols.add(l.From, l.Symbol)
		}
	}
	for _, user := range listed(symbols.keys) {
		names := words.Distinct(symbols.of[user])
		rebind := override.Override{
			Kind: override.Rebind, User: overrideGlob(d, user, c.winner), Symbol: "*", Library: overrideGlob(d, c.loser, c.winner),
		}
		if len(names) > maxNamed {
			f.try(rebind)
			continue
		}
		for _, symbol := range names {
			rebind.Symbol = override.Literal(symbol)
			f.try(rebind)
		}
	}
}

// overrideGlob names an object in an override, so that it does not match another.
func overrideGlob(d *doctor, id, other trace.ObjectID) override.Glob {
	if d.name(id) == d.name(other) || d.soname(id) == d.soname(other) {
		return override.Literal(d.path(id))
	}
	return override.Literal(d.name(id))
}
