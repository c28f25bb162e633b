package rtld

import (
	"ldtui/elf"
	"ldtui/ptrace"
	"ldtui/ptrace/machine"
)

// lazyIndex gives the object and the index in its DT_JMPREL that a hit of the
// resolver is about. Each architecture's PLT names them in its own way.
func (im *image) lazyIndex(h *ptrace.Hit) (*object, int) {
	const relSize, reservedSlots = 8, 3
	switch arch := im.space.Arch; arch {
	case machine.I386:
		return im.objectOf(h.Args[1]), int(h.Args[2] / relSize)
	case machine.ARM64:
		o := im.objectAt(h.Args[2])
		if o == nil {
			return nil, 0
		}
		return o, int((h.Args[2]-o.Base-o.file.Value(elf.TagPLTGOT))/arch.WordSize) - reservedSlots
	}
	return im.objectOf(h.Args[1]), int(h.Args[2])
}
