package evidence

import (
	"maps"
	"slices"
	"sort"
	"strings"

	"ldtui/elf/scope"
	"ldtui/trace"
)

// exports finds the names that several files export. It files each symbol by the
// hash in its file's own hash table, and reads a name only when two hashes match.
type exports struct {
	slots  []uint64 // open addressing; hash<<32 | serial, and zero when free
	used   int
	files  []*file
	next   uint32
	groups map[string]*group
}

// group is the files that export one name.
type group struct {
	name        string
	files       []*file
	definitions map[offer][]trace.Definition
}

// offer is a file under one loader's rules.
type offer struct {
	file *file
	musl bool
}

const minSlots = 1 << 12

// export is a symbol of a file.
type export struct{ index, hash uint32 }

func (x *exports) add(f *file) {
	f.base = x.next
	x.files, x.next = append(x.files, f), f.base+uint32(f.NumSymbols())
	x.reserve(f.NumSymbols())
	for index, hash := range f.ExportHashes() {
		x.insert(f, export{index, hash})
	}
}

// restore files the symbols again that a file lost while it was closed.
func (x *exports) restore(f *file) {
	x.reserve(len(f.displaced))
	for _, e := range f.displaced {
		x.insert(f, e)
	}
	f.displaced = nil
}

func (x *exports) insert(f *file, e export) {
	i := x.home(e.hash)
	for ; x.slots[i] != 0; i = (i + 1) & (len(x.slots) - 1) {
		if uint32(x.slots[i]>>32) != e.hash {
			continue
		}
		serial := uint32(x.slots[i])
		earlier := x.files[sort.Search(len(x.files), func(i int) bool { return x.files[i].base > serial })-1]
		switch {
		case earlier == f:
		case !earlier.readable(): // its name cannot be read, so it gives up its slot
			earlier.displaced = append(earlier.displaced, export{serial - earlier.base, e.hash})
			x.slots[i] = uint64(e.hash)<<32 | uint64(f.base+e.index)
			x.groups[f.Symbol(e.index).Name].add(f)
			return
		case x.join(earlier, serial-earlier.base, f, e.index):
			return
		}
	}
	if x.used < len(x.slots)-1 {
		x.slots[i] = uint64(e.hash)<<32 | uint64(f.base+e.index)
		x.used++
	}
}

// prune forgets the files that have been dropped.
func (x *exports) prune() {
	for _, g := range x.groups {
		g.files = slices.DeleteFunc(g.files, (*file).dropped)
		maps.DeleteFunc(g.definitions, func(o offer, _ []trace.Definition) bool { return o.file.dropped() })
	}
}

// home is the first slot to try. Similar names have close hashes, so it scatters them.
func (x *exports) home(hash uint32) int {
	const goldenRatio = 0x9e3779b1
	return int(uint64(hash*goldenRatio) * uint64(len(x.slots)) >> 32)
}

// reserve makes room for n more symbols, keeping a quarter of the slots free.
func (x *exports) reserve(n int) {
	size := max(minSlots, len(x.slots))
	for size*3/4 < x.used+n {
		size *= 2
	}
	if size == len(x.slots) {
		return
	}
	old := x.slots
	x.slots = make([]uint64, size)
	clear(x.slots) // a fresh page that is read first faults a second time when it is written
	for _, slot := range old {
		if slot != 0 {
			i := x.home(uint32(slot >> 32))
			for x.slots[i] != 0 {
				i = (i + 1) & (size - 1)
			}
			x.slots[i] = slot
		}
	}
}

// join reports whether a symbol of f has the name of an earlier one, and groups them if so.
func (x *exports) join(earlier *file, earlierIndex uint32, f *file, index uint32) bool {
	symbol := f.Symbol(index)
	if earlier.Symbol(earlierIndex).Name != symbol.Name {
		x.groups[symbol.Name].add(f) // the slot may have been that name's before
		return false
	}
	if symbol.NamesVersion() || symbol.Version == "GLIBC_PRIVATE" || madeByLinker(symbol.Name) {
		return true
	}
	g := x.groups[symbol.Name]
	if g == nil {
		if x.groups == nil {
			x.groups = map[string]*group{}
		}
		g = &group{name: strings.Clone(symbol.Name), definitions: map[offer][]trace.Definition{}}
		x.groups[g.name] = g
	}
	g.add(earlier)
	g.add(f)
	return true
}

// madeByLinker reports whether a name marks a place in every file that exports it.
func madeByLinker(name string) bool {
	switch name {
	case "_init", "_fini", "_end", "_edata", "_etext", "__bss_start", "__bss_start__", "__bss_end__", "_bss_end__", "__end__":
		return true
	}
	return false
}

// add does nothing on nil.
func (g *group) add(f *file) {
	if g == nil {
		return
	}
	if _, member := g.definitions[offer{f, false}]; !member && g.in(f, false) != nil {
		g.files, f.groups = append(g.files, f), append(f.groups, g)
	}
}

// in gives the definitions that a loader can find in a file, and for which references.
func (g *group) in(f *file, musl bool) []trace.Definition {
	definitions, known := g.definitions[offer{f, musl}]
	if known {
		return definitions
	}
	const unheardOf = "\x00" // no file has this version
	rules := scope.Rules{Musl: musl}
	for _, s := range f.Definitions(g.name) {
		gets := func(q scope.Query) bool {
			found, ok := q.In(f.File)
			return ok && found.Index == s.Index
		}
		if gets(rules.Import(g.name, s.Version)) {
			definitions = append(definitions, trace.Definition{
				Symbol: g.name, Version: strings.Clone(s.Version), Size: s.Size,
				Data: !s.Func(), Weak: s.Weak() || s.Unique(), Hidden: s.Hidden,
				ForUnversioned: gets(rules.Import(g.name, "")), ForAnyVersion: gets(rules.Import(g.name, unheardOf)),
				ForDlsym: gets(rules.Dlsym(g.name, "")),
			})
		}
	}
	g.definitions[offer{f, musl}] = definitions
	return definitions
}

// duplicates tells which of a new object's symbols its process already has. Of
// the earlier owners of one, only the first can have been alone with it so far.
func (g *Gatherer) duplicates(p *process, o *object) {
	var events []*trace.Duplicates
	tell := func(owner, other *object, shared *group) {
		if owner.told[shared] {
			return
		}
		if owner.told == nil {
			owner.told = map[*group]bool{}
		}
		owner.told[shared] = true
		i := slices.IndexFunc(events, func(e *trace.Duplicates) bool { return e.Object == owner.Object })
		if i < 0 {
			i, events = len(events), append(events, &trace.Duplicates{Object: owner.Object})
		}
		definitions := shared.in(owner.file, p.search.Musl)
		if (owner.own || other.own) && !trace.IsStandardCXX(shared.name) && !slices.ContainsFunc(definitions, isDigested) {
			g.describe(definitions, shared.in(other.file, p.search.Musl), owner.file)
		}
		events[i].Symbols = append(events[i].Symbols, definitions...)
	}
	for _, shared := range o.file.groups {
		if other := p.ownerOf(shared, o); other != nil {
			tell(o, other, shared)
			tell(other, o, shared)
		}
	}
	for _, e := range events {
		g.emit(e)
	}
}

func isDigested(def trace.Definition) bool { return def.Digest != 0 }

// ownerOf gives an object of a group that shares a namespace with o, or nil.
func (p *process) ownerOf(shared *group, o *object) *object {
	for _, f := range shared.files {
		for _, other := range p.byFile[f] {
			if f != o.file && other.Namespace == o.Namespace {
				return other
			}
		}
	}
	return nil
}
