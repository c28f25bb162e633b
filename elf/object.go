package elf

import (
	"debug/elf"
	"slices"
	"strconv"
	"strings"
)

// Object is a relocatable object (.o), which only the link editor reads.
type Object struct {
	Target   Target
	Sections []Section // by index
	Symbols  []Symbol  // by index; one that stands for a section has its name

	fileBytes
	largeIndices []byte // the section numbers that do not fit in a symbol
}

// PendingReloc is a place in an object that the link editor has yet to fill in.
type PendingReloc struct {
	Section string `json:"section"`
	Offset  uint64 `json:"offset"`
	Type    string `json:"type"` // without the machine's prefix: "PLT32"
	Symbol  string `json:"symbol"`
	Addend  int64  `json:"addend"` // zero where the place itself holds it, as on i386
}

// ParseObject reads a relocatable object from its bytes, which it keeps.
// Anything else gives a [*FormatError].
func ParseObject(data []byte) (*Object, error) {
	h, err := readHeader(data)
	if err != nil {
		return nil, err
	}
	if h.kind != elf.ET_REL {
		return nil, &FormatError{KindOther, "an ELF file, but not a relocatable object"}
	}
	o := &Object{Target: h.target, Sections: h.readSections(), fileBytes: h.fileBytes}
	if o.Sections == nil {
		return nil, damaged("its section headers are missing or cut short")
	}
	if i := slices.IndexFunc(o.Sections, func(s Section) bool { return s.Type == elf.SHT_SYMTAB_SHNDX }); i >= 0 {
		o.largeIndices = o.SectionBytes(o.Sections[i])
	}
	table := o.symbolSection(o.Sections, elf.SHT_SYMTAB)
	o.Symbols = make([]Symbol, table.len())
	for i := range table.len() {
		s := table.staticSymbol(i)
		if s.Type() == elf.STT_SECTION {
			s.Name = o.SectionOf(s)
		}
		o.Symbols[i] = s
	}
	return o, nil
}

// SectionOf names the section that holds a symbol: "ABS" or "COMMON" for those
// that have none, and empty for an undefined one.
func (o *Object) SectionOf(s Symbol) string {
	index := uint64(s.Section)
	switch s.Section {
	case elf.SHN_ABS:
		return "ABS"
	case elf.SHN_COMMON:
		return "COMMON"
	case elf.SHN_XINDEX:
		if b := from(o.largeIndices, 4*uint64(s.Index)); len(b) >= 4 {
			index = uint64(u32(b))
		}
	}
	return o.sectionName(index)
}

func (o *Object) sectionName(index uint64) string {
	if index < uint64(len(o.Sections)) {
		return o.Sections[index].Name
	}
	return ""
}

// Relocs lists the object's relocations, section by section.
func (o *Object) Relocs() []PendingReloc {
	var relocs []PendingReloc
	budget := uint64(len(o.data)) // sections that overlap must not multiply the work
	for _, s := range o.Sections {
		if s.Type != elf.SHT_REL && s.Type != elf.SHT_RELA {
			continue
		}
		table := relocTable{fileBytes{window(o.SectionBytes(s), 0, budget), o.wide}, s.Type == elf.SHT_RELA}
		budget -= uint64(len(table.data))
		for i := range table.len() {
			b := table.data[i*table.entrySize():]
			symbol, number := table.info(b)
			pending := PendingReloc{
				Section: o.sectionName(uint64(s.info)), Offset: table.word(b), Type: o.typeName(number), Addend: table.addend(b),
			}
			if uint64(symbol) < uint64(len(o.Symbols)) {
				pending.Symbol = o.Symbols[symbol].Name
			}
			relocs = append(relocs, pending)
		}
	}
	return relocs
}

func (o *Object) typeName(number uint32) string {
	switch o.Target.Machine {
	case AMD64:
		return strings.TrimPrefix(elf.R_X86_64(number).String(), "R_X86_64_")
	case I386:
		return strings.TrimPrefix(elf.R_386(number).String(), "R_386_")
	case ARM64:
		return strings.TrimPrefix(elf.R_AARCH64(number).String(), "R_AARCH64_")
	default:
		return strconv.FormatUint(uint64(number), 10)
	}
}
