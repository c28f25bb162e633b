package machine

import (
	"encoding/binary"
	"slices"
)

const (
	exclusiveMask  = 0x3fc00000
	loadExclusive  = 0x08400000
	storeExclusive = 0x08000000
	// maxAtomic bounds the instructions from a load-exclusive to its store.
	maxAtomic = 12
)

// AtomicExits gives the ways out of the arm64 load-exclusive and store-exclusive
// pair that starts at pc, if one does. A stop between the two fails the store, so
// a thread that is stepped there tries again for ever.
func AtomicExits(read func(addr uint64, into []byte) int, pc uint64) []uint64 {
	// follow returns nil unless the way from addr leads to the store.
	var follow func(addr uint64, steps int) []uint64
	follow = func(addr uint64, steps int) []uint64 {
		code := make([]byte, arm64Size)
		inst, err := arm64Decode(code[:read(addr, code)], addr)
		switch kind := binary.LittleEndian.Uint32(code) & exclusiveMask; {
		case err != nil || steps > maxAtomic || (kind == loadExclusive) != (steps == 0):
			return nil
		case kind == storeExclusive:
			return []uint64{inst.End()}
		case inst.Flow == Next || inst.Flow == Nop:
			return follow(inst.End(), steps+1)
		case inst.Flow == Jump && inst.Target != 0:
			return follow(inst.Target, steps+1)
		case inst.Flow != Branch:
			return nil
		}
		if exits := follow(inst.End(), steps+1); exits != nil {
			return append(exits, inst.Target)
		}
		if exits := follow(inst.Target, steps+1); exits != nil {
			return append(exits, inst.End())
		}
		return nil
	}
	exits := slices.DeleteFunc(follow(pc, 0), func(exit uint64) bool { return exit == pc })
	slices.Sort(exits)
	return slices.Compact(exits)
}
