package evidence

import (
	"slices"
	"sort"
	"strings"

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
	files       []*file
	definitions map[*file][]trace.Definition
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
		g = &group{definitions: map[*file][]trace.Definition{}}
		x.groups[strings.Clone(symbol.Name)] = g
		g.add(earlier, symbol.Name)
	}
	g.add(f, symbol.Name)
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

func (g *group) add(f *file, name string) {
	if g.definitions[f] != nil {
		return
	}
	var definitions []trace.Definition
	for _, s := range f.Definitions(name) {
		definitions = append(definitions, trace.Definition{
			Symbol: strings.Clone(s.Name), Version: strings.Clone(s.Version), Size: s.Size,
			Data: !s.Func(), Weak: s.Weak() || s.Unique(), Hidden: s.Hidden,
		})
	}
	if definitions != nil {
		g.files, g.definitions[f], f.groups = append(g.files, f), definitions, append(f.groups, g)
	}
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
		events[i].Symbols = append(events[i].Symbols, shared.definitions[owner.file]...)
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
