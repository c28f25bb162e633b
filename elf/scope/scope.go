package scope

import (
	"slices"
	"strings"

	"ldtui/elf"
)

// Order makes a search list: the roots, and then all that they need, breadth first. A
// filtee goes just before its filter. It asks for each object's dependencies once, in
// the order in which the loader loads them.
func Order[O comparable](roots []O, dependencies func(O) (needed, filtees []O)) []O {
	return new(Orderer[O]).Order(roots, dependencies)
}

// Orderer makes one search list after another in the same memory.
type Orderer[O comparable] struct {
	list     []O
	expanded map[O]bool // has every member
}

// Order is the function [Order], but its result lasts only until the next call.
func (r *Orderer[O]) Order(roots []O, dependencies func(O) (needed, filtees []O)) []O {
	if r.expanded == nil {
		r.expanded = map[O]bool{}
	}
	list, expanded := r.list[:0], r.expanded
	clear(expanded)
	add := func(objects []O) {
		for _, o := range objects {
			if _, listed := expanded[o]; !listed {
				list, expanded[o] = append(list, o), false
			}
		}
	}
	add(roots)
	for i := 0; i < len(list); {
		o := list[i]
		if expanded[o] {
			i++
			continue
		}
		expanded[o] = true
		needed, filtees := dependencies(o)
		add(needed)
		add(filtees)
		for _, filtee := range filtees {
			if from, to := slices.Index(list, filtee), slices.Index(list, o); from > to {
				list = slices.Insert(slices.Delete(list, from, from+1), to, filtee)
			}
		}
	}
	r.list = list
	return list
}

// Next is where dlsym(RTLD_NEXT) looks. glibc goes on in the search list that brought the
// caller in. musl starts at the object that was loaded next, and goes on in the global list.
func Next[O comparable](r Rules, caller O, own, global, loaded []O) []O {
	after := func(list []O) []O { return list[slices.Index(list, caller)+1:] }
	if !r.Musl || slices.Equal(own, global) {
		return after(own)
	}
	rest := after(loaded)
	if len(rest) > 0 && slices.Contains(global, rest[0]) {
		return global[slices.Index(global, rest[0]):]
	}
	return rest // they are global too while an RTLD_GLOBAL dlopen initializes them
}

// Scope is where one object's references are looked up. O is the caller's own
// name for an object, and its zero value stands for none.
type Scope[O comparable] struct {
	From      O
	Lists     [][]O
	File      func(O) *elf.File // nil for an object that is gone
	Namespace int
	Unique    Unique[O] // Find adds to it, unless it is nil
}

// Unique has a process's owner of each GNU_UNIQUE name: the first object of a
// namespace that any look-up found it in.
type Unique[O comparable] map[uniqueName]O

type uniqueName struct {
	namespace int
	name      string
}

// Find gives the object that a query binds to, and its definition there.
func (s Scope[O]) Find(q Query) (provider O, definition elf.Symbol) {
	provider, definition, _ = s.find(q, func(_ O, f *elf.File) (elf.Symbol, bool) { return q.In(f) })
	return provider, definition
}

func (s Scope[O]) find(q Query, search func(O, *elf.File) (elf.Symbol, bool)) (provider O, definition elf.Symbol, rule Rule) {
	lists := s.Lists
	switch own := s.File(s.From); {
	case q.class == elf.ClassCopy:
		rule = RuleCopy
	case own == nil || q.rules.Musl:
	case q.reference.Protected() && q.reference.Defined():
		return s.From, q.reference, RuleProtected
	case own.HasFlag("SYMBOLIC"):
		lists, rule = append([][]O{{s.From}}, lists...), RuleSymbolic
	}
	for _, list := range lists {
		for _, o := range list {
			f := s.File(o)
			if f == nil || q.class == elf.ClassCopy && o == s.From {
				continue
			}
			switch symbol, ok := search(o, f); {
			case !ok:
			case symbol.Unique() && !q.rules.Musl:
				if owner, first := s.unique(q, o, symbol); owner != o {
					return owner, first, RuleUnique
				}
				return o, symbol, rule
			case !symbol.Weak() || !q.rules.DynamicWeak:
				return o, symbol, rule
			case rule != RuleDynamicWeak:
				provider, definition, rule = o, symbol, RuleDynamicWeak
			}
		}
	}
	return provider, definition, rule
}

// unique gives the namespace's one copy of a variable, whatever its version.
func (s Scope[O]) unique(q Query, found O, symbol elf.Symbol) (O, elf.Symbol) {
	if s.Unique == nil || q.class == elf.ClassCopy {
		return found, symbol
	}
	if owner, ok := s.Unique[uniqueName{s.Namespace, symbol.Name}]; ok && s.File(owner) != nil {
		for _, definition := range s.File(owner).Definitions(symbol.Name) {
			return owner, definition
		}
	}
	s.Unique[uniqueName{s.Namespace, strings.Clone(symbol.Name)}] = found
	return found, symbol
}
