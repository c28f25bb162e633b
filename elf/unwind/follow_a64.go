package unwind

// a64 is an arm64 instruction. It is decoded here, because arm64asm keeps the offsets of
// loads and stores to itself.
type a64 uint32

const a64Size = 4

func (i a64) is(mask, pattern a64) bool           { return i&mask == pattern }
func (i a64) field(low, width uint64) uint64      { return uint64(i) >> low & (1<<width - 1) }
func (i a64) signed(low, width uint64) int64      { return signExtend(i.field(low, width), width) }
func (i a64) register(low uint64) int             { return int(i.field(low, 5)) }
func (i a64) target(pc, low, width uint64) uint64 { return pc + uint64(i.signed(low, width))*a64Size }

// calls matches bl, and blr with or without authentication.
func (i a64) calls() bool { return i.is(0xfc000000, 0x94000000) || i.is(0xfefff000, 0xd63f0000) }

func arm64EndsWithCall(code []byte) bool {
	return len(code) >= a64Size && a64(littleEndian(code[len(code)-a64Size:])).calls()
}

// executeARM64 is like [Walker.executeX86].
func (w *Walker) executeARM64(s *state, code []byte) (flow, uint64) {
	if len(code) < a64Size {
		return flowStuck, 0
	}
	i, pc := a64(littleEndian(code[:a64Size])), s.pc()
	s.set(pcIndex, pc+a64Size)
	switch {
	case i.calls():
		return flowCall, 0
	case i.is(0xfc000000, 0x14000000): // b
		return flowJump, i.target(pc, 0, 26)
	case i.is(0xff000000, 0x54000000), i.is(0x7e000000, 0x34000000): // b.cond, cbz, cbnz
		return flowBranch, i.target(pc, 5, 19)
	case i.is(0x7e000000, 0x36000000): // tbz, tbnz
		return flowBranch, i.target(pc, 5, 14)
	case i.is(0xfffffc1f, 0xd61f0000): // br
		return leadsTo(flowJump)(s.get(i.register(5)))
	case i.is(0xfffffc1f, 0xd65f0000): // ret
		return leadsTo(flowReturn)(s.get(i.register(5)))
	case i.is(0xfffffbff, 0xd65f0bff): // retaa, retab
		return leadsTo(flowReturn)(s.get(x30))
	case i.is(0xfe000000, 0xd6000000), i.is(0xffe0001f, 0xd4200000), i.is(0xffff0000, 0): // other jumps, brk, udf
		return flowStuck, 0
	case i.is(0x0a000000, 0x08000000):
		w.loadOrStore(s, i)
	default:
		s.compute(i, pc)
	}
	return flowNext, 0
}

// setGeneral sets a register in an instruction for which number 31 is the zero register.
func (s *state) setGeneral(number int, value uint64, known bool) {
	if number != armSP {
		s.assign(number, value, known)
	}
}

func (s *state) compute(i a64, pc uint64) {
	to := i.register(0)
	switch {
	case i.is(0xbf800000, 0x91000000): // add and sub of a constant, and so mov to or from sp
		by := int64(i.field(10, 12) << (12 * i.field(22, 1)))
		if i.field(30, 1) != 0 {
			by = -by
		}
		value, err := s.plus(i.register(5), by)
		s.assign(to, value, err == nil)
	case i.is(0xffe0ffe0, 0xaa0003e0) && i.register(16) != armSP: // mov
		value, known := s.get(i.register(16))
		s.setGeneral(to, value, known)
	case i.is(0x9f000000, 0x90000000): // adrp
		s.setGeneral(to, pc&^0xfff+uint64(i.signed(5, 19)<<2|int64(i.field(29, 2)))<<12, true)
	case i.is(0x3fe00000, 0x0b200000), i.is(0x1f800000, 0x12000000) && i.field(29, 2) != 3: // others that can set sp
		s.forget(to)
	case i.is(0xff000000, 0xd4000000), i.is(0xffe00000, 0xd5000000): // svc, hints, msr
	default:
		s.setGeneral(to, 0, false)
	}
}

func (w *Walker) loadOrStore(s *state, i a64) {
	const postIndex, preIndex = 1, 3
	registers, vector, loads := []int{i.register(0)}, i.field(26, 1) != 0, i.field(22, 2) != 0
	whole := i.field(30, 2) == 3 && i.field(23, 1) == 0
	var offset int64
	var mode uint64
	switch {
	case i.is(0x3a000000, 0x28000000): // a pair
		scale := 2 + i.field(31, 1)
		if vector {
			scale = 2 + i.field(30, 2)
		}
		registers, loads = append(registers, i.register(10)), i.field(22, 1) != 0
		whole, offset, mode = i.field(30, 2) == 2, i.signed(15, 7)<<scale, i.field(23, 2)
	case i.is(0x3b200000, 0x38000000): // a signed offset
		offset, mode = i.signed(12, 9), i.field(10, 2)
	case i.is(0x3b000000, 0x39000000): // a scaled one
		offset = int64(i.field(10, 12) << i.field(30, 2))
	default:
		s.setGeneral(registers[0], 0, false)
		return
	}
	base := i.register(5)
	moved, err := s.plus(base, offset)
	addr, placed := moved, err == nil
	if mode == postIndex {
		addr -= uint64(offset)
	}
	for n, register := range registers {
		at := addr + 8*uint64(n)
		switch {
		case vector:
		case loads && placed && whole:
			word, err := w.load(s, at)
			s.setGeneral(register, word, err == nil)
		case loads:
			s.setGeneral(register, 0, false)
		case placed:
			value, known := s.get(register)
			s.store(at, value, known && whole && register != armSP)
		}
	}
	if mode == postIndex || mode == preIndex {
		s.assign(base, moved, placed)
	}
}
