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
	Indexes  []uint16 // by which symbols refer to each of Versions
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
	var names []string
	t := f.parseVersions(f.table(elf.DT_VERDEF), f.table(elf.DT_VERNEED), func(offset uint64, index uint16) string {
		names = append(names, make([]string, max(int(index)+1-len(names), 0))...)
		names[index] = cString(f.strtab, offset)
		return names[index]
	})
	t.names = names
	return t
}

// parseVersions asks for each name by its offset in the string table, and tells its
// DT_VERSYM index. That is zero for a library.
func (f *File) parseVersions(definitions, needs []byte, name func(offset uint64, index uint16) string) (t versionTables) {
	const mostToReserve = 256 // the counts in a file are only hints
	t.defined = slices.Grow(t.defined, int(min(f.Value(elf.DT_VERDEFNUM), mostToReserve)))
	t.needs = slices.Grow(t.needs, int(min(f.Value(elf.DT_VERNEEDNUM), mostToReserve)))
	budget := maxVersions
	for def := range t.chain(definitions, 20, &budget) {
		aux := from(def, uint64(u32(def[12:])))
		t.cut = t.cut || len(aux) < 4
		if len(aux) >= 4 && elf.DynamicVersionFlag(u16(def[2:]))&elf.VER_FLG_BASE == 0 {
			t.defined = append(t.defined, name(uint64(u32(aux)), u16(def[4:])&versionMask))
		}
	}
	for entry := range t.chain(needs, 16, &budget) {
		count := min(u16(entry[2:]), 32)
		need := VersionNeed{Library: name(uint64(u32(entry[4:])), 0), Versions: make([]string, 0, count), Indexes: make([]uint16, 0, count)}
		for aux := range t.chain(from(entry, uint64(u32(entry[8:]))), 16, &budget) {
			index := u16(aux[6:]) & versionMask
			version := name(uint64(u32(aux[8:])), index)
			need.Versions, need.Indexes = append(need.Versions, version), append(need.Indexes, index)
			if elf.DynamicVersionFlag(u16(aux[4:]))&elf.VER_FLG_WEAK != 0 {
				need.Weak = append(need.Weak, version)
			}
		}
		t.needs = append(t.needs, need)
	}
	return t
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

// UserOf finds a symbol that has one of the [VersionNeed.Indexes], or gives the zero Symbol.
func (f *File) UserOf(version uint16) Symbol {
	t := f.dyn()
	for index := range uint32(f.NumSymbols()) {
		if t.versymOf(index)&versionMask == version {
			return f.Symbol(index)
		}
	}
	return Symbol{}
}
