package machine

import (
	"encoding/binary"
	"slices"

	"golang.org/x/arch/x86/x86asm"
)

// The x86 registers.
const (
	AX Reg = iota + 1
	CX
	DX
	BX
	SP
	BP
	SI
	DI
	R8
	R9
	R10
	R11
	R12
	R13
	R14
	R15
)

// Opcodes that both the reader and the writer of x86 code use.
const (
	opCall         = 0xe8
	opJump         = 0xe9
	opMovEAX       = 0xb8
	opMovImmediate = 0xc7
	opLea          = 0x8d
	opIndirect     = 0xff // call, jump or push, by the ModRM byte
	opShortJump    = 0xeb

	jumpSize      = 5
	shortJumpSize = 2
)

// AMD64 is x86-64.
var AMD64 = &Arch{
	Name:     "x86-64",
	WordSize: 8,
	Trap:     []byte{0xcc},
	TrapSkip: 1,
	Syscall:  []byte{0x0f, 0x05},

	Args:          []Operand{{Base: DI}, {Base: SI}, {Base: DX}, {Base: CX}, {Base: R8}, {Base: R9}},
	Result:        Operand{Base: AX},
	ReturnAddress: Operand{Base: SP, Memory: true},
	SyscallNumber: AX,
	SyscallArgs:   []Operand{{Base: DI}, {Base: SI}, {Base: DX}, {Base: R10}, {Base: R8}, {Base: R9}},
	Syscalls: Syscalls{
		Open: 2, Openat: 257, Close: 3, Writev: 20, Mmap: 9, Mprotect: 10, Munmap: 11,
		Execve: 59, Execveat: 322, Nanosleep: 35, Prctl: 157, Seccomp: 317, Sigaction: 13,
		Gettid: 186, Futex: 202, Madvise: 28, Shmat: 30, Socketpair: 53, Recvmsg: 47, Restart: 219,
	},
	MmapUnit: 1,

	Registers:    16,
	StackPointer: SP,
	Audit:        0xc000003e,
	Routine:      amd64Routine,
	patcher:      x86(64),
	Gadget: Gadget{ // syscall, the pops, and ret 256
		Code:     []byte{0x0f, 0x05, 0x58, 0x5f, 0x5e, 0x5a, 0x41, 0x5a, 0x41, 0x58, 0x41, 0x59, 0x59, 0x41, 0x5b, 0xc2, 0x00, 0x01},
		Restores: []Reg{AX, DI, SI, DX, R10, R8, R9, CX, R11},
	},

	Decode:       x86(64).decode,
	Relocate:     x86(64).relocate,
	Format:       x86(64).format,
	References:   amd64References,
	Callers:      x86Callers,
	SyscallSites: x86(64).syscallSites,
	SlotUsers:    amd64SlotUsers,
	SlotOf:       amd64SlotOf,
}

// x86 is a processor mode: 32 or 64.
type x86 int

func (mode x86) decode(code []byte, addr uint64) (Inst, error) {
	var e encoding
	if !e.split(mode, code) {
		return Inst{}, ErrUnknown
	}
	inst := Inst{Addr: addr, Code: code[:e.size], Flow: e.flow()}
	if e.narrow && (inst.Flow == Call || inst.Flow == Jump || inst.Flow == Branch) {
		return Inst{}, ErrUnknown // Intel and AMD disagree on these
	}
	inst.tableEntry = e.operand.Scale == 4 && inst.Flow != Nop
	if e.dispOffset != 0 {
		inst.Ref, inst.refOffset = inst.End()+uint64(e.operand.Disp), uint8(e.dispOffset)
	}
	const opStore, opLoad = 0x89, 0x8b
	switch wholeRegisters := !e.narrow && !e.operand.Memory; {
	case inst.Flow == Branch, e.form == 'j', e.form == 'J':
		inst.Target = inst.End() + uint64(e.immediate)
		inst.readsPC = mode == 32 && inst.Flow == Call && e.immediate == 0
	case inst.Flow == Call, inst.Flow == Jump:
		if !e.operand.Memory || e.dispOffset == 0 && !e.threadRelative {
			inst.Via = e.operand
		}
	case !wholeRegisters:
	case e.form == 'v':
		inst.Loads, inst.Const = e.register(byte(e.opcode), rexB), e.immediate
	case e.opcode == opMovImmediate && e.digit == 0:
		inst.Loads, inst.Const = e.operand.Base, e.immediate
	case e.operand.Base == e.register(e.digit, rexR): // a move to itself copies nothing
	case e.opcode == opStore:
		inst.copyTo, inst.copyFrom = e.operand.Base, e.register(e.digit, rexR)
	case e.opcode == opLoad:
		inst.copyTo, inst.copyFrom = e.register(e.digit, rexR), e.operand.Base
	}
	return inst, nil
}

