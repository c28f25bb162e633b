package trace

import (
	"errors"
	"hash/crc32"
)

// The file format, which docs/trace-format.md describes.
const (
	// Version changes only when an older reader would misread a file. New kinds
	// and new fields do not change it.
	Version = 2

	magic        = "\x89ldtrace"
	preambleSize = len(magic) + 4 + 4 // the version, and a checksum
	frameSize    = 4 + 4 + 4          // a block's size and checksum, and a checksum of those
)

// The entries of a block.
const (
	entryName   = iota + 1 // bytes that join the table of names
	entryForget            // empties the table
	entryHeader
	entryRun // plus the run's class
)

// class is the sort of events that a run holds. A reader can pass over the runs
// that it has no use for.
type class uint8

const (
	classOrdinary class = iota
	classOutline        // the turns in the life of a process
	classEager          // eager bindings
)

func classOf(data Data) class {
	switch d := data.(type) {
	case *Bind:
		if !d.FirstCall() {
			return classEager
		}
	case *Exec, *ExecFailed, *Loader, *Fork, *Gap, *Message, *Crash, *Unfinished, *Exit, *Detach:
		return classOutline
	}
	return classOrdinary
}

// What follows a field's tag. The tag is the field's number, shifted left past this.
const (
	wireNumber    = iota // a signed varint
	wireReference        // a varint that says where the value is
	wireName             // a signed varint, added to the last index of this field
	wireList             // a varint count, and that many records

	wireBits  = 2
	maxFields = 1 << (8 - wireBits)
	endTag    = 0 // ends a record

	headerKind = 0xff // in place of an event's kind, before a Header
)

// Where a reference's value is.
const (
	referenceVariable = iota // among the run's values
	referenceNearby          // the same, added to the last of its kind
	referenceObject          // plus twice an object's place for its ID, and one more for an address in it
)

// The table of names starts again when it has reached either size, so that the
// memory of a recorder and of a reader stays flat.
const (
	maxNames     = 1 << 18
	maxNameBytes = 16 << 20
)

// MaxBatch bounds a [Batch], and the eager bindings that share a shape. One that differs from an
// earlier run's costs that many again.
const MaxBatch = 128

// The reader's limits.
const (
	maxBlock     = 128 << 20 // bytes, compressed or not
	maxNesting   = 16        // lists within lists
	maxForkDepth = 4096      // generations of fork without an exec

	// The events that are in memory at one time may take freeMemory, and
	// maxExpansion more for each byte of the file, up to maxMemory. A compiler
	// that has run before takes 10 kB of a file, and 12 MB of memory.
	freeMemory   = 512 << 20
	maxExpansion = 2000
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
