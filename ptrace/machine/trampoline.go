package machine

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sort"
)

const (
	// RedZone is how much of the stack below its pointer a program may be using, on any architecture.
	RedZone = 128
	// ProbeArgs is the most operands that a probe can read.
	ProbeArgs = 7
)

// patcher is what an architecture must know to have probes. Its methods take addresses in the process.
type patcher interface {
	windows(f *Function, sites []uint64) (windows []Window, missed []uint64)
	// toPad leads from the start of a window to its pad.
	toPad(w Window) []byte
	// divert leads from a window, or from its pad, to its trampoline.
	divert(w Window, from, to uint64) ([]byte, error)
	// move appends code that does what inst does in place. code starts at addr.
	move(code []byte, addr uint64, inst Inst) ([]byte, error)
	// callRoutine appends a call that changes no register or flag. The routine finds site after its return address.
	callRoutine(code []byte, addr, routine uint64, site []byte) ([]byte, error)
}

// Probe is a call to the [Routine], made before one instruction.
type Probe struct {
	Site uint64
	Tag  uint32
	Args []Operand // at most ProbeArgs
}

// appendSite writes the routine's struct site.
func (p Probe) appendSite(site []byte) []byte {
	site = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(site, p.Tag), uint32(len(p.Args)))
	for _, arg := range p.Args {
		var memory byte
		if arg.Memory {
			memory = 1
		}
		site = binary.LittleEndian.AppendUint32(append(site, byte(arg.Base), byte(arg.Index), arg.Scale, memory), uint32(arg.Disp))
	}
	return site
}

// Patch is a change to a program's code.
type Patch struct {
	Addr     uint64
	Old, New []byte
}

// Trampolines is the code that serves a set of probes.
type Trampolines struct {
	Code    []byte
	Patches []Patch // the jumps into Code
	Moves   []Move
	Calls   []Move            // where each call of the routine begins, and its site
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

// Caller gives the site of the probe whose call of the routine returns to an address, or zero.
func (t *Trampolines) Caller(returnsTo uint64) uint64 {
	const longestCall = 16
	if i := slices.IndexFunc(t.Calls, func(m Move) bool { return returnsTo-m.At < longestCall }); i >= 0 {
		return t.Calls[i].Origin
	}
	return 0
}

// assembler writes trampolines. Sites, windows and branch targets are addresses in the file.
type assembler struct {
	patcher
	bias, at, routine uint64
	probes            []Probe
	detours           map[uint64]uint64 // the way to each site that could not move
	calls             []Move
	code, site        []byte
	err               error
}

// Assemble writes the trampolines for probes in a file loaded at bias. The code is to lie at address at,
// and the Routine lies at routine. Windows and probes are in address order. The error is
// [ErrImmovable] if the code would be too far from the file.
func (arch *Arch) Assemble(windows []Window, probes []Probe, bias, at, routine uint64) (Trampolines, error) {
	const usualSize = 80 // of the code for one probe
	a := assembler{
		patcher: arch.patcher, bias: bias, at: at, routine: routine + arch.Routine.entry(),
		probes: probes, detours: map[uint64]uint64{}, code: make([]byte, 0, usualSize*len(probes)),
	}
	for _, probe := range probes {
		i := sort.Search(len(windows), func(i int) bool { return windows[i].End() > probe.Site })
		if _, done := a.detours[probe.Site]; !done && (i == len(windows) || probe.Site < windows[i].Addr()) {
			a.detours[probe.Site] = a.here()
			a.callProbes(probe.Site)
			a.jump(probe.Site + bias)
		}
	}
	t := Trampolines{Patches: make([]Patch, 0, len(windows)), Moves: make([]Move, 0, 3*len(windows)), Pads: map[uint64]uint64{}}
	jumps := make(map[uint64][]byte, len(windows))
	for _, window := range windows {
		from := cmp.Or(window.Pad, window.Addr())
		jumps[from] = a.check(a.divert(window, from+bias, a.here()))
		if window.Pad != 0 {
			jumps[window.Addr()] = a.toPad(window)
			t.Pads[window.Pad+bias] = window.Addr() + bias
		}
		for _, inst := range window.Insts {
			a.callProbes(inst.Addr)
			t.Moves = append(t.Moves, Move{a.here(), inst.Addr + bias})
			a.code = a.check(a.move(a.code, a.at, a.loaded(inst)))
		}
		a.jump(a.wayTo(window.End()))
	}
	for _, window := range windows {
		patch := Patch{Addr: window.Addr() + bias, New: jumps[window.Addr()]}
		if pad := window.Addr() + uint64(len(patch.New)); t.Pads[pad+bias] != 0 {
			patch.New = append(patch.New, jumps[pad]...)
		}
		for _, inst := range window.Insts {
			patch.Old = append(patch.Old, inst.Code...)
		}
		patch.Old = patch.Old[:len(patch.New)]
		t.Patches = append(t.Patches, patch)
	}
	t.Code, t.Calls = a.code, a.calls
	return t, a.err
}

func (a *assembler) here() uint64 { return a.at + uint64(len(a.code)) }

func (a *assembler) check(code []byte, err error) []byte {
	a.err = cmp.Or(a.err, err)
	return code
}

// wayTo gives the address in the process at which to go on to one in the file.
func (a *assembler) wayTo(addr uint64) uint64 { return cmp.Or(a.detours[addr], addr+a.bias) }

// loaded gives an instruction of the file the addresses that it has in the process.
func (a *assembler) loaded(inst Inst) Inst {
	inst.Addr += a.bias
	if inst.Target != 0 {
		inst.Target = a.wayTo(inst.Target)
	}
	if inst.Ref != 0 || inst.FormsAddress() {
		inst.Ref += a.bias
	}
	return inst
}

func (a *assembler) jump(to uint64) {
	a.code = a.check(a.move(a.code, a.at, Inst{Flow: Jump, Target: to}))
}

func (a *assembler) callProbes(site uint64) {
	first := sort.Search(len(a.probes), func(i int) bool { return a.probes[i].Site >= site })
	for _, probe := range a.probes[first:] {
		if probe.Site != site {
			return
		}
		a.site, a.calls = probe.appendSite(a.site[:0]), append(a.calls, Move{a.here(), site + a.bias})
		a.code = a.check(a.callRoutine(a.code, a.at, a.routine, a.site))
	}
}
