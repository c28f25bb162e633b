// Package scope decides which definition a look-up finds, as glibc's and musl's
// loaders do: the order of a scope, and what each file in it offers.
package scope

import (
	stdelf "debug/elf"
	"slices"

	"ldtui/elf"
)

// Rules are what differs between processes. The zero value is glibc's.
type Rules struct {
	Musl        bool
	DynamicWeak bool // LD_DYNAMIC_WEAK: a weak definition yields to a later strong one
}

// Query is a name to look up in one file after another.
type Query struct {
	rules     Rules
	reference elf.Symbol
	class     elf.RelocClass
	dlsym     bool
	hash      uint32
}

// Reference is the query that a relocation of a class makes for its symbol.
func (r Rules) Reference(symbol elf.Symbol, class elf.RelocClass) Query {
	return Query{rules: r, reference: symbol, class: class, hash: elf.Hash(symbol.Name)}
}

// Import is the query of a call. It finds the real definition of any name.
func (r Rules) Import(name, version string) Query {
	return r.Reference(elf.Symbol{Name: name, Version: version}, elf.ClassJumpSlot)
}

// Dlsym is the query of dlsym, or with a version of dlvsym.
func (r Rules) Dlsym(name, version string) Query {
	q := r.Reference(elf.Symbol{Name: name, Version: version}, elf.ClassGOTData)
	q.dlsym = true
	return q
}

// Verdict is what the loader makes of one symbol in a hash chain.
type Verdict string

// The verdicts.
const (
	OtherHash     Verdict = "other-hash"
	OtherName     Verdict = "other-name"
	NoDefinition  Verdict = "no-definition" // an import, or of a type that cannot be bound to
	OtherVersion  Verdict = "other-version"
	HiddenVersion Verdict = "hidden-version"  // name@V, which only a reference to V gets
	Fallback      Verdict = "default-version" // taken if the chain has no better
	Match         Verdict = "match"
)

// In finds the definition that a file offers.
func (q Query) In(f *elf.File) (elf.Symbol, bool) { return q.search(f, func(uint32, Verdict) {}) }

// search tells note of each symbol that it meets.
func (q Query) search(f *elf.File, note func(index uint32, v Verdict)) (elf.Symbol, bool) {
	var fallback elf.Symbol
	fallbacks := 0
	for index, sameHash := range f.Chain(f.Probe(q.reference.Name, q.hash)) {
		if !sameHash {
			note(index, OtherHash)
			continue
		}
		s := f.Symbol(index)
		verdict := q.judge(f, s)
		note(index, verdict)
		switch verdict {
		case Match:
			return s, !s.Local()
		case Fallback:
			fallback, fallbacks = s, fallbacks+1
		default:
		}
	}
	return fallback, fallbacks == 1 && !fallback.Local()
}

func (q Query) judge(f *elf.File, s elf.Symbol) Verdict {
	version := q.reference.Version
	switch {
	case s.Name != q.reference.Name:
		return OtherName
	case !q.canBindTo(s):
		return NoDefinition
	case q.rules.Musl && s.Hidden:
		return HiddenVersion
	case q.rules.Musl, s.Version == version:
		return Match
	case version != "":
		// A definition without a version serves any, but dlvsym takes it only from a file that has none.
		if s.Version == "" && !s.Hidden && (!q.dlsym || !f.Has(elf.TagVersym)) {
			return Match
		}
		return OtherVersion
	case s.Oldest && !q.dlsym: // the reference was linked before there were versions
		return Match
	case s.Hidden:
		return HiddenVersion
	}
	return Fallback
}

func (q Query) canBindTo(s elf.Symbol) bool {
	// A fixed-address program exports the PLT entry of an import as the function's address.
	if !s.Defined() && (q.class == elf.ClassJumpSlot || s.TLS()) {
		return false
	}
	if s.Value == 0 && !s.TLS() && (!s.Absolute() || q.rules.Musl) {
		return false
	}
	switch s.Type() {
	case stdelf.STT_NOTYPE, stdelf.STT_OBJECT, stdelf.STT_FUNC, stdelf.STT_COMMON, stdelf.STT_TLS:
		return true
	default:
		return s.Ifunc() && !q.rules.Musl
	}
}

// MissingVersions lists the versions that user requires of the library it calls
// name, and for lack of which the loader refuses it. musl checks none, and glibc
// only warns of a library that has no versions at all.
func (r Rules) MissingVersions(user *elf.File, name string, library *elf.File) (missing []string) {
	defined := library.DefinedVersions()
	for _, need := range user.RequiredVersions() {
		if need.Library != name || len(defined) == 0 || r.Musl {
			continue
		}
		for _, version := range need.Versions {
			if !slices.Contains(defined, version) && !slices.Contains(need.Weak, version) && version != library.Soname() {
				missing = append(missing, version)
			}
		}
	}
	return missing
}
