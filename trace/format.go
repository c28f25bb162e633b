package trace

import (
	"errors"
	"hash/crc32"
)

// The file format, which docs/trace-format.md describes.
const (
	// Version changes only when an older reader would misread a file. New kinds
	// and new fields do not change it.
	Version = 1

	magic        = "\x89ldtrace"
	preambleSize = len(magic) + 4 + 4 // the version, and a checksum
	frameSize    = 4 + 4 + 4          // a block's size and checksum, and a checksum of those
)

// What follows a field's tag. The tag is the field's number, shifted left past this.
const (
	wireNumber  = iota // a signed varint
	wireAddress        // the same, added to the last address with this field number
	wireName           // a varint: 2×length before a new name, 2×index+1 for an old one
	wireList           // a varint count, and that many records

	wireBits  = 2
	maxFields = 1 << (8 - wireBits)
	endTag    = 0 // ends a record

	headerKind = 0xff // in place of an event's kind, before a Header
)

// The table of names starts again when it has reached either size, so that a
// recorder's memory stays flat.
const (
	maxNames     = 1 << 17
	maxNameBytes = 8 << 20
)

// The reader's limits.
const (
	maxBlock     = 128 << 20 // bytes, compressed or not
	maxNesting   = 16        // lists within lists
	maxForkDepth = 4096      // generations of fork without an exec

	// Events may take freeMemory, and maxExpansion more for each byte of the file,
	// up to maxMemory.
	freeMemory   = 512 << 20
	maxExpansion = 200
	maxMemory    = 4 << 30
)

// What can be wrong with a file. The last three can also be [Trace.Incomplete].
var (
	ErrNotTrace = errors.New("not an ldtui trace")
	ErrNewer    = errors.New("made by a newer ldtui")
	ErrCut      = errors.New("cut short")
	ErrDamaged  = errors.New("damaged")
	ErrTooLarge = errors.New("too large")
)

// checksum continues a CRC-32. Each of a file's checksums continues the one
// before, so a block that is missing or out of place is noticed too.
func checksum(previous uint32, data []byte) uint32 {
	return crc32.Update(previous, crc32.IEEETable, data)
}
