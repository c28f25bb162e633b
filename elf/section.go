package elf

import (
	"debug/elf"
	"slices"
)

// Section is an entry of the section header table, which the loader never reads.
type Section struct {
	Name                    string
	Type                    elf.SectionType
	Addr, Size              uint64
	Offset                  uint64
	Alloc, Write, Exec, TLS bool
	Compressed              bool

	link, info uint32
}

// Sections returns the section headers by index, or nil if there are none.
func (f *File) Sections() []Section { return *f.sections.get(f.readSections) }

// SectionsIn names the sections that occupy a segment.
func (f *File) SectionsIn(segment Segment) []string {
	var names []string
	for _, s := range f.Sections() {
		takesRoom := s.Alloc && s.Size > 0 && (!s.TLS || s.Type != elf.SHT_NOBITS)
		if takesRoom && s.Name != "" && segment.Range().Contains(s.Addr) {
			names = append(names, s.Name)
		}
	}
	return names
}

// DebugOnly reports whether the file is separate debug information: it has the sections of a
// program or library, and not their bytes. Its segments do not tell, since eu-strip copies them.
func (f *File) DebugOnly() bool {
	return slices.ContainsFunc(f.Sections(), func(s Section) bool {
		return s.Type == elf.SHT_NOBITS && (s.Name == ".text" || s.Name == ".dynamic")
	})
}

func (m fileBytes) readSections() []Section {
	size := m.pick(40, 64)
	offset := m.word(m.data[m.pick(32, 40):])
	table := from(m.data, offset)
	if offset == 0 || len(table) < size || int(u16(m.data[m.pick(46, 58):])) != size {
		return nil
	}
	// Numbers too large for the ELF header are kept in the first section's.
	first := m.section(table, nil)
	count, namesIndex := uint64(u16(m.data[m.pick(48, 60):])), uint64(u16(m.data[m.pick(50, 62):]))
	if count == 0 {
		count = first.Size
	}
	if namesIndex == uint64(elf.SHN_XINDEX) {
		namesIndex = uint64(first.link)
	}
	if count > uint64(len(table)/size) || namesIndex >= count {
		return nil
	}
	names := m.SectionBytes(m.section(table[int(namesIndex)*size:], nil))
	sections := make([]Section, count)
	for i := range sections {
		sections[i] = m.section(table[i*size:], names)
	}
	return sections
}

func (m fileBytes) section(b, names []byte) Section {
	flags := elf.SectionFlag(u32(b[8:]))
	return Section{
		Name:       cString(names, uint64(u32(b))),
		Type:       elf.SectionType(u32(b[4:])),
		Addr:       m.word(b[m.pick(12, 16):]),
		Offset:     m.word(b[m.pick(16, 24):]),
		Size:       m.word(b[m.pick(20, 32):]),
		Alloc:      flags&elf.SHF_ALLOC != 0,
		Write:      flags&elf.SHF_WRITE != 0,
		Exec:       flags&elf.SHF_EXECINSTR != 0,
		TLS:        flags&elf.SHF_TLS != 0,
		Compressed: flags&elf.SHF_COMPRESSED != 0,
		link:       u32(b[m.pick(24, 40):]),
		info:       u32(b[m.pick(28, 44):]),
	}
}

// SectionBytes gives what the file holds of a section, which is nothing for .bss, or for
// code in a separate debug file.
func (m fileBytes) SectionBytes(s Section) []byte {
	if s.Type == elf.SHT_NOBITS {
		return nil
	}
	return window(m.data, s.Offset, s.Size)
}

// symbolSection returns the first symbol table of a type, or an empty one.
func (m fileBytes) symbolSection(sections []Section, kind elf.SectionType) symbolTable {
	for _, s := range sections {
		if s.Type == kind && uint64(s.link) < uint64(len(sections)) {
			return symbolTable{fileBytes{m.SectionBytes(s), m.wide}, m.SectionBytes(sections[s.link])}
		}
	}
	return symbolTable{}
}
