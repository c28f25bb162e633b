package elf

import (
	"debug/elf"
	"iter"
)

// Symbol is an entry of a symbol table.
type Symbol struct {
	Name        string
	Version     string // defined or required; empty for none
	Value, Size uint64
	Index       uint32
	Attributes
	Hidden bool // not the default version: name@V rather than name@@V
	Oldest bool // Version is the first that the file defines
}

// Attributes is what kind of thing a symbol is. It is small, so that asking it copies little.
type Attributes struct {
	info, other uint8
	Section     elf.SectionIndex
}

// The GNU extensions to a symbol's binding and type.
const (
	bindUnique = elf.STB_LOOS
	typeIfunc  = elf.STT_GNU_IFUNC
)

// Bind is the symbol's binding.
func (a Attributes) Bind() elf.SymBind { return elf.ST_BIND(a.info) }

// Type is the symbol's type.
func (a Attributes) Type() elf.SymType { return elf.ST_TYPE(a.info) }

// Defined reports whether this file defines the symbol.
func (a Attributes) Defined() bool { return a.Section != elf.SHN_UNDEF }

// Absolute reports whether Value takes no load bias.
func (a Attributes) Absolute() bool { return a.Section == elf.SHN_ABS }

// Global reports whether the link editor sees the symbol from other objects.
func (a Attributes) Global() bool { return a.Bind() != elf.STB_LOCAL }

// Weak reports whether the symbol is weak.
func (a Attributes) Weak() bool { return a.Bind() == elf.STB_WEAK }

// Unique reports whether the symbol is GNU_UNIQUE.
func (a Attributes) Unique() bool { return a.Bind() == bindUnique }

// Func reports whether the symbol is a function, chosen by a resolver or not.
func (a Attributes) Func() bool { return a.Type() == elf.STT_FUNC || a.Ifunc() }

// Ifunc reports whether Value is a resolver that chooses the real function.
func (a Attributes) Ifunc() bool { return a.Type() == typeIfunc }

// TLS reports whether Value is an offset into thread-local data.
func (a Attributes) TLS() bool { return a.Type() == elf.STT_TLS }

// Protected reports whether the file's own references cannot be interposed.
func (a Attributes) Protected() bool { return elf.ST_VISIBILITY(a.other) == elf.STV_PROTECTED }

// VariantPCS reports whether an arm64 function keeps registers that the lazy
// resolver does not, as one with vector arguments must. Its slot is never lazy.
func (a Attributes) VariantPCS() bool { return a.other&0x80 != 0 }

// Local reports whether the symbol is invisible outside its file. The loader
// resolves a reference to one without a look-up.
func (a Attributes) Local() bool {
	visibility := elf.ST_VISIBILITY(a.other)
	return !a.Global() || visibility == elf.STV_HIDDEN || visibility == elf.STV_INTERNAL
}

// symbolTable is the entries of a symbol table, with their names.
type symbolTable struct {
	fileBytes
	names []byte
}

func (t *symbolTable) len() uint32 {
	if t.wide { // constant divisors become multiplications
		return uint32(len(t.data) / 24)
	}
	return uint32(len(t.data) / 16)
}

// entry decodes a symbol without touching its name. The index must be in range.
func (t *symbolTable) entry(index uint32) (s Symbol) {
	t.decode(&s, index)
	return s
}

func (t *symbolTable) decode(s *Symbol, index uint32) {
	s.Index, s.Attributes = index, t.attributes(index)
	s.Value, s.Size = t.extent(index)
}

func (t *symbolTable) attributes(index uint32) Attributes {
	b := t.data[int(index)*t.pick(16, 24)+t.pick(12, 4):][:4]
	return Attributes{b[0], b[1], elf.SectionIndex(u16(b[2:]))}
}

// extent reads a symbol's value and size.
func (t *symbolTable) extent(index uint32) (start, size uint64) {
	if t.wide {
		b := t.data[int(index)*24:][:24]
		return u64(b[8:]), u64(b[16:])
	}
	b := t.data[int(index)*16:][:16]
	return uint64(u32(b[4:])), uint64(u32(b[8:]))
}

func (t *symbolTable) nameOffset(index uint32) uint64 {
	return uint64(u32(t.data[int(index)*t.pick(16, 24):]))
}

func (t *symbolTable) name(index uint32) string { return cString(t.names, t.nameOffset(index)) }

// Symbol returns a dynamic symbol, or the zero Symbol for an index outside the file.
func (f *File) Symbol(index uint32) Symbol {
	symbols := [...]Symbol{{Index: index}}
	f.FillSymbols(symbols[:])
	return symbols[0]
}

// FillSymbols is [File.Symbol] for the Index of each symbol. It reads one table at a time, so
// that the processor waits for many scattered entries at once.
func (f *File) FillSymbols(symbols []Symbol) {
	t := f.dyn()
	count := t.symbols.len()
	for i := range symbols {
		if s := &symbols[i]; s.Index < count {
			t.symbols.decode(s, s.Index)
			versym := t.versymOf(s.Index)
			s.Version, s.Hidden, s.Oldest = f.versionName(versym), versym&versionHidden != 0, versym&versionMask == firstVersion
		}
	}
	for i := range symbols {
		if s := &symbols[i]; s.Index < count {
			s.Name = t.symbols.name(s.Index)
		} else {
			*s = Symbol{}
		}
	}
}

// NumSymbols is the number of dynamic symbols, with the null one at index 0.
func (f *File) NumSymbols() int { return *f.count.get(f.countSymbols) }

func (f *File) countSymbols() int {
	t := f.dyn()
	count, ok := f.gnuTable().symbolCount()
	switch {
	case ok:
	case len(t.sysvHash) >= 8:
		count = u32(t.sysvHash[4:])
	default:
		// A GNU hash table with no exports says nothing of the imports.
		section := f.symbolSection(f.Sections(), elf.SHT_DYNSYM)
		count = section.len()
		for r := range f.Relocs() {
			count = max(count, r.Symbol+1)
		}
	}
	return int(min(count, t.symbols.len()))
}

// Exports yields the dynamic symbols that the file defines for others. The
// absolute symbols that only name a version are left out.
func (f *File) Exports() iter.Seq[Symbol] { return f.symbols(true) }

// Imports yields the dynamic symbols that the file leaves to others. A variable
// that a copy relocation fills is defined here, and so among the exports.
func (f *File) Imports() iter.Seq[Symbol] { return f.symbols(false) }

func (f *File) symbols(defined bool) iter.Seq[Symbol] {
	return func(yield func(Symbol) bool) {
		table := &f.dyn().symbols
		for i := range uint32(f.NumSymbols()) {
			if a := table.attributes(i); a.Defined() != defined || a.Local() {
				continue
			}
			if s := f.Symbol(i); !s.NamesVersion() && !yield(s) {
				return
			}
		}
	}
}

// NamesVersion reports whether the symbol is only the marker of a version.
func (s Symbol) NamesVersion() bool { return s.Absolute() && s.Value == 0 && s.Name == s.Version }

// Unusual yields the names that the file defines as IFUNC, GNU_UNIQUE, absolute or
// thread-local. For any other name, the address that the loader finds is all there is to know.
func (f *File) Unusual() iter.Seq[string] {
	return func(yield func(string) bool) {
		table := &f.dyn().symbols
		for i := range uint32(f.NumSymbols()) {
			a := table.attributes(i)
			absolute := a.Absolute() && table.entry(i).Value != 0 // versions are absolute zeros
			if (a.Ifunc() || a.Unique() || a.TLS() || absolute) && !yield(table.name(i)) {
				return
			}
		}
	}
}
