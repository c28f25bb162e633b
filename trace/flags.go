package trace

import (
	"math/bits"
	"strconv"
	"strings"
)

// MapFlags is the flags argument of mmap, which is the same on every supported
// machine.
type MapFlags uint32

// String gives the flags as C spells them, such as "MAP_PRIVATE|MAP_FIXED".
func (f MapFlags) String() string {
	return joinFlags(uint32(f), &[32]string{
		0: "MAP_SHARED", 1: "MAP_PRIVATE", 4: "MAP_FIXED", 5: "MAP_ANONYMOUS", 8: "MAP_GROWSDOWN",
		11: "MAP_DENYWRITE", 14: "MAP_NORESERVE", 15: "MAP_POPULATE", 17: "MAP_STACK", 20: "MAP_FIXED_NOREPLACE",
	})
}

// String gives the flags as C spells them, such as "RTLD_NOW|RTLD_GLOBAL".
func (f OpenFlags) String() string {
	return joinFlags(uint32(f), &[32]string{
		0: "RTLD_LAZY", 1: "RTLD_NOW", 2: "RTLD_NOLOAD", 3: "RTLD_DEEPBIND", 8: "RTLD_GLOBAL", 12: "RTLD_NODELETE",
	})
}

// String gives the flags as words, such as "lazy|weak".
func (f BindFlags) String() string {
	return joinFlags(uint32(f), &[32]string{"lazy", "weak", "ifunc", "unique", "inferred", "found", "foreign", "unwritten"})
}

// joinFlags takes a name for each bit, and shows in hex the bits that have none.
func joinFlags(flags uint32, names *[32]string) string {
	parts := make([]string, 0, 8)
	var unnamed uint64
	for ; flags != 0; flags &= flags - 1 {
		if bit := bits.TrailingZeros32(flags); names[bit] != "" {
			parts = append(parts, names[bit])
		} else {
			unnamed |= 1 << bit
		}
	}
	if unnamed != 0 {
		parts = append(parts, "0x"+strconv.FormatUint(unnamed, 16))
	}
	return strings.Join(parts, "|")
}
