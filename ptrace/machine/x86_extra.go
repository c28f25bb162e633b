package machine

import (
	"bytes"
	"slices"

	"golang.org/x/arch/x86/x86asm"
)

// x86asm predates control-flow enforcement and memory protection extensions,
// whose instructions distributions compile into their loaders.

// branchMark names the instruction that starts code if it is endbr32 or endbr64.
func branchMark(code []byte) string {
	switch {
	case bytes.HasPrefix(code, []byte{0xf3, 0x0f, 0x1e, 0xfa}):
		return "endbr64"
	case bytes.HasPrefix(code, []byte{0xf3, 0x0f, 0x1e, 0xfb}):
		return "endbr32"
	}
	return ""
}

// read is x86asm.Decode. Those newer instructions all have one ModRM operand and
// go on to the next, so each is read as a conditional move with that operand.
func (mode x86) read(code []byte) (inst x86asm.Inst, exact bool, err error) {
	if inst, err = x86asm.Decode(code, int(mode)); err == nil && inst.Op != 0 {
		return inst, true, nil
	}
	const longest, escape, opCmov = 15, 0x0f, 0x40
	code = code[:min(len(code), longest)]
	at := bytes.IndexByte(code, escape)
	if at < 0 || at+1 == len(code) || slices.ContainsFunc(code[:at], func(b byte) bool { return !mode.isPrefix(b) }) {
		return inst, false, ErrUnknown
	}
	switch code[at+1] {
	case 0x01, 0x1a, 0x1b, 0x1e, 0xae, 0xc7: // rstorssp, bnd*, rdssp, endbr, incssp, xsavec
		code = slices.Clone(code)
		code[at+1] = opCmov
		if inst, err = x86asm.Decode(code, int(mode)); err == nil && inst.Op != 0 {
			return inst, false, nil
		}
	}
	return inst, false, ErrUnknown
}

func (mode x86) isPrefix(b byte) bool {
	return b == 0x66 || b == 0xf2 || b == 0xf3 || mode == 64 && b&0xf0 == 0x40
}
