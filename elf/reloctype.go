package elf

import "debug/elf"

// RelocClass is what a relocation writes, on any machine.
type RelocClass uint8

// The classes of relocation. S is the symbol's address, A the addend and P the
// slot's address.
const (
	ClassOther         RelocClass = iota
	ClassNone                     // nothing
	ClassJumpSlot                 // S, perhaps lazily
	ClassGOTData                  // S
	ClassAbsolute                 // S + A
	ClassPCRelative               // S + A - P
	ClassCopy                     // the symbol's bytes
	ClassTLSModule                // the provider's module number
	ClassTLSOffset                // an offset into the provider's thread-local data
	ClassTLSStatic                // an offset from the thread pointer
	ClassTLSDescriptor            // a function and its argument
	ClassIRelative                // what the resolver at base + A returns
	ClassRelative                 // base + A
)

// TLS reports whether the class refers to thread-local data.
func (c RelocClass) TLS() bool { return ClassTLSModule <= c && c <= ClassTLSDescriptor }

// RelocType is one of a machine's dynamic relocation types.
type RelocType struct {
	Name  string // without the machine's prefix: "JUMP_SLOT"
	Class RelocClass
	Width int // bytes written; zero for a copy, which has its symbol's size
}

var otherReloc = RelocType{Name: "UNKNOWN"}

var amd64Relocs = [...]*RelocType{
	elf.R_X86_64_NONE:       {"NONE", ClassNone, 0},
	elf.R_X86_64_64:         {"64", ClassAbsolute, 8},
	elf.R_X86_64_PC32:       {"PC32", ClassPCRelative, 4},
	elf.R_X86_64_COPY:       {"COPY", ClassCopy, 0},
	elf.R_X86_64_GLOB_DAT:   {"GLOB_DAT", ClassGOTData, 8},
	elf.R_X86_64_JMP_SLOT:   {"JUMP_SLOT", ClassJumpSlot, 8},
	elf.R_X86_64_RELATIVE:   {"RELATIVE", ClassRelative, 8},
	elf.R_X86_64_32:         {"32", ClassAbsolute, 4},
	elf.R_X86_64_DTPMOD64:   {"DTPMOD64", ClassTLSModule, 8},
	elf.R_X86_64_DTPOFF64:   {"DTPOFF64", ClassTLSOffset, 8},
	elf.R_X86_64_TPOFF64:    {"TPOFF64", ClassTLSStatic, 8},
	elf.R_X86_64_SIZE32:     {"SIZE32", ClassOther, 4},
	elf.R_X86_64_SIZE64:     {"SIZE64", ClassOther, 8},
	elf.R_X86_64_TLSDESC:    {"TLSDESC", ClassTLSDescriptor, 16},
	elf.R_X86_64_IRELATIVE:  {"IRELATIVE", ClassIRelative, 8},
	elf.R_X86_64_RELATIVE64: {"RELATIVE64", ClassRelative, 8},
}

var i386Relocs = [...]*RelocType{
	elf.R_386_NONE:         {"NONE", ClassNone, 0},
	elf.R_386_32:           {"32", ClassAbsolute, 4},
	elf.R_386_PC32:         {"PC32", ClassPCRelative, 4},
	elf.R_386_COPY:         {"COPY", ClassCopy, 0},
	elf.R_386_GLOB_DAT:     {"GLOB_DAT", ClassGOTData, 4},
	elf.R_386_JMP_SLOT:     {"JUMP_SLOT", ClassJumpSlot, 4},
	elf.R_386_RELATIVE:     {"RELATIVE", ClassRelative, 4},
	elf.R_386_TLS_TPOFF:    {"TLS_TPOFF", ClassTLSStatic, 4},
	elf.R_386_TLS_DTPMOD32: {"TLS_DTPMOD32", ClassTLSModule, 4},
	elf.R_386_TLS_DTPOFF32: {"TLS_DTPOFF32", ClassTLSOffset, 4},
	elf.R_386_TLS_TPOFF32:  {"TLS_TPOFF32", ClassTLSStatic, 4},
	elf.R_386_SIZE32:       {"SIZE32", ClassOther, 4},
	elf.R_386_TLS_DESC:     {"TLS_DESC", ClassTLSDescriptor, 8},
	elf.R_386_IRELATIVE:    {"IRELATIVE", ClassIRelative, 4},
}

var arm64Relocs = [...]*RelocType{
	elf.R_AARCH64_NONE:         {"NONE", ClassNone, 0},
	elf.R_AARCH64_ABS64:        {"ABS64", ClassAbsolute, 8},
	elf.R_AARCH64_ABS32:        {"ABS32", ClassAbsolute, 4},
	elf.R_AARCH64_COPY:         {"COPY", ClassCopy, 0},
	elf.R_AARCH64_GLOB_DAT:     {"GLOB_DAT", ClassGOTData, 8},
	elf.R_AARCH64_JUMP_SLOT:    {"JUMP_SLOT", ClassJumpSlot, 8},
	elf.R_AARCH64_RELATIVE:     {"RELATIVE", ClassRelative, 8},
	elf.R_AARCH64_TLS_DTPMOD64: {"TLS_DTPMOD64", ClassTLSModule, 8},
	elf.R_AARCH64_TLS_DTPREL64: {"TLS_DTPREL64", ClassTLSOffset, 8},
	elf.R_AARCH64_TLS_TPREL64:  {"TLS_TPREL64", ClassTLSStatic, 8},
	elf.R_AARCH64_TLSDESC:      {"TLSDESC", ClassTLSDescriptor, 16},
	elf.R_AARCH64_IRELATIVE:    {"IRELATIVE", ClassIRelative, 8},
}

func relocType(machine Machine, number uint32) *RelocType {
	var types []*RelocType
	switch machine {
	case AMD64:
		types = amd64Relocs[:]
	case I386:
		types = i386Relocs[:]
	case ARM64:
		types = arm64Relocs[:]
	}
	if uint64(number) < uint64(len(types)) && types[number] != nil {
		return types[number]
	}
	return &otherReloc
}
