package elf

import (
	"debug/elf"
	"slices"
)

// Tag names an entry of the dynamic table.
type Tag = elf.DynTag

// The tags that callers ask for by value. Any other from debug/elf works too.
const (
	TagDebug   = elf.DT_DEBUG
	TagPLTGOT  = elf.DT_PLTGOT
	TagInit    = elf.DT_INIT
	TagFini    = elf.DT_FINI
	TagStrtab  = elf.DT_STRTAB
	TagRunPath = elf.DT_RUNPATH
	TagVersym  = elf.DT_VERSYM
)

func (f *File) findDynamic() []byte {
	p, ok := f.prog(elf.PT_DYNAMIC)
	if !ok || p.FileSize == 0 {
		return nil
	}
	return f.upToNull(f.at(p.Addr))
}

func (f *File) upToNull(table []byte) []byte {
	end, size := 0, 2*f.wordSize()
	for end+size <= len(table) && Tag(f.word(table[end:])) != elf.DT_NULL {
		end += size
	}
	return table[:end]
}

// valueOffset finds the value of a tag's last entry, the one the loader uses.
func (f *File) valueOffset(tag Tag) (int, bool) {
	size := f.wordSize()
	for at := len(f.dynamic) - 2*size; at >= 0; at -= 2 * size {
		if Tag(f.word(f.dynamic[at:])) == tag {
			return at + size, true
		}
	}
	return 0, false
}

// DynamicAddr is the address of the dynamic table, or zero if there is none.
func (f *File) DynamicAddr() uint64 {
	p, _ := f.prog(elf.PT_DYNAMIC)
	return p.Addr
}

// Has reports whether the dynamic table has an entry with the tag.
func (f *File) Has(tag Tag) bool {
	_, ok := f.valueOffset(tag)
	return ok
}

// Value returns the value of a dynamic entry, or zero if there is none.
func (f *File) Value(tag Tag) uint64 {
	if at, ok := f.valueOffset(tag); ok {
		return f.word(f.dynamic[at:])
	}
	return 0
}

// ValueAddr returns the address of a dynamic entry's value, or zero if there is
// none. That of [TagDebug] is where the loader stores its r_debug pointer.
func (f *File) ValueAddr(tag Tag) uint64 {
	if at, ok := f.valueOffset(tag); ok {
		return f.DynamicAddr() + uint64(at)
	}
	return 0
}

// table returns the bytes from the address in a dynamic entry to the end of
// their segment.
func (f *File) table(tag Tag) []byte {
	if at, ok := f.valueOffset(tag); ok {
		return f.at(f.word(f.dynamic[at:]))
	}
	return nil
}

// dynamicTables are the tables that every symbol query needs. Finding them
// touches none of their pages.
type dynamicTables struct {
	symbols  symbolTable // runs on past its end, which nothing records
	versym   []byte
	gnuHash  []byte
	sysvHash []byte

	pltRelocs, dataRelocs relocTable
	relativeRun           int // entries left out of dataRelocs
}

func (f *File) dyn() *dynamicTables { return f.tables.get(f.findTables) }

func (f *File) findTables() dynamicTables {
	t := dynamicTables{
		symbols:   symbolTable{fileBytes{f.table(elf.DT_SYMTAB), f.wide}, f.strtab},
		versym:    f.table(elf.DT_VERSYM),
		gnuHash:   f.table(elf.DT_GNU_HASH),
		sysvHash:  f.table(elf.DT_HASH),
		pltRelocs: f.relocTable(elf.DT_JMPREL, elf.DT_PLTRELSZ, Tag(f.Value(elf.DT_PLTREL)) == elf.DT_RELA),
	}
	t.dataRelocs, t.relativeRun = f.dataRelocs(&t.pltRelocs)
	return t
}

func (f *File) text(tag Tag) string {
	if !f.Has(tag) {
		return ""
	}
	return cString(f.strtab, f.Value(tag))
}

func (f *File) texts(tags ...Tag) []string {
	texts := make([]string, 0, 32) // on the stack, so that the result is allocated once
	for b, size := f.dynamic, f.wordSize(); len(b) > 0; b = b[2*size:] {
		if slices.Contains(tags, Tag(f.word(b))) {
			texts = append(texts, cString(f.strtab, f.word(b[size:])))
		}
	}
	return append([]string(nil), texts...)
}

