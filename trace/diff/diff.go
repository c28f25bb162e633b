// Package diff compares what two runs mean. It ignores addresses, ids, times,
// the order of events, and how often a thing happened.
//
// Its strings hold names from the traces as they are, so they must be made safe
// before they are printed.
package diff

import (
	"cmp"
	"slices"
	"sync"

	"ldtui/trace"
)

// Kind is what differs. Its value is its id in JSON.
type Kind string

// The kinds of difference.
const (
	Failure  Kind = "failure"  // a loader error or a crash in one run only
	Provider Kind = "provider" // symbols bound to another object
	Library  Kind = "library"  // loaded from another file, or in one run only
	Build    Kind = "build-id" // the same path holds another build
	Version  Kind = "version"  // symbols bound at another version
	Mode     Kind = "binding-mode"
	Outcome  Kind = "outcome"
	Variable Kind = "variable" // one that the loader reads
	Program  Kind = "program"  // run in one run only
	Folder   Kind = "folder"   // the same files, in another folder
)

// Difference is one way in which two runs differ.
type Difference struct {
	Kind    Kind     `json:"kind"`
	Summary string   `json:"summary"`
	Program string   `json:"program,omitempty"` // set when a run has several
	A       Side     `json:"a"`
	B       Side     `json:"b"`
	Symbols []string `json:"symbols,omitempty"` // mangled
	Objects []string `json:"objects,omitempty"` // whose symbols or mode these are, or that one run lacks

	weight weight
}

// Side is how things stand in one run.
type Side struct {
	Value string `json:"value"`
	Seqs  []int  `json:"seqs,omitempty"` // the events that show it, ascending
}

func side(value string, seq int) Side { return Side{value, []int{seq}} }

// weight is how likely a difference is to matter. Causes outweigh their effects.
type weight int

const (
	// byChance is what two runs of one program can differ in: temporary names, and
	// how far a child got. It is shown only beside a weightier difference.
	byChance weight = iota
	sameBuildMoved
	neverReached // missing from a run that failed before it
	otherVariable
	otherProgram
	otherOutcome
	otherVersion
	otherMode
	harmlessFailure
	systemBuild
	oneSidedLibrary
	ownBuild
	otherProvider
	failure
	blamedLibrary // a failure names it
)

// Compare lists the differences between two runs, the likeliest to matter first.
func Compare(a, b *trace.Trace) []Difference { return compare(eventsOf(a), eventsOf(b)) }

// CompareFiles is [Compare] for runs of any length.
func CompareFiles(a, b *trace.File) []Difference { return compare(a.Skim(), b.Skim()) }

func compare(a, b events) []Difference {
	c := comparison{variablesSeen: map[[3]string]bool{}}
	var summarizing sync.WaitGroup
	summarizing.Go(func() { c.a = summarize(a) })
	c.b = summarize(b)
	summarizing.Wait()
	c.moves = findMoves(c.a, c.b)
	c.compare()
	slices.SortStableFunc(c.found, func(x, y Difference) int { return cmp.Compare(y.weight, x.weight) })
	if len(c.found) == 0 || c.found[0].weight == byChance {
		return nil
	}
	return c.found
}

type comparison struct {
	a, b    *run
	program string // being compared, when there are several
	found   []Difference
	moves   moves
	strays  Difference // the same builds at other paths, outside any moved folder

	variablesSeen map[[3]string]bool
}

func (c *comparison) add(d Difference) {
	d.Program = c.program
	c.found = append(c.found, d)
}

func (c *comparison) compare() {
	if c.outcomesDiffer() {
		c.add(Difference{Kind: Outcome, Summary: "The runs end differently", A: c.a.outcome, B: c.b.outcome, weight: otherOutcome})
	}
	for _, p := range match(c.a.programs.values, c.b.programs.values,
		func(p *program) string { return "=" + p.path },
		func(p *program) string { return c.moves.neutral(p.path) },
		func(p *program) string { return when(p == c.a.main || p == c.b.main, "main") },
		func(p *program) string { return mask(p.path) },
	) {
		if len(c.a.programs.values) > 1 || len(c.b.programs.values) > 1 {
			c.program = cmp.Or(p.a, p.b).path
		}
		if p.a == nil || p.b == nil {
			c.oneSidedProgram(p)
			continue
		}
		c.bindings(p.a, c.libraries(p.a, p.b))
		c.failures(p.a, p.b)
		if !c.a.unstarted && !c.b.unstarted {
			c.variables(p.a, p.b)
		}
		c.statuses(p.a, p.b)
	}
	c.program = ""
	c.addGroups(c.moves.differences())
	if len(c.strays.Objects) > 0 {
		c.addGroups([]*Difference{&c.strays})
	}
}

func (c *comparison) outcomesDiffer() bool { return c.a.outcome.Value != c.b.outcome.Value }

// pair is a thing in both runs. Either side may be nil.
type pair[T any] struct{ a, b *T }

// match pairs things off by each key in turn. An empty key matches nothing.
func match[T any](as, bs []*T, keys ...func(*T) string) []pair[T] {
	pairs, taken := make([]pair[T], len(as)), map[*T]bool{}
	for i, a := range as {
		pairs[i].a = a
	}
	for _, key := range keys {
		waiting := map[string][]*T{}
		for _, b := range bs {
			if k := key(b); k != "" && !taken[b] {
				waiting[k] = append(waiting[k], b)
			}
		}
		for i, p := range pairs {
			if k := key(p.a); p.b == nil && len(waiting[k]) > 0 {
				pairs[i].b, waiting[k] = waiting[k][0], waiting[k][1:]
				taken[pairs[i].b] = true
			}
		}
	}
	for _, b := range bs {
		if !taken[b] {
			pairs = append(pairs, pair[T]{b: b})
		}
	}
	return pairs
}

// only names the run that has the thing, and orders two values as it and the other.
func only[T, V any](p pair[T], has, lacks V) (name string, a, b V) {
	if p.a != nil {
		return "A", has, lacks
	}
	return "B", lacks, has
}

// lacking gives whichever of a and b belongs to the run without the thing.
func lacking[T, V any](p pair[T], a, b V) V {
	if p.a == nil {
		return a
	}
	return b
}

func when(condition bool, s string) string {
	if condition {
		return s
	}
	return ""
}

// table is a map that remembers the order of its values.
type table[K comparable, V any] struct {
	byKey  map[K]*V
	values []*V
}

// at gives the value of a key, which it first sets to initial if it is new.
func (t *table[K, V]) at(key K, initial V) *V {
	v := t.byKey[key]
	if v == nil {
		if t.byKey == nil {
			t.byKey = map[K]*V{}
		}
		v = new(initial)
		t.byKey[key], t.values = v, append(t.values, v)
	}
	return v
}
