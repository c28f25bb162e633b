package elf

// The instructions of an x86 PLT. Most are followed by a 32-bit operand.
const (
	opEndbr64  = "\xf3\x0f\x1e\xfa"
	opEndbr32  = "\xf3\x0f\x1e\xfb"
	opBnd      = "\xf2"
	opJump     = "\xff\x25"     // jmp *slot
	opJumpEBX  = "\xff\xa3"     // jmp *slot(%ebx)
	opJumpRel  = "\xe9"         // jmp PLT0
	opPush     = "\xff\x35"     // push GOT[1]
	opPushEBX  = "\xff\xb3"     // push GOT[1](%ebx)
	opPushImm  = "\x68"         // push $index
	opLoadR11  = "\x4c\x8b\x1d" // mov slot,%r11, in a retpoline
	opIndexR11 = "\x41\xbb"     // mov $index,%r11d, from mold like the rest
	opPushR11  = "\x41\x53"
	opMovECX   = "\xb9"
	opPushECX  = "\x51"
	opLeaECX   = "\x8d\x8b" // lea GOT[1](%ebx),%ecx
)

// cursor steps through machine code.
type cursor struct {
	code    []byte
	at      int
	operand uint64
}

func (c *cursor) skip(op string) bool {
	if len(c.code)-c.at < len(op) || string(c.code[c.at:c.at+len(op)]) != op {
		return false
	}
	c.at += len(op)
	return true
}

// read skips an instruction that has an operand.
func (c *cursor) read(op string) bool {
	if len(c.code)-c.at < len(op)+4 || !c.skip(op) {
		return false
	}
	c.operand = s32(c.code[c.at:])
	c.at += 4
	return true
}

type x86PLT struct {
	i386 bool
	got  uint64 // DT_PLTGOT
	ebx  uint64 // what position-independent i386 code keeps there
}

func (*x86PLT) alignment() int { return 8 }

func (d *x86PLT) start(code []byte) cursor {
	c := cursor{code: code}
	_ = c.skip(opEndbr64) || c.skip(opEndbr32)
	return c
}

// address resolves a memory operand, which only x86-64 makes relative.
func (d *x86PLT) address(c *cursor, addr uint64) uint64 {
	if d.i386 {
		return uint64(uint32(c.operand))
	}
	return addr + uint64(c.at) + c.operand
}

// header recognises PLT0 by its use of GOT[1]. On i386 that also reveals the
// base in %ebx, about which linkers differ.
func (d *x86PLT) header(code []byte, addr uint64) bool {
	c := d.start(code)
	if !d.i386 {
		c.skip(opPushR11)
		return c.read(opPush) && d.address(&c, addr) == d.got+8
	}
	c.skip(opPushECX)
	if c.read(opPushEBX) || c.read(opLeaECX) {
		d.ebx = d.got + 4 - c.operand
		return true
	}
	return (c.read(opPush) || c.read(opMovECX)) && d.address(&c, addr) == d.got+4
}

func (d *x86PLT) entry(code []byte, addr uint64) (slot uint64, size int) {
	c := d.start(code)
	if c.at > 0 && c.read(opPushImm) { // the lazy half of an IBT entry
		c.skip(opBnd)
		if c.read(opJumpRel) {
			return 0, c.at
		}
		return 0, 0
	}
	_ = c.read(opIndexR11) || d.i386 && c.read(opMovECX)
	c.skip(opBnd)
	switch {
	case c.read(opJump), !d.i386 && c.read(opLoadR11):
		slot = d.address(&c, addr)
	case d.i386 && c.read(opJumpEBX):
		slot = uint64(uint32(d.ebx + c.operand))
	default:
		return 0, 0
	}
	_ = c.read(opPushImm) && c.read(opJumpRel)
	return slot, c.at
}

// The instructions of an arm64 PLT, and the masks that drop their operands.
const (
	opBTI      = "\x5f\x24\x03\xd5" // bti c
	opSaveLink = "\xf0\x7b\xbf\xa9" // stp x16, x30, [sp, #-16]!

	opADRP, maskADRP = 0x90000010, 0x9f00001f // adrp x16, page
	opLDR, maskLDR   = 0xf9400211, 0xffc003ff // ldr x17, [x16, #offset]
)

type arm64PLT struct {
	got uint64 // DT_PLTGOT
}

func (arm64PLT) alignment() int { return 4 }

func (arm64PLT) header(code []byte, _ uint64) bool {
	c := cursor{code: code}
	c.skip(opBTI)
	return c.skip(opSaveLink)
}

func (d arm64PLT) entry(code []byte, addr uint64) (slot uint64, size int) {
	c := cursor{code: code}
	c.skip(opBTI)
	size = c.at + 16
	if len(code) < size {
		return 0, 0
	}
	adrp, ldr := u32(code[c.at:]), u32(code[c.at+4:])
	if adrp&maskADRP != opADRP || ldr&maskLDR != opLDR {
		return 0, 0
	}
	pages := int32(adrp>>5<<2|adrp>>29&3) << 11 >> 11
	slot = (addr+uint64(c.at))&^0xfff + uint64(pages)<<12 + uint64(ldr>>10&0xfff)*8
	if slot == d.got+16 { // PLT0's jump to the resolver
		return 0, size
	}
	return slot, size
}
