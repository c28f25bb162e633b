// Package profile ranks what a run spent on loading its libraries, and says what
// would save it. Its times are those of [trace.Times], summed over every process.
//
// Its strings hold names from the trace as they are, so they must be made safe
// before they are printed.
package profile

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"time"

	"ldtui/trace"
	"ldtui/trace/words"
)

// Kind is a kind of cost. Its value is its id in JSON.
type Kind string

// The kinds of cost. Unused repeats a part of the other four.
const (
	Init     Kind = "init"
	Search   Kind = "search"
	Map      Kind = "map"
	Relocate Kind = "relocate"
	Unused   Kind = "unused"
)

// Section is all the costs of one kind.
type Section struct {
	Kind  Kind          `json:"kind"`
	Time  time.Duration `json:"time_ns"`
	Count int           `json:"count"` // the sum of the costs' counts
	Costs []Cost        `json:"costs"` // the largest first
}

// Cost is the time spent on one initializer, folder or object.
type Cost struct {
	Name   string        `json:"name"`
	Object string        `json:"object,omitempty"`
	Time   time.Duration `json:"time_ns"`
	Count  int           `json:"count"` // of calls, failed opens, loadings or relocations
	Detail string        `json:"detail,omitempty"`
	Advice string        `json:"advice"`
	Seq    int           `json:"seq"` // the first event that shows it
}

// Profile gathers the costs of a run, one program at a time. The zero value is empty.
type Profile struct {
	Programs int
	Times    trace.Times

	routines  tally[routine]
	folders   tally[folder]
	supplied  map[string]bool // the folders in which a library was found
	objects   tally[string]   // whole costs, by real path
	mapping   tally[string]
	relocated tally[string]
	advice    map[string]string // on relocation, by real path
	uses      uses
}

// tally sums costs by a key.
type tally[K comparable] map[K]*Cost

func (t *tally[K]) add(key K, seq, count int, took time.Duration) {
	if *t == nil {
		*t = tally[K]{}
	}
	c := (*t)[key]
	if c == nil {
		c = &Cost{Seq: seq}
		(*t)[key] = c
	}
	c.Seq, c.Count, c.Time = min(c.Seq, seq), c.Count+count, c.Time+took
}

// section completes each cost, and ranks them.
func (t tally[K]) section(kind Kind, describe func(K, *Cost)) Section {
	s := Section{Kind: kind, Costs: []Cost{}}
	for key, c := range t {
		describe(key, c)
		s.Costs, s.Count, s.Time = append(s.Costs, *c), s.Count+c.Count, s.Time+c.Time
	}
	slices.SortFunc(s.Costs, func(a, b Cost) int { return cmp.Or(cmp.Compare(b.Time, a.Time), cmp.Compare(a.Seq, b.Seq)) })
	return s
}

// Add takes in the last state of a program.
func (p *Profile) Add(s trace.State) {
	if p.advice == nil {
		p.advice, p.supplied = map[string]string{}, map[string]bool{}
	}
	for range trace.Own[*trace.Exec](s) {
		p.Programs++
	}
	for e, load := range trace.Own[*trace.Load](s) {
		if o, ok := s.Object(load.Object); ok && load.Role != trace.RoleVDSO {
			p.addObject(s, s.Trace().Number(e.Seq), o)
		}
	}
	p.addRoutines(s)
	p.addSearches(s)
	p.uses.add(s)
}

func (p *Profile) addObject(s trace.State, seq int, o trace.Object) {
	file := o.RealPath()
	p.Times.Map += o.Times.Map
	p.Times.Relocate += o.Times.Relocate
	p.objects.add(file, seq, 1, o.Times.Total())
	if o.Times.Map > 0 {
		p.mapping.add(file, seq, 1, o.Times.Map)
	}
	if o.Times.Relocate > 0 {
		symbols := s.EagerCount(o.ID)
		p.relocated.add(file, s.Trace().Number(o.Relocated), symbols+o.Relocation.Relative, o.Times.Relocate)
		p.advice[file] = relocationAdvice(o, symbols)
	}
}

// routine names an initializer.
type routine struct{ object, name string }

func (p *Profile) addRoutines(s trace.State) {
	for e, end := range trace.Own[*trace.Return](s) {
		call := s.Call(e.Seq)
		entry, ok := call.Entry.(*trace.Routine)
		if load := s.Trace().LoadOf(end.Object); ok && load != nil && !end.Fini {
			took := s.RoutineTime(e.Seq)
			p.Times.Init += took
			name := entry.Source
			if end.At.Function != "" && end.At.Offset == 0 {
				name = words.Brief(end.At.Function)
			}
			p.routines.add(routine{load.RealPath(), name}, s.Trace().Number(call.Begin), 1, took)
		}
	}
}

// Sections gives each kind of cost, the largest first, and then the unused libraries.
func (p *Profile) Sections() []Section {
	unused := maps.Clone(p.objects)
	used := p.uses.reached()
	maps.DeleteFunc(unused, func(file string, _ *Cost) bool { return used[file] || p.uses.unseen })
	sections := []Section{
		p.routines.section(Init, describeRoutine),
		p.searching(),
		p.relocated.section(Relocate, p.describeRelocation),
		p.mapping.section(Map, describeMapping),
	}
	slices.SortStableFunc(sections, func(a, b Section) int { return cmp.Compare(b.Time, a.Time) })
	return append(sections, unused.section(Unused, p.uses.describe))
}

func describeRoutine(r routine, c *Cost) {
	c.Name, c.Object, c.Detail = r.name, r.object, "in "+path.Base(r.object)
	c.Advice = "Move its work to first use, or load its library only when that is needed."
}

func describeMapping(file string, c *Cost) {
	c.Name, c.Object = path.Base(file), file
	c.Advice = "Every library takes time to map, so load fewer: merge or drop some."
}

func (p *Profile) describeRelocation(file string, c *Cost) {
	c.Name, c.Object, c.Detail, c.Advice = path.Base(file), file, words.Count(c.Count, "relocation"), p.advice[file]
}

func relocationAdvice(o trace.Object, symbols int) string {
	// A look-up costs about as much as this many relocations that need none.
	const lookUpCost = 25
	switch r := o.Relocation; {
	case trace.IsCLibrary(o.Path):
		return "Every program pays this. Only linking statically saves it."
	case r.Relative > lookUpCost*symbols:
		return "Most are pointers in its own data: use fewer tables of pointers."
	case r.Why == "LD_BIND_NOW", r.Why == "--bind now":
		return "Without " + r.Why + ", functions are looked up only when they are called."
	case r.Why == "RTLD_NOW":
		return "Open it with RTLD_LAZY, or build it with -fvisibility=hidden."
	}
	return "Build it with -fvisibility=hidden, so that it looks up fewer symbols."
}
