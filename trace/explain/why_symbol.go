package explain

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"ldtui/trace"
	"ldtui/trace/words"
)

// symbolPattern matches a symbol by its mangled name, or by its plain one with or
// without parameters.
type symbolPattern struct {
	name, version string
	// needle is a word that every mangling of a match contains, which spares
	// demangling the rest.
	needle string
	known  map[string]bool
}

func newSymbolPattern(text string) *symbolPattern {
	p := &symbolPattern{known: map[string]bool{}}
	p.name, p.version, _ = strings.Cut(text, "@")
	p.version = strings.TrimPrefix(p.version, "@")
	head := p.name[:strings.IndexAny(p.name+"(", "(<[")]
	// A mangled name abbreviates these, so no part of one will do.
	const abbreviated = "std allocator basic_string basic_istream basic_ostream basic_iostream char_traits operator new delete " +
		"vtable typeinfo name for guard variable non virtual thunk to anonymous namespace const unsigned void int long short " +
		"double float bool"
	for word := range strings.FieldsFuncSeq(head, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if len(word) > len(p.needle) && !strings.Contains(abbreviated, word) {
			p.needle = word
		}
	}
	return p
}

func (p *symbolPattern) match(symbol, version string) bool {
	if p.version != "" && !matches(p.version, version) || !strings.Contains(symbol, p.needle) {
		return false
	}
	ok, known := p.known[symbol]
	if !known {
		ok = matches(p.name, symbol) || strings.HasPrefix(symbol, "_") && p.matchPlain(symbol)
		p.known[symbol] = ok
	}
	return ok
}

func (p *symbolPattern) matchPlain(symbol string) bool {
	untagged := func(text string) string { return strings.ReplaceAll(text, "[abi:cxx11]", "") }
	name := untagged(p.name)
	if strings.ContainsAny(name, "(<") {
		return matches(name, untagged(words.Demangle(symbol))) || matches(name, untagged(words.WithoutParameters(symbol)))
	}
	plain := untagged(words.Qualified(symbol))
	return matches(name, plain) || strings.HasSuffix(plain, "::"+name)
}

// mentions are the events that name one symbol.
type mentions struct {
	binds   []seen[*trace.Bind]
	lookups []seen[*trace.Dlsym]
	slots   []seen[*trace.Relocate] // that left a lazy slot for it
	missing []Evidence
}

func matchSymbols(x *index, pattern string) []func() Answer {
	p, found := newSymbolPattern(pattern), map[string]*mentions{}
	of := func(symbol string) *mentions {
		if found[symbol] == nil {
			found[symbol] = &mentions{}
		}
		return found[symbol]
	}
	for _, e := range x.t.Events() {
		switch d := e.Data.(type) {
		case *trace.Bind:
			if p.match(d.Symbol, d.Version) {
				of(d.Symbol).binds = append(of(d.Symbol).binds, seen[*trace.Bind]{e, d})
			}
		case *trace.Dlsym:
			if p.match(d.Symbol, d.Version) {
				of(d.Symbol).lookups = append(of(d.Symbol).lookups, seen[*trace.Dlsym]{e, d})
			}
		case *trace.Relocate:
			for _, slot := range d.Unbound {
				if p.match(slot.Symbol, slot.Version) {
					of(slot.Symbol).slots = append(of(slot.Symbol).slots, seen[*trace.Relocate]{e, d})
				}
			}
		case *trace.Undefined:
			for _, m := range d.Symbols {
				if p.match(m.Symbol, m.Version) {
					of(m.Symbol).missing = append(of(m.Symbol).missing, describeMissing(x, e.Seq, d, m)...)
				}
			}
		case *trace.Duplicates:
			for _, def := range d.Symbols {
				if p.match(def.Symbol, def.Version) {
					of(def.Symbol)
				}
			}
		}
	}
	var answers []func() Answer
	for _, symbol := range slices.Sorted(maps.Keys(found)) {
		answers = append(answers, func() Answer { return whySymbol(x, symbol, found[symbol]) })
	}
	return answers
}

func describeMissing(x *index, seq int, undefined *trace.Undefined, m trace.Missing) []Evidence {
	facts := []Evidence{fact(seq, "%s looks for it, and nothing in its scope defines it.", x.name(undefined.Object))}
	for _, lead := range m.Leads {
		facts = append(facts, fact(seq, "%s", describeLead(lead)))
	}
	return facts
}

