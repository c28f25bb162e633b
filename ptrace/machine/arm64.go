package machine

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/arch/arm64/arm64asm"
)

// The arm64 registers that have a part to play. X0+n is xn.
const (
	X0  Reg = 1
	X8      = X0 + 8
	LR      = X0 + 30
	XSP     = X0 + 31
	// EntryX0 is x0 as the thread passed it to the system call that has just
	// overwritten it with its result.
	EntryX0 = X0 + 32
)

const (
	arm64Size = 4
	arm64Nop  = 0xd503201f
	arm64SVC  = 0xd4000001
	adrpPage  = 1 << 12 // whatever the kernel's page size
)

// ARM64 is 64-bit Arm.
var ARM64 = &Arch{
	Name:     "aarch64",
	WordSize: 8,
	Trap:     []byte{0x00, 0x00, 0x20, 0xd4}, // brk #0
	Syscall:  []byte{0x01, 0x00, 0x00, 0xd4}, // svc #0

	Args:          []Operand{{Base: X0}, {Base: X0 + 1}, {Base: X0 + 2}, {Base: X0 + 3}, {Base: X0 + 4}, {Base: X0 + 5}},
	Result:        Operand{Base: X0},
	ReturnAddress: Operand{Base: LR},
	SyscallNumber: X8,
	SyscallArgs:   []Operand{{Base: X0}, {Base: X0 + 1}, {Base: X0 + 2}, {Base: X0 + 3}, {Base: X0 + 4}, {Base: X0 + 5}},
	Syscalls: Syscalls{
		Open: -1, Openat: 56, Close: 57, Writev: 66, Mmap: 222, Mprotect: 226, Munmap: 215,
		Execve: 221, Execveat: 281, Nanosleep: 101, Prctl: 167, Seccomp: 277, Sigaction: 134,
		Gettid: 178, Futex: 98, Madvise: 233, Shmat: 196, Socketpair: 199, Recvmsg: 212, Restart: 128,
	},
	MmapUnit: 1,

	Registers:    32,
	StackPointer: XSP,
	Audit:        0xc00000b7,
	Routine:      arm64Routine,
	patcher:      arm64Patcher{},
	// No jump reaches everywhere without a register. x17 is the one that a linker may take at any call.
	Gadget: Gadget{
		Code: appendWords(nil, arm64SVC,
			0xa8c107e0, // ldp x0, x1, [sp], #16
			0xa8c10fe2, // ldp x2, x3, [sp], #16
			0xa8c117e4, // ldp x4, x5, [sp], #16
			0xa8d147e8, // ldp x8, x17, [sp], #272
			0xd65f0220, // ret x17, which unlike br needs no landing pad
		),
		Restores: []Reg{X0, X0 + 1, X0 + 2, X0 + 3, X0 + 4, X0 + 5, X8},
	},

	Decode:       arm64Decode,
	Relocate:     arm64Relocate,
	Format:       arm64Format,
	References:   arm64References,
	Callers:      arm64Callers,
	SyscallSites: arm64SyscallSites,
	SlotUsers:    arm64SlotUsers,
	SlotOf:       arm64SlotOf,
}

// field is a run of bits in an arm64 instruction.
type field struct{ shift, width uint }

func (f field) of(word uint32) uint32 { return word >> f.shift & (1<<f.width - 1) }
func (f field) signed(word uint32) int64 {
	return int64(int32(word<<(32-f.shift-f.width)) >> (32 - f.width))
}

func (f field) set(word, value uint32) uint32 {
	mask := uint32(1<<f.width-1) << f.shift
	return word&^mask | value<<f.shift&mask
}

// The operands of arm64 instructions, by their names in the manual.
var (
	rd    = field{0, 5}
	rn    = field{5, 5}
	imm12 = field{10, 12}
	imm14 = field{5, 14}
	imm16 = field{5, 16}
	imm19 = field{5, 19}
	imm26 = field{0, 26}
	immlo = field{29, 2}
	hw    = field{21, 2}
)

// arm64Branch gives the flow of a direct branch, and where it keeps its offset.
// The flow is Next for any other instruction.
func arm64Branch(word uint32) (Flow, field) {
	switch {
	case word&0xfc000000 == arm64B:
		return Jump, imm26
	case word&0xfc000000 == arm64BL:
		return Call, imm26
	case word&0xff000000 == 0x54000000, word&0x7e000000 == 0x34000000: // b.cond, cbz, cbnz
		return Branch, imm19
	case word&0x7e000000 == 0x36000000: // tbz, tbnz
		return Branch, imm14
	}
	return Next, field{}
}

