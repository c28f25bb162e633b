package evidence

import (
	stdelf "debug/elf"
	"encoding/binary"
	"slices"
	"strings"

	"ldtui/elf"
	"ldtui/trace"
)

// maxCodeScanned bounds the bytes that a run searches for the uses of addresses.
const maxCodeScanned = 256 << 20

// splitAddresses tells, once a process has failed, of the user's functions that have two addresses. A fixed-address
// program makes its PLT entry the address of a function, and the library must get that from the loader too.
func (g *Gatherer) splitAddresses(p *process) {
	if p.program == nil || !p.program.own || !p.program.file.Fixed || p.program.file.Target.Machine != elf.AMD64 {
		return
	}
	s := g.scene(p, nil)
	scope := s.scope(s.program)
	s.revisit(func() {
		for symbol := range s.program.file.Imports() {
			if symbol.Value == 0 {
				continue
			}
			library := s.provider(scope, s.program, symbol)
			if library == nil || !library.own || g.codeScanned > maxCodeScanned {
				continue
			}
			g.codeScanned += library.FileSize
			own, _ := s.search.Rules().Import(symbol.Name, symbol.Version).In(library.file.File)
			if !own.Ifunc() && takesAddress(library.file.File, own.Value) {
				names := []string{strings.Clone(symbol.Name)}
				g.emit(&trace.Twins{Object: library.Object, Other: s.program.Object, Symbols: names, Addresses: true})
			}
		}
	})
}

// takesAddress reports whether an x86-64 file uses one of its addresses without a look-up: in a pointer, or in a lea.
func takesAddress(f *elf.File, addr uint64) bool {
	const relaSize, addend = 24, 16
	for table := f.Bytes(f.Value(stdelf.DT_RELA), f.Value(stdelf.DT_RELASZ)); len(table) >= relaSize; table = table[relaSize:] {
		if binary.LittleEndian.Uint64(table[addend:]) == addr {
			return true
		}
	}
	return refersTo(f, addr, 3, func(lea []byte) bool { return lea[0]&0xfb == 0x48 && lea[1] == 0x8d && lea[2]&0xc7 == 0x05 })
}

// refersTo reports whether x86 code has an instruction that ends in the distance to target, after an opcode of some size.
func refersTo(f *elf.File, target uint64, size int, isOpcode func([]byte) bool) bool {
	return slices.ContainsFunc(f.Segments, func(s elf.Segment) bool {
		code := f.Bytes(s.Addr, s.FileSize)
		for i := 0; s.Exec && i+size+4 <= len(code); i++ {
			if s.Addr+uint64(i+size+4)+uint64(int32(binary.LittleEndian.Uint32(code[i+size:]))) == target && isOpcode(code[i:]) {
				return true
			}
		}
		return false
	})
}
