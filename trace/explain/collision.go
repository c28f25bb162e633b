package explain

import (
	"slices"

	"ldtui/trace"
	"ldtui/trace/words"
)

// collision is the symbols that one object took from another.
type collision struct {
	winner, loser trace.ObjectID
	symbols       words.Set
	rank          rank
	event         trace.Event // the binding that is likeliest to have done harm
	bind          *trace.Bind
}

func (d *doctor) collisions() {
	copied := d.copiedSymbols()
	var order []*collision
	pairs := map[[2]string]*collision{}
	consider := func(e trace.Event, b *trace.Bind) {
		if b.To == 0 || b.To == b.From || b.Type == copyRelocation || !d.defs.contested(b.Symbol) || copied[copyKey{b.To, b.Symbol}] {
			return
		}
		for _, loser := range d.losers(e, b) {
			r := d.rankCollision(b, loser)
			if r == trivial || d.standsIn(b.To, loser) {
				continue
			}
			key := [2]string{d.t.Path(b.To), d.t.Path(loser)}
			c := pairs[key]
			if c == nil {
				c = &collision{}
				pairs[key], order = c, append(order, c)
			}
			c.symbols.Add(b.Symbol)
			if c.bind == nil || r+d.weight(e.PID) > c.rank+d.weight(c.event.PID) {
				c.winner, c.loser, c.rank, c.event, c.bind = b.To, loser, r, e, b
			}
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
	for _, c := range order {
		d.reportCollision(c)
	}
}

type copyKey struct {
	program trace.ObjectID
	symbol  string
}

// copiedSymbols are the variables that a program defines only to hold a library's.
func (x *index) copiedSymbols() map[copyKey]bool {
	copied := map[copyKey]bool{}
	for _, b := range all[*trace.Bind](x.t) {
		if b.Type == copyRelocation {
			copied[copyKey{b.From, b.Symbol}] = true
		}
	}
	return copied
}

// losers gives the definitions that a binding may have been meant for: the
// object's own, or else those that it was linked against, or else any.
func (x *index) losers(e trace.Event, b *trace.Bind) []trace.ObjectID {
	if own := x.defs.Shadowed(b, []trace.ObjectID{b.From}); own != nil {
		return own
	}
	if x.deepBound(b.From) {
		return x.defs.Shadowed(b, x.scope(e.Seq, b.From))
	}
	linked := x.defs.Shadowed(b, x.needs[b.From])
	if linked != nil || slices.Contains(x.needs[b.From], b.To) && b.Type != "" || x.isSystem(b.From) {
		return linked[:min(len(linked), words.MaxListed)]
	}
	others := x.defs.Shadowed(b, x.scope(e.Seq, b.From))
	return others[:min(len(others), words.MaxListed)]
}

func (d *doctor) reportCollision(c *collision) {
	f := d.report(SymbolCollision, c.event, c.rank)
	b, winner, loser := c.bind, d.name(c.winner), d.name(c.loser)
	if winner == loser {
		winner, loser = d.path(c.winner), d.path(c.loser)
	}
	what := words.Brief(b.Symbol)
	if n := len(c.symbols.Names) - 1; n > 0 {
		what += " and " + words.Count(n, "other symbol")
	}
	if c.loser == b.From {
		f.summary("%s defines %s, but gets the definition in %s instead of its own.", loser, what, winner)
	} else {
		f.summary("%s gets %s from %s, which hides the definition in %s.", d.name(b.From), what, winner, loser)
	}
	f.cite(c.event.Seq, "%s was bound to %s in %s, the first definition in its look-up order.", d.name(b.From), words.Exact(b.Symbol), d.path(c.winner))
	f.add(d.origin(c.winner), d.origin(c.loser))
	won, _ := d.defs.find(c.winner, b.Symbol, b.Version)
	lost, _ := d.defs.find(c.loser, b.Symbol, b.Version)
	if won.Size != lost.Size {
		f.cite(c.event.Seq, "The two differ: the winner is %d bytes long, and the loser %d.", won.Size, lost.Size)
	}
	if won.Data && lost.Data && c.loser == b.From {
		f.cite(c.event.Seq, "It is a variable, so both use one copy, and each may construct and destroy it.")
	}
	if len(c.symbols.Names) > 1 {
		f.cite(c.event.Seq, "Both define %s.", words.Symbols(2*words.MaxListed, c.symbols.Names))
	}
	d.fixCollision(f, c, winner, loser)
}

func (d *doctor) fixCollision(f *draft, c *collision, winner, loser string) {
	switch {
	case d.deepBound(c.bind.From):
		f.Summary += " It was opened with RTLD_DEEPBIND, so it bypasses the one that the rest of the process uses."
		f.fix("Open %s without RTLD_DEEPBIND.", d.name(d.opener(c.bind.From).Object))
	case d.mergedAcrossPlugins(c.bind) && !d.twoMajors(c.winner, c.loser):
		f.Summary += " It is GNU_UNIQUE, so the process has one copy even with RTLD_LOCAL."
		f.fix("Compile %s with -fno-gnu-unique, or hide the symbol.", loser)
		return
	case d.twoMajors(c.winner, c.loser):
		f.Summary += " They are two major versions of one library."
		users := slices.Compact([]string{d.name(d.load(c.winner).By), d.name(d.load(c.loser).By)})
		f.fix("Rebuild %s against one version, or give each version its own symbol versions (-Wl,--default-symver).", words.List(users))
	case d.soname(c.winner) == d.soname(c.loser):
		f.Summary += " They are two copies of one library."
		f.fix("Load only one of the copies, or open them with RTLD_LOCAL.")
	case d.load(c.winner).Role == trace.RoleProgram:
		f.fix("Rename it or make it static. Or stop %s exporting it: replace -rdynamic with -Wl,--dynamic-list, or build with -fvisibility=hidden.", winner)
	case c.loser == c.bind.From:
		f.fix("Rename it, or make it static or hidden (-fvisibility=hidden), or link %s with -Wl,-Bsymbolic. If both contain one static library, make that a shared one.", loser)
	default:
		f.fix("Rename it, or make it static or hidden in %s, or put %s first on the link line.", winner, loser)
	}
	if d.load(c.winner).Reason == trace.ReasonDlopen {
		f.fix("Opening %s with RTLD_LOCAL instead of RTLD_GLOBAL also keeps them apart.", winner)
	}
}