func arm64Decode(code []byte, addr uint64) (Inst, error) {
	if len(code) < arm64Size {
		return Inst{}, ErrUnknown
	}
	word, inst := binary.LittleEndian.Uint32(code), Inst{Addr: addr, Code: code[:arm64Size]}
	switch flow, offset := arm64Branch(word); {
	case flow != Next:
		inst.Flow, inst.Target = flow, addr+uint64(offset.signed(word)*arm64Size)
	case word&0xfeff0000 == 0xd61f0000: // br, with or without authentication
		inst.Flow, inst.Via = Jump, Register(X0+Reg(rn.of(word)))
	case word&0xfeff0000 == 0xd63f0000: // blr
		inst.Flow, inst.Via = Call, Register(X0+Reg(rn.of(word)))
	case word&0xffff0000 == 0xd65f0000:
		inst.Flow = Return
	case word == arm64SVC:
		inst.Flow = Syscall
	case word == arm64Nop:
		inst.Flow = Nop
	case word&0xffe0001f == 0xd4200000, word>>16 == 0: // brk, udf
		inst.Flow = Halt
	case word&0x7f800000 == 0x52800000: // movz
		inst.Loads, inst.Const = X0+Reg(rd.of(word)), int64(imm16.of(word))<<(16*hw.of(word))
	case word&0x1f000000 == 0x10000000: // adr, adrp
		distance := uint64(imm19.signed(word)<<immlo.width) | uint64(immlo.of(word))
		inst.Ref = addr + distance
		if word>>31 != 0 {
			inst.Ref = addr&^(adrpPage-1) + distance*adrpPage
		}
		inst.Loads, inst.Const, inst.formsAddress = X0+Reg(rd.of(word)), int64(inst.Ref), true
	case word&0x3b000000 == 0x18000000: // ldr from a literal
		inst.Ref = addr + uint64(imm19.signed(word)*arm64Size)
	}
	return inst, nil
}

// arm64Relocate cannot keep a target: a conditional branch reaches 32 KiB or
// 1 MiB. So a branch only skips an instruction, and adr and adrp do nothing.
func arm64Relocate(inst Inst, to uint64) ([]byte, error) {
	word := binary.LittleEndian.Uint32(inst.Code)
	switch flow, offset := arm64Branch(word); {
	case flow != Next:
		word = offset.set(word, 2)
	case inst.FormsAddress():
		word = arm64Nop
	case inst.Ref != 0:
		word = imm19.set(word, uint32(int64(inst.Ref-to)/arm64Size))
		if to+uint64(imm19.signed(word)*arm64Size) != inst.Ref {
			return nil, ErrImmovable
		}
	}
	return binary.LittleEndian.AppendUint32(nil, word), nil
}

// arm64Hints names the instructions that arm64asm knows only as numbered hints.
var arm64Hints = [...]string{
	12: "autia1716", 25: "paciasp", 27: "pacibsp", 29: "autiasp", 31: "autibsp", 34: "bti c", 36: "bti j", 38: "bti jc",
}

func arm64Format(inst Inst, name func(uint64) (string, uint64)) string {
	word := binary.LittleEndian.Uint32(inst.Code)
	if hint := int(field{5, 7}.of(word)); word&0xfffff01f == arm64Nop && hint < len(arm64Hints) && arm64Hints[hint] != "" {
		return arm64Hints[hint]
	}
	raw, err := arm64asm.Decode(inst.Code)
	if err != nil {
		return "(unknown)"
	}
	text, _, relative := strings.Cut(strings.TrimSpace(arm64asm.GNUSyntax(raw)), ".+")
	if !relative {
		return text
	}
	switch symbol, start := name(inst.Target); {
	case symbol == "":
		return fmt.Sprintf("%s%#x", text, inst.Target|inst.Ref)
	case start == inst.Target:
		return text + symbol
	default:
		return fmt.Sprintf("%s%s+%d", text, symbol, inst.Target-start)
	}
}

// arm64Scan lists the addresses of the instructions that match.
func arm64Scan(text []byte, addr uint64, matches func(offset int, word uint32) bool) (found []uint64) {
	for i := 0; i+arm64Size <= len(text); i += arm64Size {
		if matches(i, binary.LittleEndian.Uint32(text[i:])) {
			found = append(found, addr+uint64(i))
		}
	}
	return found
}

// arm64Preceded reports whether one of the n instructions before text[at:] matches.
func arm64Preceded(text []byte, addr uint64, at, n int, matches func(Inst) bool) bool {
	for i := max(0, at-n*arm64Size); i < at; i += arm64Size {
		if inst, _ := arm64Decode(text[i:], addr+uint64(i)); matches(inst) {
			return true
		}
	}
	return false
}

// arm64References finds the add that completes an adrp.
func arm64References(text []byte, addr, _ uint64) Search {
	const hoisted = 256 // instructions by which the adrp may come earlier
	return func(target uint64) []uint64 {
		return arm64Scan(text, addr, func(at int, word uint32) bool {
			return word&0xffc00000 == 0x91000000 && uint64(imm12.of(word)) == target%adrpPage &&
				arm64Preceded(text, addr, at, hoisted, func(inst Inst) bool { return inst.Ref == target&^(adrpPage-1) })
		})
	}
}

func arm64Callers(text []byte, addr, target uint64) []uint64 {
	return arm64Scan(text, addr, func(at int, word uint32) bool {
		flow, offset := arm64Branch(word)
		return flow == Call && addr+uint64(at)+uint64(offset.signed(word)*arm64Size) == target
	})
}

func arm64SyscallSites(text []byte, addr uint64, numbers []int64) []uint64 {
	const lookBack = 64 // it may be loaded before a loop
	loadsNumber := func(inst Inst) bool { return inst.Loads == X8 && slices.Contains(numbers, inst.Const) }
	return arm64Scan(text, addr, func(at int, word uint32) bool {
		return word == arm64SVC && arm64Preceded(text, addr, at, lookBack, loadsNumber)
	})
}
