package machine

import (
	"encoding/binary"
	"maps"
	"slices"
)

// arm64Patcher puts a branch in the place of a single instruction. A call gives way to a call,
// which sets the same return address, and the trampoline then jumps to the callee.
type arm64Patcher struct{}

const (
	arm64B    = 0x14000000
	arm64BL   = 0x94000000
	arm64BTIC = 0xd503245f
	arm64MovZ = 0xd2800000
	arm64MovK = 0xf2800000
)

func (i Inst) word() uint32 { return binary.LittleEndian.Uint32(i.Code) }

// landingPad gives the instruction that must stay in the place of one that
// an indirect branch may need to find there, and otherwise zero.
func landingPad(inst Inst) uint32 {
	const paciasp, pacibsp, btiKinds = 0xd503233f, 0xd503237f, 3 << 6
	switch word := inst.word(); {
	case word == paciasp, word == pacibsp:
		return arm64BTIC
	case word&^btiKinds == arm64BTIC&^btiKinds:
		return word
	}
	return 0
}

func arm64Movable(inst Inst) bool {
	isLiteralLoad := inst.Ref != 0 && !inst.FormsAddress()
	return inst.Flow != Syscall && !isLiteralLoad && (inst.Flow != Call || inst.Via != Register(LR))
}

func (arm64Patcher) windows(f *Function, sites []uint64) (windows []Window, missed []uint64) {
	isTarget := f.targets()
	fixed := func(i int) bool {
		if landingPad(f.Insts[i]) == 0 {
			return !arm64Movable(f.Insts[i])
		}
		i++ // the branch takes the next one's place
		return i == len(f.Insts) || isTarget[i] || !arm64Movable(f.Insts[i]) || f.Insts[i].Flow == Call
	}
	chosen := map[int]bool{}
	for _, site := range sites {
		ways := f.toMove(site, fixed)
		if ways == nil {
			missed = append(missed, site)
		}
		for _, i := range ways {
			chosen[i] = true
		}
	}
	for _, i := range slices.Sorted(maps.Keys(chosen)) {
		switch inst := f.Insts[i]; {
		case len(windows) > 0 && inst.Addr < windows[len(windows)-1].End():
		case landingPad(inst) != 0:
			windows = append(windows, Window{f.Insts[i : i+2], inst.End()})
		default:
			windows = append(windows, Window{Insts: f.Insts[i : i+1]})
		}
	}
	return windows, missed
}

func (arm64Patcher) toPad(w Window) []byte { return appendWords(nil, landingPad(w.Insts[0])) }

func (arm64Patcher) divert(w Window, from, to uint64) ([]byte, error) {
	if w.Insts[0].Flow == Call {
		return appendBranch(nil, from, arm64BL, to)
	}
	return appendBranch(nil, from, arm64B, to)
}

func (arm64Patcher) move(code []byte, addr uint64, inst Inst) ([]byte, error) {
	const links = 1 << 21 // tells blr from br
	switch {
	case inst.Flow == Branch: // it has too short a reach, so it leads to one that has more
		_, offset := arm64Branch(inst.word())
		return appendBranch(appendWords(code, offset.set(inst.word(), 2), arm64B|2), addr, arm64B, inst.Target)
	case inst.Target != 0:
		return appendBranch(code, addr, arm64B, inst.Target)
	case inst.Flow == Call:
		return appendWords(code, inst.word()&^links), nil
	case inst.FormsAddress():
		for part, op := range []uint32{arm64MovZ, arm64MovK, arm64MovK, arm64MovK} {
			code = appendWords(code, imm16.set(hw.set(op|rd.of(inst.word()), uint32(part)), uint32(inst.Ref>>(16*part))))
		}
		return code, nil
	}
	return append(code, inst.Code...), nil
}

func (arm64Patcher) callRoutine(code []byte, addr, routine uint64, site []byte) ([]byte, error) {
	const pushLR, popLR = 0xf81f0ffe, 0xf84107fe // str x30, [sp, #-16]! and ldr x30, [sp], #16
	code, err := appendBranch(appendWords(code, pushLR), addr, arm64BL, routine)
	code = append(appendWords(code, arm64B|uint32(1+len(site)/arm64Size)), site...)
	return appendWords(code, popLR), err
}

// appendBranch adds b or bl to code, which starts at addr.
func appendBranch(code []byte, addr uint64, op uint32, to uint64) ([]byte, error) {
	distance := int64(to-addr-uint64(len(code))) / arm64Size
	word := imm26.set(op, uint32(distance))
	if imm26.signed(word) != distance {
		return appendWords(code, word), ErrImmovable
	}
	return appendWords(code, word), nil
}

func appendWords(code []byte, words ...uint32) []byte {
	for _, word := range words {
		code = binary.LittleEndian.AppendUint32(code, word)
	}
	return code
}