func (e *encoding) flow() Flow {
	switch op := e.opcode; {
	case op == opCall, op == opIndirect && e.digit == 2:
		return Call
	case op == opJump, op == opShortJump, op == opIndirect && e.digit == 4:
		return Jump
	case e.form == 'j', e.form == 'J', op == opMovImmediate && e.digit == 7: // the last is xbegin
		return Branch
	case op == 0xc2, op == 0xc3:
		return Return
	case op == 0x90 && !e.repeated && e.rex&rexB == 0, op == escaped|0x1f: // but not pause or xchg r8, rax
		return Nop
	case op == escaped|0x05, op == 0xcd && byte(e.immediate) == 0x80: // syscall, int 0x80
		return Syscall
	case op == 0xcc, op == 0xcd, op == 0xf4, op == escaped|0x0b: // int3, int, hlt, ud2
		return Halt
	}
	return Next
}

func (mode x86) relocate(inst Inst, to uint64) ([]byte, error) {
	var code []byte
	switch {
	case inst.Ref != 0:
		disp, err := mode.distance(to+uint64(len(inst.Code)), inst.Ref)
		code = slices.Clone(inst.Code)
		binary.LittleEndian.PutUint32(code[inst.refOffset:], disp)
		return code, err
	case inst.Target == 0:
		return inst.Code, nil
	case inst.Flow == Call:
		code = []byte{opCall}
	case inst.Flow == Jump:
		code = []byte{opJump}
	default:
		condition, ok := x86Condition(inst.Code)
		if !ok {
			return nil, ErrImmovable
		}
		code = []byte{0x0f, 0x80 | condition}
	}
	disp, err := mode.distance(to+uint64(len(code))+4, inst.Target)
	return binary.LittleEndian.AppendUint32(code, disp), err
}

// x86Condition gives the condition of a short or near jcc. loop and jrcxz have
// no near form, and so no condition.
func x86Condition(code []byte) (condition byte, ok bool) {
	const shortSize, nearSize = 2, 6
	if n := len(code); n >= nearSize && code[n-nearSize] == 0x0f {
		return code[n-nearSize+1] & 0xf, true
	}
	op := code[len(code)-shortSize]
	return op & 0xf, op&0xf0 == 0x70
}

// distance is the 32-bit displacement between two addresses.
func (mode x86) distance(from, to uint64) (uint32, error) {
	if d := int64(to - from); mode == 64 && d != int64(int32(d)) {
		return 0, ErrImmovable
	}
	return uint32(to - from), nil
}

func (mode x86) format(inst Inst, name func(uint64) (string, uint64)) string {
	switch string(inst.Code) { // x86asm predates these
	case "\xf3\x0f\x1e\xfa":
		return "endbr64"
	case "\xf3\x0f\x1e\xfb":
		return "endbr32"
	}
	raw, err := x86asm.Decode(inst.Code, int(mode))
	if err != nil || raw.Op == 0 {
		return "(unknown)"
	}
	return x86asm.IntelSyntax(raw, inst.Addr, name)
}
