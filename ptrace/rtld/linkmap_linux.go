package rtld

import (
	"slices"

	"ldtui/elf"
	"ldtui/ptrace"
	"ldtui/trace"
)

// The public fields of struct link_map and struct r_debug, in words.
const (
	lAddr, lName, lDynamic, lNext = 0, 1, 2, 3

	rMap, rState, rNext = 1, 3, 5
	stateConsistent     = 0
)

// Bounds on walks of the program's memory, which may be corrupt.
const (
	maxObjects    = 1 << 16
	maxNamespaces = 16 // glibc's DL_NNS
	maxScopes     = 64
)

// firstScopes is the size of l_scope_mem. An array that outgrows it doubles.
const firstScopes = 4

// linkMapLayout is where glibc keeps the private fields of a link_map, in bytes.
type linkMapLayout struct {
	searchList, scope, openCount uint64
}

// rDebug gives the address of the structure that the loader keeps for debuggers.
// The program's own _r_debug symbol may be a stale copy.
func (im *image) rDebug() uint64 {
	loader := im.byID[im.loader]
	if loader == nil {
		return 0
	}
	if program := im.byID[im.program]; program != nil && program.file.Has(elf.TagDebug) {
		if addr, _ := im.space.Word(program.Base + program.file.ValueAddr(elf.TagDebug)); addr != 0 {
			return addr
		}
	}
	for _, symbol := range loader.file.Definitions("_r_debug") {
		return loader.Base + symbol.Value
	}
	for _, symbol := range loader.file.Definitions("_dl_debug_addr") {
		addr, _ := im.space.Word(loader.Base + symbol.Value)
		return addr
	}
	return 0
}

// rDebugs lists the r_debug of each namespace that the loader shows.
func (im *image) rDebugs() (all []uint64) {
	for addr := im.rDebug(); addr != 0 && len(all) < maxNamespaces; addr, _ = im.space.Word(addr + rNext*im.space.Arch.WordSize) {
		all = append(all, addr)
		if version, _ := im.space.Word(addr); uint32(version) < 2 {
			break
		}
	}
	return all
}

// listHeads gives the first link map of each namespace that the loader shows,
// and whether none of them is being changed.
func (im *image) listHeads() (heads []uint64, consistent bool) {
	consistent = true
	for _, addr := range im.rDebugs() {
		words, err := im.space.Words(addr, rNext)
		if err != nil {
			break
		}
		heads, consistent = append(heads, words[rMap]), consistent && uint32(words[rState]) == stateConsistent
	}
	return heads, consistent
}

// walk visits the link maps from one to the end of its list.
func (im *image) walk(linkMap uint64, visit func(addr uint64, fields []uint64)) {
	for n := 0; linkMap != 0 && n < maxObjects; n++ {
		fields, err := im.space.Words(linkMap, lNext+1)
		if err != nil {
			return
		}
		visit(linkMap, fields)
		linkMap = fields[lNext]
	}
}

// pair ties a link map to the object that holds its dynamic table.
func (im *image) pair(linkMap uint64, fields []uint64) {
	if o := im.objectAt(fields[lDynamic]); o != nil && o.linkMap == 0 {
		o.linkMap, im.byLinkMap[linkMap] = linkMap, o.Object
	}
}

// objectOf finds the object that a link map, or a handle from dlopen, stands for.
func (im *image) objectOf(linkMap uint64) *object {
	if im.byLinkMap[linkMap] == 0 {
		if fields, err := im.space.Words(linkMap, lNext+1); err == nil {
			im.pair(linkMap, fields)
		}
	}
	return im.byID[im.byLinkMap[linkMap]]
}

// findLinkMap walks only the new end of the list, so that the thousandth dlopen
// costs what the first did.
func (im *image) findLinkMap(o *object) {
	if o.linkMap != 0 {
		return
	}
	for _, id := range slices.Backward(im.namespaces[o.Namespace]) {
		if known := im.byID[id]; id < o.Object && known.linkMap != 0 && known.Role == trace.RoleLibrary {
			im.walk(known.linkMap, im.pair)
			break
		}
	}
	if o.linkMap == 0 {
		heads, _ := im.listHeads()
		for _, head := range heads {
			im.walk(head, im.pair)
		}
	}
}

// layout finds the private fields by their values in the program's link map. It
// returns nil for a loader that does not have them where glibc does.
func (im *image) layout() *linkMapLayout {
	file, program := im.byID[im.loader].file, im.byID[im.program]
	if file.layout == nil && im.flavor == trace.Glibc && program != nil {
		im.findLinkMap(program)
		file.layout = findLayout(im.space, program)
	}
	return file.layout
}

func findLayout(space *ptrace.Space, program *object) *linkMapLayout {
	const linkMapWords = 192
	size, m := space.Arch.WordSize, space.SomeWords(program.linkMap, linkMapWords)
	// l_phdr and l_entry are followed by two counts and then l_searchlist.
	phdr := slices.Index(m, program.Base+program.file.Entry) - 1
	if phdr < 0 || !program.holds(m[phdr]) {
		return nil
	}
	layout := &linkMapLayout{searchList: uint64(phdr+3) * size, openCount: uint64(phdr)*size + 12*size + 16}
	// l_scope points at the four words of l_scope_mem, which lie before l_scope_max.
	for s := phdr + 5; s+1 < len(m); s++ {
		list := program.linkMap + layout.searchList
		if m[s] == program.linkMap+uint64(s-5)*size && m[s-1] == firstScopes && m[s-5] == list && m[s+1] == list {
			layout.scope = uint64(s) * size
			return layout
		}
	}
	return nil
}

// openCount reads how often an object is open, or gives -1.
func (im *image) openCount(o *object) int {
	var count [4]byte
	if layout := im.layout(); layout == nil || o.linkMap == 0 || im.space.Read(o.linkMap+layout.openCount, count[:]) != nil {
		return -1
	}
	return int(ptrace.Uint(count[:]))
}
