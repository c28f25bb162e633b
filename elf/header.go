package elf

import (
	"bytes"
	"debug/elf"
	"math/bits"
	"strings"
)

// Machine is an instruction set.
type Machine = elf.Machine

// The machines whose relocations and PLT this package understands.
const (
	AMD64 = elf.EM_X86_64
	I386  = elf.EM_386
	ARM64 = elf.EM_AARCH64
)

// Target is the kind of process that a file was built for.
type Target struct {
	Machine   Machine
	Bits      int // 32 or 64
	BigEndian bool
}

// WordSize is the size of an address in bytes.
func (t Target) WordSize() int { return t.Bits / 8 }

// String names the machine as distributions do: "x86-64", "i386", "aarch64".
func (t Target) String() string {
	name := strings.ToLower(strings.TrimPrefix(t.Machine.String(), "EM_"))
	switch {
	case t.Machine == AMD64 && t.Bits == 32:
		name = "x32"
	case t.Machine == AMD64:
		name = "x86-64"
	case t.Machine == I386:
		name = "i386"
	case t.Machine == elf.EM_S390 && t.Bits == 64:
		name = "s390x"
	case !strings.HasPrefix(t.Machine.String(), "EM_") || strings.Contains(name, "+"):
		name = "an unknown machine"
	}
	if t.BigEndian {
		name += " (big-endian)"
	}
	return name
}

const magic = elf.ELFMAG

// header is the ELF header, less the section table's fields.
type header struct {
	fileBytes
	target       Target
	kind         elf.Type
	entry, phoff uint64
	phentsize    int
	phnum        int
}

func readHeader(data []byte) (header, error) {
	if !bytes.HasPrefix(data, []byte(magic)) {
		return header{}, identify(data)
	}
	wide := len(data) > elf.EI_CLASS && elf.Class(data[elf.EI_CLASS]) == elf.ELFCLASS64
	h := header{fileBytes: fileBytes{data, wide}}
	if size := h.pick(52, 64); len(data) < size {
		return header{}, truncated(uint64(len(data)), uint64(size))
	}
	h.target = Target{Machine: Machine(u16(data[18:])), Bits: h.pick(32, 64)}
	switch order := elf.Data(data[elf.EI_DATA]); {
	case !wide && elf.Class(data[elf.EI_CLASS]) != elf.ELFCLASS32:
		return header{}, damaged("it is neither 32-bit nor 64-bit")
	case order == elf.ELFDATA2MSB:
		h.target.BigEndian = true
		h.target.Machine = Machine(bits.ReverseBytes16(uint16(h.target.Machine)))
		return header{}, &FormatError{KindForeign, describeTarget(h.target)}
	case order != elf.ELFDATA2LSB:
		return header{}, damaged("its byte order is unknown")
	}
	h.kind = elf.Type(u16(data[16:]))
	h.entry = h.word(data[24:])
	h.phoff = h.word(data[h.pick(28, 32):])
	h.phentsize = int(u16(data[h.pick(42, 54):]))
	h.phnum = int(u16(data[h.pick(44, 56):]))
	return h, nil
}
