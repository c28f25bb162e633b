package unwind

import "slices"

// pageSize divides that of every machine.
const pageSize = 4096

// memory reads a process's words, a page at a time, because each read is a system call.
type memory struct {
	process  Process
	wordSize uint64
	pages    [2]page // the latest first; a frame can lie across two
}

type page struct {
	addr uint64
	data []byte // empty when it is not mapped
	read bool
}

func (m *memory) reset(p Process, wordSize uint64) {
	m.process, m.wordSize = p, wordSize
	for i := range m.pages {
		m.pages[i].read = false
	}
}

func (m *memory) page(addr uint64) []byte {
	latest := &m.pages[0]
	if !latest.read || latest.addr != addr {
		m.pages[0], m.pages[1] = m.pages[1], m.pages[0]
	}
	if !latest.read || latest.addr != addr {
		data := slices.Grow(latest.data[:0], pageSize)[:pageSize]
		*latest = page{addr: addr, data: data[:m.process.ReadSome(addr, data)], read: true}
	}
	return latest.data
}

func (m *memory) word(addr uint64) (uint64, bool) {
	var raw [8]byte
	for done := 0; done < int(m.wordSize); {
		at := addr + uint64(done)
		data := m.page(at &^ (pageSize - 1))
		if at%pageSize >= uint64(len(data)) {
			return 0, false
		}
		done += copy(raw[done:m.wordSize], data[at%pageSize:])
	}
	return littleEndian(raw[:]), true
}
