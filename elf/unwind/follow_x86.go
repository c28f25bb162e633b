package unwind

import (
	"bytes"
	"slices"

	"golang.org/x/arch/x86/x86asm"
)

// executeX86 runs one instruction, as far as it bears on the frame. A register that it
// sets in any other way becomes unknown.
func (w *Walker) executeX86(s *state, code []byte) (flow, uint64) {
	const endbr, endbrSize = "\xf3\x0f\x1e", 4
	if bytes.HasPrefix(code, []byte(endbr)) {
		s.set(pcIndex, s.pc()+endbrSize)
		return flowNext, 0
	}
	inst, err := x86asm.Decode(code, 8*int(w.arch.wordSize))
	if err != nil || inst.Op == 0 {
		return flowStuck, 0
	}
	s.set(pcIndex, s.pc()+uint64(inst.Len))
	x, to, from := x86{w, s}, inst.Args[0], inst.Args[1]
	switch inst.Op {
	case x86asm.HLT, x86asm.UD1, x86asm.UD2, x86asm.ENTER, x86asm.PUSHAD, x86asm.POPAD, x86asm.LRET, x86asm.LJMP:
		return flowStuck, 0
	case x86asm.RET:
		return leadsTo(flowReturn)(x.pop())
	case x86asm.JMP:
		return leadsTo(flowJump)(x.read(to))
	case x86asm.CALL:
		if to != x86asm.Rel(0) {
			return flowCall, 0
		}
		x.push(s.pc(), true) // i386 reads its program counter so
	case x86asm.PUSH, x86asm.PUSHFD, x86asm.PUSHFQ:
		x.push(x.read(to))
	case x86asm.POP, x86asm.POPFD, x86asm.POPFQ:
		x.writer(to)(x.pop())
	case x86asm.LEAVE:
		x.assigner(sp)(s.get(bp))
		x.assigner(bp)(x.pop())
	case x86asm.MOV:
		x.writer(to)(x.read(from))
	case x86asm.LEA:
		x.writer(to)(x.address(from))
	case x86asm.ADD, x86asm.SUB, x86asm.AND:
		x.writer(to)(x.moveStack(inst))
	case x86asm.XCHG, x86asm.XADD:
		x.writer(to)(0, false)
		x.writer(from)(0, false)
	case x86asm.CMP, x86asm.TEST, x86asm.BT, x86asm.NOP:
	default:
		if _, relative := to.(x86asm.Rel); relative {
			return leadsTo(flowBranch)(x.read(to))
		}
		x.writer(to)(0, false)
	}
	return flowNext, 0
}

func leadsTo(how flow) func(target uint64, known bool) (flow, uint64) {
	return func(target uint64, known bool) (flow, uint64) {
		if !known {
			return flowStuck, 0
		}
		return how, target
	}
}

// x86 reads and writes operands. Each value comes with whether it is known.
type x86 struct {
	w *Walker
	s *state
}

// register gives the general register of which r is a part, and whether it is all of it.
func (x x86) register(r x86asm.Reg) (number int, whole bool) {
	switch {
	case x86asm.RAX <= r && r <= x86asm.R15:
		return int(r - x86asm.RAX), true
	case x86asm.EAX <= r && r <= x86asm.R15L:
		return int(r - x86asm.EAX), x.w.arch.wordSize == 4
	case x86asm.AX <= r && r <= x86asm.R15W:
		return int(r - x86asm.AX), false
	case x86asm.AH <= r && r <= x86asm.R15B: // after the four high bytes come spl and the rest
		return int(r - x86asm.AH), false
	case x86asm.AL <= r && r <= x86asm.BL:
		return int(r - x86asm.AL), false
	case r == x86asm.RIP:
		return pcIndex, true
	}
	return noRegister, false
}

func (x x86) address(arg x86asm.Arg) (uint64, bool) {
	m, ok := arg.(x86asm.Mem)
	if !ok || m.Index != 0 || m.Segment == x86asm.FS || m.Segment == x86asm.GS {
		return 0, false
	}
	displacement := uint64(int32(m.Disp))
	if m.Base == 0 {
		return displacement, true
	}
	base, known := x.read(m.Base)
	return base + displacement, known
}

func (x x86) read(arg x86asm.Arg) (uint64, bool) {
	switch arg := arg.(type) {
	case x86asm.Imm:
		return uint64(arg), true
	case x86asm.Rel:
		return x.s.pc() + uint64(arg), true
	case x86asm.Reg:
		if number, whole := x.register(arg); whole {
			return x.s.get(number)
		}
	case x86asm.Mem:
		if addr, known := x.address(arg); known {
			word, err := x.w.load(x.s, addr)
			return word, err == nil
		}
	}
	return 0, false
}

func (x x86) assigner(number int) func(uint64, bool) {
	return func(value uint64, known bool) { x.s.assign(number, value, known) }
}

// writer leaves memory alone: a function restores its caller's registers from where it
// pushed them.
func (x x86) writer(arg x86asm.Arg) func(uint64, bool) {
	r, _ := arg.(x86asm.Reg)
	number, whole := x.register(r)
	return func(value uint64, known bool) {
		if number != noRegister {
			x.s.assign(number, value, known && whole)
		}
	}
}

// moveStack computes only for the stack pointer. On i386 another register may have
// come from a call, against the ABI.
func (x x86) moveStack(inst x86asm.Inst) (uint64, bool) {
	top, known := x.s.get(sp)
	by, constant := inst.Args[1].(x86asm.Imm)
	known = known && constant && (inst.Args[0] == x86asm.RSP || inst.Args[0] == x86asm.ESP)
	switch inst.Op {
	case x86asm.ADD:
		return top + uint64(by), known
	case x86asm.SUB:
		return top - uint64(by), known
	}
	return top & uint64(by), known
}

func (x x86) push(value uint64, known bool) {
	if top, placed := x.s.get(sp); placed {
		x.s.set(sp, top-x.w.arch.wordSize)
		x.s.store(x.s.sp(), value, known)
	}
}

func (x x86) pop() (uint64, bool) {
	top, placed := x.s.get(sp)
	if !placed {
		return 0, false
	}
	x.s.set(sp, top+x.w.arch.wordSize)
	word, err := x.w.load(x.s, top)
	return word, err == nil
}

// x86EndsWithCall cannot be sure, since code does not decode backwards.
func x86EndsWithCall(code []byte) bool {
	const direct, indirect, operationMask, call = 0xe8, 0xff, 0x38, 0x10
	return slices.ContainsFunc([]int{2, 3, 4, 5, 6, 7}, func(size int) bool {
		if len(code) < size {
			return false
		}
		start := code[len(code)-size:]
		if size == 5 {
			return start[0] == direct
		}
		return start[0] == indirect && start[1]&operationMask == call
	})
}
