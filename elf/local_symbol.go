package elf

import (
	"debug/elf"
	"encoding/binary"
)

// LocalSymbol gives the bytes that make a dynamic symbol a local one with a value, and the address that
// they belong at. A loader takes such a symbol as it stands, with no look-up. The name stays.
func (f *File) LocalSymbol(index uint32, value uint64, ifunc bool) (addr uint64, entry []byte) {
	const nameSize, anySection = 4, 1
	s := f.Symbol(index)
	kind := s.Type()
	if ifunc {
		kind = typeIfunc
	}
	attributes := binary.LittleEndian.AppendUint16([]byte{elf.ST_INFO(elf.STB_LOCAL, kind), s.other&^3 | byte(elf.STV_HIDDEN)}, anySection)
	addr = f.Value(elf.DT_SYMTAB) + uint64(index)*uint64(f.pick(elf.Sym32Size, elf.Sym64Size)) + nameSize
	if f.wide {
		return addr, binary.LittleEndian.AppendUint64(attributes, value)
	}
	entry = binary.LittleEndian.AppendUint32(nil, uint32(value))
	return addr, append(binary.LittleEndian.AppendUint32(entry, uint32(s.Size)), attributes...)
}