// Soname is the library's own name for itself, or empty.
func (f *File) Soname() string { return f.text(elf.DT_SONAME) }

// RPath is DT_RPATH as written. glibc ignores it when there is a [File.RunPath].
func (f *File) RPath() string { return f.text(elf.DT_RPATH) }

// RunPath is DT_RUNPATH as written.
func (f *File) RunPath() string { return f.text(elf.DT_RUNPATH) }

// Needed lists the DT_NEEDED libraries in order.
func (f *File) Needed() []string { return f.texts(elf.DT_NEEDED) }

// Filtees lists the DT_FILTER and DT_AUXILIARY libraries.
func (f *File) Filtees() []string { return f.texts(elf.DT_FILTER, elf.DT_AUXILIARY) }

// Auxiliaries lists those of [File.Filtees] that may be absent.
func (f *File) Auxiliaries() []string { return f.texts(elf.DT_AUXILIARY) }

// InitArray is where the pointers to the initializers lie. The pointers are
// only right once they are relocated.
func (f *File) InitArray() Range { return f.array(elf.DT_INIT_ARRAY, elf.DT_INIT_ARRAYSZ) }

// PreinitArray is like [File.InitArray], for those that run before any library's.
func (f *File) PreinitArray() Range { return f.array(elf.DT_PREINIT_ARRAY, elf.DT_PREINIT_ARRAYSZ) }

// FiniArray is like [File.InitArray], for the finalizers.
func (f *File) FiniArray() Range { return f.array(elf.DT_FINI_ARRAY, elf.DT_FINI_ARRAYSZ) }

func (f *File) array(addr, size Tag) Range {
	start := f.Value(addr)
	return Range{start, start + uint64(len(window(f.table(addr), 0, f.Value(size))))}
}

// flagNames lists the ways to set each flag: a bit of DT_FLAGS, a bit of
// DT_FLAGS_1, or an older tag of its own.
var flagNames = [...]struct {
	name string
	bit  elf.DynFlag
	bit1 elf.DynFlag1
	tag  Tag
}{
	{name: "BIND_NOW", bit: elf.DF_BIND_NOW, bit1: elf.DF_1_NOW, tag: elf.DT_BIND_NOW},
	{name: "SYMBOLIC", bit: elf.DF_SYMBOLIC, tag: elf.DT_SYMBOLIC},
	{name: "TEXTREL", bit: elf.DF_TEXTREL, tag: elf.DT_TEXTREL},
	{name: "ORIGIN", bit: elf.DF_ORIGIN, bit1: elf.DF_1_ORIGIN},
	{name: "STATIC_TLS", bit: elf.DF_STATIC_TLS},
	{name: "GLOBAL", bit1: elf.DF_1_GLOBAL},
	{name: "GROUP", bit1: elf.DF_1_GROUP},
	{name: "NODELETE", bit1: elf.DF_1_NODELETE},
	{name: "LOADFLTR", bit1: elf.DF_1_LOADFLTR},
	{name: "INITFIRST", bit1: elf.DF_1_INITFIRST},
	{name: "NOOPEN", bit1: elf.DF_1_NOOPEN},
	{name: "INTERPOSE", bit1: elf.DF_1_INTERPOSE},
	{name: "NODEFLIB", bit1: elf.DF_1_NODEFLIB},
	{name: "NODUMP", bit1: elf.DF_1_NODUMP},
	{name: "GLOBAUDIT", bit1: elf.DF_1_GLOBAUDIT},
	{name: "PIE", bit1: elf.DF_1_PIE},
}

// Flags names the dynamic flags that are set, without their prefix:
// "BIND_NOW", "NODELETE", "SYMBOLIC", "STATIC_TLS", "PIE".
func (f *File) Flags() []string { return f.flags }

func (f *File) readFlags() []string {
	bits, bits1 := elf.DynFlag(f.Value(elf.DT_FLAGS)), elf.DynFlag1(f.Value(elf.DT_FLAGS_1))
	var names []string
	for _, flag := range flagNames {
		if bits&flag.bit != 0 || bits1&flag.bit1 != 0 || flag.tag != elf.DT_NULL && f.Has(flag.tag) {
			names = append(names, flag.name)
		}
	}
	return names
}

// HasFlag reports whether name is among the [File.Flags].
func (f *File) HasFlag(name string) bool { return slices.Contains(f.flags, name) }
