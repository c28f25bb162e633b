package scope

import "ldtui/elf"

// Walk is a look-up with each step on the way.
type Walk[O comparable] struct {
	Visits     []Visit[O]
	Rule       Rule
	Provider   O
	Definition elf.Symbol
}

// Rule is what made a look-up more than a search for the first definition.
// Its values, like those of a [Verdict], are a trace's.
type Rule string

// The rules.
const (
	RuleProtected   Rule = "protected"
	RuleSymbolic    Rule = "symbolic"
	RuleCopy        Rule = "copy"
	RuleDynamicWeak Rule = "dynamic-weak"
	RuleUnique      Rule = "unique"
)

// Visit is the search of one object's hash table.
type Visit[O comparable] struct {
	Object O
	elf.Probe
	Chain   []Candidate // as far as the loader reads it
	Defines bool
}

// Candidate is a symbol in a hash chain.
type Candidate struct {
	elf.Symbol
	Verdict Verdict
}

// Walk is [Scope.Find], step by step. An object that is on several lists is visited once.
func (s Scope[O]) Walk(q Query) (w Walk[O]) {
	visited := map[O]bool{}
	w.Provider, w.Definition, w.Rule = s.find(q, func(o O, f *elf.File) (elf.Symbol, bool) {
		v := Visit[O]{Object: o, Probe: f.Probe(q.reference.Name, q.hash)}
		symbol, defines := q.search(f, func(index uint32, verdict Verdict) {
			v.Chain = append(v.Chain, Candidate{f.Symbol(index), verdict})
		})
		if !visited[o] {
			v.Defines, visited[o] = defines, true
			w.Visits = append(w.Visits, v)
		}
		return symbol, defines
	})
	return w
}
