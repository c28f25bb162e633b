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
	opCall      = 0xe8
	opJump      = 0xe9
	opMovEAX    = 0xb8
	opLea       = 0x8d
	opIndirect  = 0xff // call, jump or push, by the ModRM byte
	opShortJump = 0xeb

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
		Execve: 59, Execveat: 322, Nanosleep: 35, Prctl: 157, Seccomp: 317,
	},
	MmapUnit: 1,
	Timeouts: map[int64]Timeout{
		232: {3, Millis},   // epoll_wait
		281: {3, Millis},   // epoll_pwait
		441: {3, Timespec}, // epoll_pwait2
		128: {2, Timespec}, // rt_sigtimedwait
		220: {3, Timespec}, // semtimedop
		208: {4, Timespec}, // io_getevents
	},

	Decode:       x86(64).decode,
	Relocate:     x86(64).relocate,
	Format:       x86(64).format,
	References:   amd64References,
	Callers:      x86Callers,
	SyscallSites: x86(64).syscallSites,
	FollowsCall:  x86FollowsCall,
}

// x86 is a processor mode: 32 or 64.
type x86 int

func (mode x86) decode(code []byte, addr uint64) (Inst, error) {
	if branchMark(code) != "" {
		return Inst{Addr: addr, Code: code[:4]}, nil
	}
	raw, _, err := mode.read(code)
	if err != nil {
		return Inst{}, err
	}
	inst := Inst{Addr: addr, Code: code[:raw.Len], Flow: x86Flow(&raw)}
	transfers := inst.Flow == Call || inst.Flow == Jump
	for _, arg := range raw.Args {
		switch arg := arg.(type) {
		case x86asm.Rel:
			inst.Target = inst.End() + uint64(arg)
			if !transfers {
				inst.Flow = Branch
			}
		case x86asm.Reg:
			if transfers {
				inst.Via = Register(x86Reg(arg))
			} else if to, ok := raw.Args[0].(x86asm.Reg); ok && to != arg && raw.Op == x86asm.MOV {
				inst.copyTo, inst.copyFrom = x86Reg(to), x86Reg(arg)
			}
		case x86asm.Mem:
			inst.tableEntry = arg.Index != 0 && arg.Scale == 4 && inst.Flow != Nop
			switch {
			case arg.Base == x86asm.RIP:
				inst.Ref, inst.refOffset = inst.End()+uint64(int32(arg.Disp)), raw.PCRelOff
			case transfers && arg.Segment != x86asm.FS && arg.Segment != x86asm.GS:
				inst.Via = Operand{x86Reg(arg.Base), x86Reg(arg.Index), arg.Scale, true, int32(arg.Disp)}
			}
		case x86asm.Imm:
			if reg, ok := raw.Args[0].(x86asm.Reg); ok && raw.Op == x86asm.MOV {
				inst.Loads, inst.Const = x86Reg(reg), int64(arg)
			}
		}
	}
	return inst, nil
}

func x86Flow(raw *x86asm.Inst) Flow {
	switch raw.Op {
	case x86asm.NOP:
		return Nop
	case x86asm.CALL:
		return Call
	case x86asm.JMP:
		return Jump
	case x86asm.RET:
		return Return
	case x86asm.SYSCALL:
		return Syscall
	case x86asm.HLT, x86asm.UD2:
		return Halt
	case x86asm.INT:
		if raw.Args[0] == x86asm.Imm(0x80) {
			return Syscall
		}
		return Halt
	}
	return Next
}

func x86Reg(r x86asm.Reg) Reg {
	switch {
	case x86asm.RAX <= r && r <= x86asm.R15:
		return AX + Reg(r-x86asm.RAX)
	case x86asm.EAX <= r && r <= x86asm.R15L:
		return AX + Reg(r-x86asm.EAX)
	}
	return 0
}

func (mode x86) relocate(inst Inst, to uint64) ([]byte, error) {
	var code []byte
	switch {
	case inst.Ref != 0:
		if inst.refOffset == 0 {
			return nil, ErrImmovable
		}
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
	if mark := branchMark(inst.Code); mark != "" {
		return mark
	}
	raw, exact, _ := mode.read(inst.Code)
	if !exact {
		return "(unknown)"
	}
	return x86asm.IntelSyntax(raw, inst.Addr, name)
}
