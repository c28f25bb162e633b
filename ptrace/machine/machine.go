// Package machine reads and writes the few kinds of machine code that hooks
// need. It works on bytes alone and touches no process.
package machine

import "errors"

// Arch is an instruction set with its calling conventions.
type Arch struct {
	Name     string // "x86-64", "i386" or "aarch64"
	WordSize uint64

	Trap     []byte // the breakpoint instruction
	TrapSkip uint64 // how far past it the reported PC lies
	Syscall  []byte // the system call instruction

	Args          []Operand // of a function, at its first instruction
	Result        Operand   // of a function or a system call
	ReturnAddress Operand   // at a function's first instruction
	SyscallNumber Reg
	SyscallArgs   []Operand
	Syscalls      Syscalls
	MmapUnit      uint64 // of the offset that mmap takes, in bytes

	Registers    int // how many general ones there are
	StackPointer Reg
	Audit        uint32 // its name in a seccomp filter
	Routine      Routine
	Gadget       Gadget
	patcher      patcher

	// Decode reads the instruction at the start of code, which lies at addr.
	Decode func(code []byte, addr uint64) (Inst, error)
	// Relocate gives one instruction that does at address to what inst does in
	// place. It is left to the caller to put right a call's return address and,
	// on arm64, where a taken branch leads and what [Inst.FormsAddress] forms.
	Relocate func(inst Inst, to uint64) ([]byte, error)
	// Format disassembles inst. name gives the symbol that covers an address
	// and where that symbol starts, or "" when there is none.
	Format func(inst Inst, name func(addr uint64) (string, uint64)) string
	// References prepares to search text, which lies at addr, for the instructions
	// that form an address, perhaps from that of the file's GOT.
	References func(text []byte, addr, got uint64) Search
	// Callers lists what may be the direct calls to target in text.
	Callers func(text []byte, addr, target uint64) []uint64
	// SyscallSites does the same for system calls with a given number.
	SyscallSites func(text []byte, addr uint64, numbers []int64) []uint64
	// SlotUsers does the same for calls and jumps through a slot, given the address of the file's GOT.
	SlotUsers func(text []byte, addr, got, slot uint64) []uint64
	// SlotOf gives what may be the slot through which a call or a jump goes, or zero. before is
	// the code that leads up to it, and registers are the general ones of a thread that stands there.
	SlotOf func(inst Inst, before []byte, registers []uint64) uint64
}

// Gadget is code that makes one system call. It then pops the registers in Restores and
// a return address, and drops [GadgetSkip] more bytes of stack.
type Gadget struct {
	Code     []byte
	Restores []Reg
}

// GadgetSkip leaves room for the red zone, and for as much data.
const GadgetSkip = 2 * RedZone

// Search lists the addresses of instructions that may name target. Some may not be
// instructions at all.
type Search func(target uint64) []uint64

// Syscalls holds an architecture's system call numbers; -1 where it has none.
type Syscalls struct {
	Open, Openat, Close, Writev int64
	Mmap, Mprotect, Munmap      int64
	Execve, Execveat            int64
	Nanosleep, Prctl, Seccomp   int64
	Sigaction                   int64 // rt_sigaction

	// Probes and their set-up make these.
	Gettid, Futex, Madvise, Restart int64
	Shmat, Socketpair, Recvmsg      int64
}

// AfterSyscall gives the operands that still hold a system call's arguments once
// it has returned.
func (a *Arch) AfterSyscall() []Operand {
	if a.SyscallArgs[0] != a.Result {
		return a.SyscallArgs
	}
	return append([]Operand{Register(EntryX0)}, a.SyscallArgs[1:]...)
}

// BeforeCall gives the operand that holds a function's argument at the
// instruction that calls it.
func (a *Arch) BeforeCall(arg int) Operand {
	op := a.Args[arg]
	if op.Memory {
		op.Disp -= int32(a.WordSize)
	}
	return op
}

// Errors from decoding and relocating.
var (
	ErrUnknown   = errors.New("unknown instruction")
	ErrImmovable = errors.New("the instruction cannot run at that address")
)

// Reg is a general register: its hardware number plus one. Zero is none.
type Reg uint8

// Operand is a word that a hook reads: the register Base, or with Memory set,
// the word at Base + Index*Scale + Disp.
type Operand struct {
	Base, Index Reg
	Scale       uint8
	Memory      bool
	Disp        int32
}

// Register is the operand that reads r.
func Register(r Reg) Operand { return Operand{Base: r} }

// At is the operand that reads memory at r + disp.
func At(r Reg, disp int32) Operand { return Operand{Base: r, Memory: true, Disp: disp} }

// Flow is what an instruction does to the program counter.
type Flow uint8

// The kinds of control flow.
const (
	Next    Flow = iota // goes on to the next instruction
	Nop                 // the same, and may be padding
	Call                // returns to the next instruction
	Syscall             // the same, through the kernel
	Branch              // conditional
	Jump
	Return
	Halt
)

// Inst is one decoded instruction.
type Inst struct {
	Addr   uint64
	Code   []byte
	Target uint64  // of a direct call, jump or branch
	Via    Operand // where an indirect one finds its target, unless that is Ref
	Ref    uint64  // the address that a PC-relative operand names
	Const  int64
	Loads  Reg // the register that it sets to Const, if that is all it does
	Flow   Flow

	refOffset        uint8 // of Ref's displacement in Code
	copyTo, copyFrom Reg   // of a move between registers
	tableEntry       bool  // it reads memory as a compiled switch does
	readsPC          bool  // it is a call that only fetches its return address: into Loads, or else onto the stack
	formsAddress     bool
}

// End is the address of the next instruction.
func (i Inst) End() uint64 { return i.Addr + uint64(len(i.Code)) }

// Indirect reports whether it calls or jumps to an address held in a register,
// or in memory that a register points to.
func (i Inst) Indirect() bool { return i.Via != Operand{} }

// EntersKernel reports whether it makes a system call, directly or not.
func (i Inst) EntersKernel() bool { return i.Flow == Syscall || string(i.Code) == vsyscall }

// FormsAddress reports whether all it does is to set Loads to Ref.
func (i Inst) FormsAddress() bool { return i.formsAddress }

func (i Inst) fallsThrough() bool { return i.Flow != Jump && i.Flow != Return && i.Flow != Halt }