func whySymbol(x *index, symbol string, m *mentions) Answer {
	a := Answer{Title: words.Exact(symbol)}
	a.add("Bound", describeBinds(x, m.binds)...)
	var told, idle words.Set
	for _, call := range m.lookups {
		result := "got it from " + x.name(call.data.Provider)
		if call.data.Error != "" {
			result = "failed: " + call.data.Error
		}
		if line := x.caller(call.data.Caller) + " " + result; told.Add(line) {
			a.add("Looked up with dlsym", fact(call.Seq, "At %s, %s.", words.Milliseconds(call.Time), line))
		}
	}
	bound := map[string]bool{}
	for _, b := range m.binds {
		bound[x.t.Path(b.data.From)] = true
	}
	slots := slices.DeleteFunc(m.slots, func(r seen[*trace.Relocate]) bool { return bound[x.t.Path(r.data.Object)] })
	for _, r := range slots {
		idle.Add(x.name(r.data.Object))
	}
	if len(slots) > 0 {
		a.add("Not bound", fact(slots[0].Seq, "%s %s a lazy slot for it, which was never bound.",
			words.List(idle.Names), words.Agree(len(idle.Names), "has", "have")))
	}
	a.add("Undefined", m.missing...)
	a.add("Defined more than once", describeDefiners(x, symbol)...)
	return a
}

// describeBinds tells of each distinct binding of one symbol, first of those that shadow a definition.
func describeBinds(x *index, binds []seen[*trace.Bind]) []Evidence {
	var shadowing, plain []Evidence
	var told words.Set
	copied := map[trace.ObjectID]bool{}
	for _, b := range binds {
		copied[b.data.From] = copied[b.data.From] || b.data.Type == copyRelocation
	}
	for _, bound := range binds {
		e, b := bound.Event, bound.data
		if !told.Add(x.t.Path(b.From) + "\x00" + x.t.Path(b.To) + "\x00" + b.Version) {
			continue
		}
		if copied[b.To] {
			plain = append(plain, fact(e.Seq, "%s That is the program's copy of the variable, which all share.", describeBind(x, e, b)))
		} else if losers := shadowedBy(x, e, b); losers != nil {
			shadowing = append(shadowing, fact(e.Seq, "%s It shadows %s.", describeBind(x, e, b), words.List(losers)))
		} else {
			plain = append(plain, fact(e.Seq, "%s", describeBind(x, e, b)))
		}
	}
	return append(shadowing, plain...)
}

func describeBind(x *index, e trace.Event, b *trace.Bind) string {
	when := "when it was relocated"
	switch {
	case b.Is(trace.BindFound):
		when = "before ldtui attached"
	case b.Is(trace.BindLazy) && b.Caller != nil:
		when = "at the first call, from " + x.where(*b.Caller)
	case b.Is(trace.BindLazy):
		when = "at the first call"
	}
	if b.To == 0 {
		return fmt.Sprintf("%s → nothing: the reference is weak, and stayed null %s.", x.name(b.From), when)
	}
	details := []string{b.Type, words.Milliseconds(e.Time)}
	if b.Version != "" {
		details = append([]string{b.Version}, details...)
	}
	if b.Is(trace.BindInferred) {
		details = append(details, "inferred")
	}
	return fmt.Sprintf("%s → %s, %s (%s).", x.name(b.From), x.name(b.To), when, strings.Join(details, ", "))
}

// shadowedBy names the definitions that lost to a binding.
func shadowedBy(x *index, e trace.Event, b *trace.Bind) (losers []string) {
	if b.To == 0 || !x.defs.contested(b.Symbol) {
		return nil
	}
	for _, id := range x.defs.Shadowed(b, append([]trace.ObjectID{b.From}, x.scope(e.Seq, b.From)...)) {
		if id == b.From {
			losers = append(losers, "its own definition in "+x.name(id))
		} else {
			losers = append(losers, "the one in "+x.name(id))
		}
	}
	return losers
}

func describeDefiners(x *index, symbol string) []Evidence {
	var facts []Evidence
	var told words.Set
	owners := x.defs.shared[symbol]
	for _, id := range slices.Sorted(maps.Keys(owners)) {
		for _, def := range owners[id] {
			what := "function"
			if def.Data {
				what = "variable"
			}
			if def.Weak {
				what = "weak " + what
			}
			if def.Version != "" {
				what += " at version " + def.Version
			}
			if line := fmt.Sprintf("%s: a %s, of %d bytes.", x.path(id), what, def.Size); told.Add(line) {
				facts = append(facts, fact(max(0, x.t.LoadSeq(id)), "%s", line))
			}
		}
	}
	return facts
}
