package machine

import "encoding/binary"

// I386 is 32-bit x86.
var I386 = &Arch{
	Name:     "i386",
	WordSize: 4,
	Trap:     []byte{0xcc},
	TrapSkip: 1,
	Syscall:  []byte{0xcd, 0x80},

	Args:          []Operand{At(SP, 4), At(SP, 8), At(SP, 12), At(SP, 16), At(SP, 20), At(SP, 24)},
	Result:        Operand{Base: AX},
	ReturnAddress: Operand{Base: SP, Memory: true},
	SyscallNumber: AX,
	SyscallArgs:   []Operand{{Base: BX}, {Base: CX}, {Base: DX}, {Base: SI}, {Base: DI}, {Base: BP}},
	Syscalls: Syscalls{
		Open: 5, Openat: 295, Close: 6, Writev: 146, Mmap: 192, Mprotect: 125, Munmap: 91,
		Execve: 11, Execveat: 358, Nanosleep: 162, Prctl: 172, Seccomp: 354, Sigaction: 174,
		Gettid: 224, Futex: 240, Madvise: 219, Shmat: 397, Socketpair: 360, Recvmsg: 372, Restart: 0,
	},
	MmapUnit: 4096, // it is mmap2

	Registers:    8,
	StackPointer: SP,
	Audit:        0x40000003,
	Routine:      i386Routine,
	patcher:      x86(32),
	Gadget: Gadget{ // int 0x80, the pops, and ret 256
		Code:     []byte{0xcd, 0x80, 0x58, 0x5b, 0x59, 0x5a, 0x5e, 0x5f, 0x5d, 0xc2, 0x00, 0x01},
		Restores: []Reg{AX, BX, CX, DX, SI, DI, BP},
	},

	Decode:       x86(32).decode,
	Relocate:     x86(32).relocate,
	Format:       x86(32).format,
	References:   i386References,
	Callers:      x86Callers,
	SyscallSites: x86(32).syscallSites,
	SlotUsers:    i386SlotUsers,
	SlotOf:       i386SlotOf,
}

// vsyscall is call *%gs:0x10, which makes a system call through the vDSO.
const vsyscall = "\x65\xff\x15\x10\x00\x00\x00"

// i386References finds lea reg, [base+disp], where base holds the GOT's address.
func i386References(text []byte, addr, got uint64) Search {
	const modMask, withDisp32 = 0xc0, 0x80
	return func(target uint64) (found []uint64) {
		for i := range Occurrences(text, binary.LittleEndian.AppendUint32(nil, uint32(target-got))) {
			if i >= 2 && text[i-2] == opLea && text[i-1]&modMask == withDisp32 {
				found = append(found, addr+uint64(i-2))
			}
		}
		return found
	}
}

// NoteThunks finds the function's calls of __x86.get_pc_thunk, by which i386 code learns its
// own address. Unlike other calls they can move. read gives some of the file's bytes.
func (f *Function) NoteThunks(read func(addr, size uint64) []byte) {
	const regMask = 0x38 // ModRM's middle field
	for i := range f.Insts {
		inst := &f.Insts[i]
		if f.arch != I386 || inst.Flow != Call || inst.Target == 0 {
			continue
		}
		// mov reg, [esp]; ret
		if code := read(inst.Target, 4); len(code) == 4 && code[0] == 0x8b && code[1]&^regMask == 0x04 && string(code[2:]) == "\x24\xc3" {
			inst.readsPC, inst.Loads, inst.Const = true, AX+Reg(code[1]&regMask>>3), int64(inst.End())
		}
	}
}
