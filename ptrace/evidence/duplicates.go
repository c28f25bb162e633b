package evidence

import (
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
	bases  []uint32 // the serial of each file's symbol 0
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

func (x *exports) add(f *file) {
	base := x.next
	x.files, x.bases, x.next = append(x.files, f), append(x.bases, base), base+uint32(f.NumSymbols())
	x.reserve(f.NumSymbols())
	for index, hash := range f.ExportHashes() {
		i := x.home(hash)
		for ; x.slots[i] != 0; i = (i + 1) & (len(x.slots) - 1) {
			if slot := x.slots[i]; uint32(slot>>32) == hash && uint32(slot) < base && x.join(uint32(slot), f, index) {
				break
			}
		}
		if x.slots[i] == 0 && x.used < len(x.slots)-1 {
			x.slots[i] = uint64(hash)<<32 | uint64(base+index)
			x.used++
		}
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
func (x *exports) join(serial uint32, f *file, index uint32) bool {
	i := sort.Search(len(x.bases), func(i int) bool { return x.bases[i] > serial }) - 1
	earlier, symbol := x.files[i], f.Symbol(index)
	if earlier.Symbol(serial-x.bases[i]).Name != symbol.Name {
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
		g.add(earlier)
	}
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

func (g *group) add(f *file) {
	if g.in(f, false) != nil && (len(g.files) == 0 || g.files[len(g.files)-1] != f) {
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
	tell := func(owner *object, shared *group) {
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
		events[i].Symbols = append(events[i].Symbols, shared.in(owner.file, p.search.Musl)...)
	}
	for _, shared := range o.file.groups {
		if other := p.ownerOf(shared, o); other != nil {
			tell(o, shared)
			tell(other, shared)
		}
	}
	for _, e := range events {
		g.emit(e)
	}
}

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
