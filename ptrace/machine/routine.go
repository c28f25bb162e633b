package machine

import (
	_ "embed"
	"encoding/binary"
)

//go:generate go test -run TestTheRoutinesAreBuiltFromTheirSource -update

var (
	//go:embed routine/x86-64.bin
	amd64Routine []byte
	//go:embed routine/i386.bin
	i386Routine []byte
	//go:embed routine/aarch64.bin
	arm64Routine []byte
)

// ConfigSize is the room at the start of a [Routine] for its settings.
const ConfigSize = 32

// Routine is routine/probe.c, compiled to run at any address. Its settings are followed by four numbers.
type Routine []byte

func (r Routine) header(i int) uint64 { return uint64(binary.LittleEndian.Uint32(r[ConfigSize+4*i:])) }

func (r Routine) entry() uint64 { return r.header(0) }

// LoadByte is the offset of the instruction that reads a hook's text into the result register.
func (r Routine) LoadByte() uint64 { return r.header(1) }

// CompareSwap is the offset of a function that cannot be single-stepped, or zero. It takes
// the address of 32 bits, their expected value and their new one, and returns what they were.
func (r Routine) CompareSwap() uint64 { return r.header(2) }

// SavedDepth is how far below the program's stack pointer its registers lie, in order, while the routine runs.
// Its return address follows them.
func (r Routine) SavedDepth() uint64 { return r.header(3) }
