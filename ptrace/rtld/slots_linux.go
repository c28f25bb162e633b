package rtld

import "ldtui/ptrace"

const chunkSize = 4096

// slotReader reads an object's slots, fetching each page that has any once. Its
// buffers serve one object after another.
type slotReader struct {
	space  *ptrace.Space
	chunks map[uint64][]byte
	free   [][]byte

	lastAddr uint64
	last     []byte
}

// of readies the reader for a process's memory as it is now.
func (r *slotReader) of(space *ptrace.Space) *slotReader {
	for _, chunk := range r.chunks {
		r.free = append(r.free, chunk[:chunkSize])
	}
	r.space, r.chunks, r.last = space, map[uint64][]byte{}, nil
	return r
}

// read reads a slot of up to a word.
func (r *slotReader) read(addr uint64, width int) (value uint64, ok bool) {
	width = min(width, int(r.space.Arch.WordSize))
	start, offset := addr&^(chunkSize-1), int(addr%chunkSize)
	if offset+width > chunkSize {
		raw := make([]byte, width)
		err := r.space.Read(addr, raw)
		return ptrace.Uint(raw), err == nil
	}
	if r.last == nil || r.lastAddr != start {
		r.lastAddr, r.last = start, r.chunk(start)
	}
	if offset+width > len(r.last) {
		return 0, false
	}
	return ptrace.Uint(r.last[offset : offset+width]), true
}

func (r *slotReader) chunk(start uint64) []byte {
	chunk, ok := r.chunks[start]
	if ok {
		return chunk
	}
	if n := len(r.free); n > 0 {
		chunk, r.free = r.free[n-1], r.free[:n-1]
	} else {
		chunk = make([]byte, chunkSize)
	}
	r.chunks[start] = chunk[:r.space.ReadSome(start, chunk)]
	return r.chunks[start]
}

// anyWritten reports whether the loader has begun to relocate an object.
func (r *slotReader) anyWritten(space *ptrace.Space, o *object) bool {
	r.of(space)
	written := func(addr uint64) bool {
		value, ok := r.read(o.Base+addr, int(space.Arch.WordSize))
		return ok && value != o.file.Word(addr)
	}
	if array := o.file.InitArray(); array.Size() > 0 && written(array.Start) {
		return true
	}
	for reloc := range o.file.Relocs() {
		if written(reloc.Offset) {
			return true
		}
	}
	return false
}
