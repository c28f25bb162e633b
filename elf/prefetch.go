package elf

// Prefetch brings into the processor's cache what [File.Symbol], [File.Word] and
// [PLT.Stub] will read for the relocations. Those miss the cache one after another, where
// the short loops here miss it side by side. The result only keeps the reads from being dropped.
func (f *File) Prefetch(relocs []Reloc) (sum byte) {
	const cacheLine = 64
	t := f.dyn()
	symbols, size := &t.symbols, uint64(f.pick(16, 24))
	for i := range relocs {
		index := uint64(relocs[i].Symbol)
		sum += byteAt(symbols.data, index*size) + byteAt(t.versym, 2*index)
	}
	for i := range relocs {
		if index := relocs[i].Symbol; index < symbols.len() {
			name := symbols.nameOffset(index)
			sum += byteAt(symbols.names, name) + byteAt(symbols.names, name+cacheLine)
		}
	}
	if len(f.Segments) > 0 { // slots lie in the last segment, with few exceptions
		last := f.Segments[len(f.Segments)-1]
		for i := range relocs {
			sum += byteAt(f.data, relocs[i].Offset-last.Addr+last.Offset)
		}
	}
	stubs := f.PLT().Stubs
	for i := range relocs {
		if fromEnd := t.pltRelocs.len() - int(relocs[i].Index); fromEnd > 0 && fromEnd <= len(stubs) {
			sum += byte(stubs[len(stubs)-fromEnd].Slot)
		}
	}
	return sum
}

func byteAt(data []byte, offset uint64) byte {
	if offset < uint64(len(data)) {
		return data[offset]
	}
	return 0
}
