package elf

import "debug/elf"

// Query is a symbol to look up in one file after another. Make it with [NewQuery].
type Query struct {
	name, version string
	hash          uint32

	// Dlsym picks the rules of dlsym and dlvsym: without a version the default
	// one rather than the oldest, and with one no other. musl looks up every
	// symbol as dlsym does.
	Dlsym bool
	// Definition passes over the PLT entry that a fixed-address program exports
	// as the address of a function it imports. See [RelocClass.WantsDefinition].
	Definition bool
}

// NewQuery hashes a name. The version may be empty.
func NewQuery(name, version string) Query {
	return Query{name: name, version: version, hash: Hash(name)}
}

// Lookup finds the symbol that glibc would take from this file for q.
func (f *File) Lookup(q Query) (Symbol, bool) {
	t := f.dyn()
	var found, versioned uint32
	candidates := 0
	f.named(q.name, q.hash, func(index uint32) bool {
		if !q.accepts(t.symbols.entry(index)) {
			return true
		}
		versym := t.versymOf(index)
		if f.matchesVersion(q, versym) {
			found = index
			return false
		}
		if q.version == "" && versym&versionHidden == 0 {
			versioned = index
			candidates++
		}
		return true
	})
	// A reference without a version settles for a later one if it is unambiguous.
	if found == 0 && candidates == 1 {
		found = versioned
	}
	if found == 0 {
		return Symbol{}, false
	}
	s := f.Symbol(found)
	return s, !s.Local()
}

func (q Query) accepts(s Symbol) bool {
	if s.Value == 0 && !s.Absolute() && !s.TLS() || q.Definition && !s.Defined() {
		return false
	}
	switch s.Type() {
	case elf.STT_NOTYPE, elf.STT_OBJECT, elf.STT_FUNC, elf.STT_COMMON, elf.STT_TLS, typeIfunc:
		return true
	default:
		return false
	}
}

func (f *File) matchesVersion(q Query, versym uint16) bool {
	const oldest = 2 // the first index that names a version
	switch {
	case f.dyn().versym == nil:
		return true
	case q.version != "":
		name := f.versionName(versym)
		return name == q.version || name == "" && !q.Dlsym && versym&versionHidden == 0
	case q.Dlsym:
		return versym&versionMask < oldest
	}
	return versym&versionMask <= oldest
}

// Definitions returns every version of a name that the file exports.
func (f *File) Definitions(name string) []Symbol {
	var all []Symbol
	f.named(name, Hash(name), func(index uint32) bool {
		if s := f.Symbol(index); s.Defined() && !s.Local() {
			all = append(all, s)
		}
		return true
	})
	return all
}
