package evidence

import (
	"cmp"
	"slices"
	"strings"

	"ldtui/elf"
	"ldtui/trace"
)

// The bounds on the evidence for undefined symbols.
const (
	maxMissing = 200 // symbols named for one object
	maxLacking = 4   // objects that lack some
)

// undefinedSymbols finds every symbol that the objects being loaded lack.
func (g *Gatherer) undefinedSymbols(p *process, th *thread, c trace.Complaint, now effort) {
	key := failure{what: c.File + " lacks " + c.Symbol, by: p.exec.Path}
	if now == thorough {
		key.what = c.File // musl prints a line for each symbol
	}
	g.dig(p, th, key, now, func(s *scene, how effort) (found []trace.Data) {
		named := s.called(c.File)
		lacking := 0
		for i, o := range slices.Concat([]*object{named}, s.objects) {
			// The loader would have gone on to the others that came with it.
			if i > 0 && (o == named || trace.IsSystemFile(o.Path) || s.opener(o) != s.opener(named)) {
				continue
			}
			scope := s.scope(o)
			undefined := s.missingFrom(scope, o, c.Symbol)
			if len(undefined.Symbols) == 0 {
				continue
			}
			hunt := hunt{scene: s, by: o, scope: scope, libraries: o.needs, how: how, missing: undefined.Symbols}
			found = append(append(found, undefined), hunt.run()...)
			lacking++
			if lacking == maxLacking {
				break
			}
		}
		return found
	})
}

// missingFrom lists the symbols that o refers to and a scope lacks, the named one first.
func (s *scene) missingFrom(scope []*object, o *object, named string) *trace.Undefined {
	undefined := &trace.Undefined{Object: o.Object}
	var missing []elf.Symbol
	checked := map[uint32]bool{}
	for r := range o.file.Relocs() {
		symbol := o.file.Symbol(r.Symbol)
		if checked[r.Symbol] || symbol.Weak() || symbol.Defined() && r.Class != elf.ClassCopy {
			continue
		}
		checked[r.Symbol] = true
		switch {
		case s.provider(scope, o, symbol) != nil:
		case symbol.Name == named:
			missing = slices.Insert(missing, 0, symbol)
		default:
			missing = append(missing, symbol)
		}
	}
	for _, symbol := range missing {
		addMissing(undefined, symbol)
	}
	return undefined
}

func addMissing(to *trace.Undefined, symbol elf.Symbol) {
	if len(to.Symbols) == maxMissing {
		to.More++
		return
	}
	to.Symbols = append(to.Symbols, trace.Missing{Symbol: strings.Clone(symbol.Name), Version: strings.Clone(symbol.Version)})
}

// failedDlsym looks for what a dlsym may have meant. Programs probe for optional
// symbols all the time, so at first it only glances, and stays silent without a lead.
func (g *Gatherer) failedDlsym(p *process, call *trace.Dlsym) {
	g.dig(p, &thread{}, failure{what: call.Symbol, by: call.Error}, glance, func(s *scene, how effort) []trace.Data {
		caller, handle := cmp.Or(s.byID[call.Caller.Object], s.program), s.byID[call.Object]
		missing := []trace.Missing{{Symbol: call.Symbol, Version: call.Version}}
		undefined := &trace.Undefined{Object: caller.Object, Dlsym: true, Symbols: missing}
		hunt := hunt{scene: s, by: caller, dlsym: true, how: how, missing: undefined.Symbols}
		if handle != nil && handle != s.program {
			hunt.scope, hunt.libraries, hunt.closed = withNeeds(handle), []*object{handle}, true
		} else {
			hunt.scope = s.scope(caller)
		}
		rivals := hunt.run()
		if len(undefined.Symbols[0].Leads) > 0 {
			return append([]trace.Data{undefined}, rivals...)
		}
		return nil
	})
}
