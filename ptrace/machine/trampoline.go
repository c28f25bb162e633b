package machine

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
	"sort"
)

// The stack of an x86-64 probe, from the program's stack pointer down: the red
// zone, ProbeArgs words, the tag, and the return address into the trampoline.
const (
	RedZone   = 128
	ProbeArgs = 7
	// ProbeFrame is the distance from the tag up to the program's stack pointer.
	ProbeFrame = RedZone + 8*ProbeArgs + 8
)

// Probe is a call to the recording routine, made before one instruction.
type Probe struct {
	Site uint64
	Tag  uint32
	Args []Operand // at most ProbeArgs; registers among them may be changed by the routine
}

// Patch is a change to a program's code.
type Patch struct {
	Addr     uint64
	Old, New []byte
}

// Trampolines is the x86-64 code that serves a set of probes.
type Trampolines struct {
	Code    []byte
	Patches []Patch // the jumps into Code
	Moves   []Move
	Pads    map[uint64]uint64 // the window that each pad serves
}

// Move is an instruction's place in a trampoline, and where it came from.
type Move struct{ At, Origin uint64 }

// Origin tells where the instruction at an address came from, or zero if it is no moved one.
func (t *Trampolines) Origin(at uint64) uint64 {
	if i := slices.IndexFunc(t.Moves, func(m Move) bool { return m.At == at }); i >= 0 {
		return t.Moves[i].Origin
	}
	return 0
}

// assembler writes trampolines. Sites, windows and branch targets are file
// addresses; at and routine are relative to the same bias.
type assembler struct {
	at, routine uint64
	probes      []Probe
	detours     map[uint64]uint64 // the way to each site that could not move
	code        []byte
	err         error
}

// Assemble writes the trampolines for probes in a file loaded at bias. The code
// is to lie at address at, and calls routine. Windows and probes are in address order.
func Assemble(windows []Window, probes []Probe, bias, at, routine uint64) (Trampolines, error) {
	a := assembler{at: at - bias, routine: routine - bias, probes: probes, detours: map[uint64]uint64{}}
	const usualSize = 80 // of the code for one probe
	a.code = make([]byte, 0, usualSize*len(probes))
	for _, probe := range probes {
		i := sort.Search(len(windows), func(i int) bool { return windows[i].End() > probe.Site })
		if _, done := a.detours[probe.Site]; !done && (i == len(windows) || probe.Site < windows[i].Addr()) {
			a.detours[probe.Site] = a.here()
			a.callProbes(probe.Site)
			a.move(Inst{Flow: Jump, Target: probe.Site})
		}
	}
	t := Trampolines{Patches: make([]Patch, 0, len(windows)), Moves: make([]Move, 0, 3*len(windows)), Pads: map[uint64]uint64{}}
	jumps := make(map[uint64][]byte, len(windows))
	for _, window := range windows {
		from := cmp.Or(window.Pad, window.Addr())
		jumps[from] = a.relocate(Inst{Flow: Jump, Target: a.here()}, from)
		if window.Pad != 0 {
			jumps[window.Addr()] = []byte{opShortJump, byte(window.Pad - window.Addr() - shortJumpSize)}
			t.Pads[window.Pad+bias] = window.Addr() + bias
		}
		for _, inst := range window.Insts {
			a.callProbes(inst.Addr)
			t.Moves = append(t.Moves, Move{a.here() + bias, inst.Addr + bias})
			inst.Target = a.wayTo(inst.Target)
			a.move(inst)
		}
		a.move(Inst{Flow: Jump, Target: a.wayTo(window.End())})
	}
	for _, window := range windows {
		patch := Patch{Addr: window.Addr() + bias, New: jumps[window.Addr()]}
		if pad := window.Addr() + jumpSize; t.Pads[pad+bias] != 0 {
			patch.New = append(patch.New, jumps[pad]...)
		}
		for _, inst := range window.Insts {
			patch.Old = append(patch.Old, inst.Code...)
		}
		patch.Old = patch.Old[:len(patch.New)]
		t.Patches = append(t.Patches, patch)
	}
	t.Code = a.code
	return t, a.err
}

func (a *assembler) here() uint64 { return a.at + uint64(len(a.code)) }

func (a *assembler) wayTo(addr uint64) uint64 {
	if detour, ok := a.detours[addr]; ok {
		return detour
	}
	return addr
}

func (a *assembler) relocate(inst Inst, to uint64) []byte {
	code, err := AMD64.Relocate(inst, to)
	if err != nil {
		a.err = err
	}
	return code
}

func (a *assembler) move(inst Inst) { a.code = append(a.code, a.relocate(inst, a.here())...) }

// callProbes writes each probe of a site. None of it changes the flags.
func (a *assembler) callProbes(site uint64) {
	first := sort.Search(len(a.probes), func(i int) bool { return a.probes[i].Site >= site })
	for _, probe := range a.probes[first:] {
		if probe.Site != site {
			return
		}
		depth := int32(RedZone + 8*(ProbeArgs-len(probe.Args)))
		a.moveStack(-depth)
		for _, arg := range slices.Backward(probe.Args) {
			if arg.Base == SP {
				arg.Disp += depth
			}
			a.push(arg)
			depth += 8
		}
		a.code = binary.LittleEndian.AppendUint32(append(a.code, 0x68), probe.Tag) // push tag
		a.move(Inst{Flow: Call, Target: a.routine})

		skip := int32(8) // the tag
		for _, arg := range probe.Args {
			if depth -= 8; arg.Memory {
				skip += 8
				continue
			}
			a.moveStack(skip)
			a.register(0x58, arg.Base) // pop
			skip = 0
		}
		a.moveStack(skip + depth)
	}
}

// moveStack writes lea rsp, [rsp+by].
func (a *assembler) moveStack(by int32) {
	if by != 0 {
		a.code = binary.LittleEndian.AppendUint32(append(a.code, 0x48, opLea, 0xa4, 0x24), uint32(by))
	}
}

// register writes a one-byte instruction that holds its register in the opcode.
func (a *assembler) register(opcode byte, r Reg) {
	if r >= R8 {
		a.code = append(a.code, 0x41) // REX.B
	}
	a.code = append(a.code, opcode|byte(r-AX)&7)
}

func (a *assembler) push(arg Operand) {
	if !arg.Memory {
		a.register(0x50, arg.Base)
		return
	}
	base, index, scale := byte(arg.Base-AX), byte(SP-AX), byte(0) // SP as the index means none
	if arg.Index != 0 {
		index, scale = byte(arg.Index-AX), byte(bits.TrailingZeros8(arg.Scale))
	}
	const pushWithSIB = 0xb4 // ModRM: a 32-bit displacement, /6, and a SIB byte
	rex, sib := 0x40|index>>3<<1|base>>3, scale<<6|index&7<<3|base&7
	a.code = binary.LittleEndian.AppendUint32(append(a.code, rex, opIndirect, pushWithSIB, sib), uint32(arg.Disp))
}
