package elf

import (
	"debug/elf"
	"iter"
	"slices"
)

// VersionNeed lists the symbol versions that a file requires of one library.
type VersionNeed struct {
	Library  string
	Versions []string
	Weak     []string // those of Versions whose absence is no error
}

const (
	versionHidden = 0x8000 // in DT_VERSYM: not the default version of its name
	versionMask   = 0x7fff
	firstVersion  = 2 // 0 and 1 mean "local" and "global"

	// maxVersions is as many as a DT_VERSYM entry can tell apart.
	maxVersions = versionMask + 1
)

type versionTables struct {
	defined []string
	needs   []VersionNeed
	names   []string // by DT_VERSYM index
	cut     bool     // a chain ran out of its table
}

// DefinedVersions lists the symbol versions that the file defines, less the
// base version that only names the file.
func (f *File) DefinedVersions() []string { return f.versions.get(f.readVersions).defined }

// RequiredVersions lists the symbol versions that the file needs, by library.
func (f *File) RequiredVersions() []VersionNeed { return f.versions.get(f.readVersions).needs }

func (f *File) readVersions() versionTables {
	names := f.dyn().symbols.names
	return readVersions(f.table(elf.DT_VERDEF), f.table(elf.DT_VERNEED), func(offset uint64) string { return cString(names, offset) })
}

func readVersions(definitions, needs []byte, nameAt func(offset uint64) string) (t versionTables) {
	budget := maxVersions
	for def := range t.chain(definitions, 20, &budget) {
		aux := from(def, uint64(u32(def[12:])))
		t.cut = t.cut || len(aux) < 4
		if len(aux) >= 4 && elf.DynamicVersionFlag(u16(def[2:]))&elf.VER_FLG_BASE == 0 {
			t.defined = append(t.defined, t.add(u16(def[4:]), nameAt(uint64(u32(aux)))))
		}
	}
	for entry := range t.chain(needs, 16, &budget) {
		need := VersionNeed{Library: nameAt(uint64(u32(entry[4:])))}
		for aux := range t.chain(from(entry, uint64(u32(entry[8:]))), 16, &budget) {
			name := t.add(u16(aux[6:]), nameAt(uint64(u32(aux[8:]))))
			need.Versions = append(need.Versions, name)
			if elf.DynamicVersionFlag(u16(aux[4:]))&elf.VER_FLG_WEAK != 0 {
				need.Weak = append(need.Weak, name)
			}
		}
		t.needs = append(t.needs, need)
	}
	return t
}

func (t *versionTables) add(index uint16, name string) string {
	i := int(index & versionMask)
	if i >= len(t.names) {
		t.names = append(t.names, make([]string, max(i+1-len(t.names), 8))...)
	}
	t.names[i] = name
	return name
}

// chain yields linked records, each of which ends with the distance to the next.
func (t *versionTables) chain(b []byte, size int, budget *int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for len(b) >= size && *budget > 0 {
			*budget--
			next := u32(b[size-4:])
			if !yield(b) || next == 0 {
				return
			}
			b = from(b, uint64(next))
		}
		t.cut = t.cut || b != nil
	}
}

// versymOf returns a symbol's DT_VERSYM entry: zero in a file without versions.
func (t *dynamicTables) versymOf(index uint32) uint16 {
	if b := from(t.versym, 2*uint64(index)); len(b) >= 2 {
		return u16(b)
	}
	return 0
}

func (f *File) versionName(versym uint16) string {
	if i := int(versym & versionMask); i >= firstVersion {
		if names := f.versions.get(f.readVersions).names; i < len(names) {
			return names[i]
		}
	}
	return ""
}

// UserOf finds a symbol that has a version, or gives the zero Symbol.
func (f *File) UserOf(version string) Symbol {
	t, wanted := f.dyn(), slices.Index(f.versions.get(f.readVersions).names, version)
	for index := range uint32(f.NumSymbols()) {
		if int(t.versymOf(index)&versionMask) == wanted {
			return f.Symbol(index)
		}
	}
	return Symbol{}
}
