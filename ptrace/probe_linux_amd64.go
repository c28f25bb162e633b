package ptrace

import (
	"encoding/binary"
	"unsafe"

	"ldtui/ptrace/machine"
)

// Constants that the probe routine shares with this file.
const (
	probeSaved = 11 * 8 // bytes that it pushes
	probeFrame = machine.ProbeFrame
	routineEnd = 0x0b0f0b0f0b0f0b0f // four ud2 mark its end
)

func probe() //nolint:unused // copied, never called

func probeAddress() unsafe.Pointer

func ticks() uint64

// processor tells the machine's processors apart.
func processor() uint32

// pause tells the processor that this is a spin loop.
func pause()

// probeRoutine returns the machine code of probe.
func probeRoutine() []byte {
	size := 0
	for binary.LittleEndian.Uint64(unsafe.Slice((*byte)(unsafe.Add(probeAddress(), size)), 8)) != routineEnd {
		size++
	}
	return unsafe.Slice((*byte)(probeAddress()), size)
}

// silentHit reads the hit of a probe that trapped instead of writing a record.
func (t *Tracer) silentHit(th *Thread, r *registers) {
	tagAddr := r.sp() + probeSaved + 8
	words, err := th.Process.Space.Words(tagAddr, 1+MaxArgs)
	if err == nil && words[0]&tagIndexMask < uint64(len(t.hooks)) {
		t.reportHit(Hit{Thread: th, Hook: t.hooks[words[0]&tagIndexMask], SP: tagAddr + probeFrame, Args: [MaxArgs]uint64(words[1:])})
	}
}
