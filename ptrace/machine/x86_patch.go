package machine

import "encoding/binary"

// A window that has room only for a short jump leads to a pad, which follows another window's own jump.
func (x86) toPad(w Window) []byte { return []byte{opShortJump, byte(w.Pad - w.Addr() - shortJumpSize)} }

func (mode x86) divert(_ Window, from, to uint64) ([]byte, error) {
	return mode.relocate(Inst{Flow: Jump, Target: to}, from)
}

func (mode x86) move(code []byte, addr uint64, inst Inst) ([]byte, error) {
	const opPush = 0x68
	if inst.readsPC {
		op := byte(opPush)
		if inst.Loads != 0 {
			op = opMovEAX + byte(inst.Loads-AX)
		}
		return binary.LittleEndian.AppendUint32(append(code, op), uint32(inst.End())), nil
	}
	moved, err := mode.relocate(inst, addr+uint64(len(code)))
	return append(code, moved...), err
}

func (mode x86) callRoutine(code []byte, addr, routine uint64, site []byte) ([]byte, error) {
	code, err := mode.move(mode.moveStack(code, -RedZone), addr, Inst{Flow: Call, Target: routine})
	code = append(append(code, opShortJump, byte(len(site))), site...)
	return mode.moveStack(code, RedZone), err
}

// moveStack appends lea rsp, [rsp+by].
func (mode x86) moveStack(code []byte, by int32) []byte {
	if mode == 64 {
		code = append(code, 0x40|rexW)
	}
	return binary.LittleEndian.AppendUint32(append(code, opLea, 0xa4, 0x24), uint32(by))
}
