package ptrace

import (
	"bytes"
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

// copyByte is the instruction with which the routine reads a hook's text.
var copyByte = []byte{0x8a, 0x04, 0x0e} // mov al, [rsi+rcx]

// cutTextShort reports whether a fault came from a probe that was given a bad string,
// and if so ends the string there. The program then meets the fault in its own code.
func (th *Thread) cutTextShort() bool {
	space, routine := th.Process.Space, probeRoutine()
	r, err := th.registers()
	offset := r.Rip - space.area - configSize
	if err != nil || space.area == 0 || offset >= uint64(len(routine)) || !bytes.HasPrefix(routine[offset:], copyByte) {
		return false
	}
	r.Rax, r.Rip = 0, r.Rip+uint64(len(copyByte))
	return th.setRegisters(&r) == nil
}

// silentHit reads the hit of a probe that trapped instead of writing a record.
func (t *Tracer) silentHit(th *Thread, r *registers) {
	tagAddr := r.sp() + probeSaved + 8
	words, err := th.Process.Space.Words(tagAddr, 1+MaxArgs)
	if err == nil && words[0]&tagIndexMask < uint64(len(t.hooks)) {
		t.reportHit(Hit{Thread: th, Hook: t.hooks[words[0]&tagIndexMask], SP: tagAddr + probeFrame, Args: [MaxArgs]uint64(words[1:])})
	}
}
