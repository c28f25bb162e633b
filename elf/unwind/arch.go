package unwind

import (
	"math/bits"
	"sync"

	"golang.org/x/sys/unix"

	"ldtui/elf"
)

// arch is what a machine's ABI says about frames.
type arch struct {
	wordSize     uint64
	sp           int
	framePointer int
	link         int    // holds the return address after a call; zero where the stack does
	preserved    uint64 // the registers that a function leaves as it found them
	columns      []int  // the register behind each of DWARF's numbers
	// pushesArguments makes the stack pointer after a call useless without a table: the
	// callee may pop some, and the code after one that does not return expects others.
	pushesArguments bool

	atEntry    *row // of any function
	sigreturns []sigreturn

	execute      func(*Walker, *state, []byte) (flow, uint64)
	endsWithCall func(code []byte) bool
}

// sigreturn is the code to which a signal handler returns. It is known by its bytes,
// since neither musl nor arm64's vDSO gives it a table.
type sigreturn struct {
	code string
	row  *row
}

// The registers of x86.
const (
	ax = iota
	cx
	dx
	bx
	sp
	bp
	si
	di
)

// Those of arm64 that have a part in frames.
const (
	x29   = 29
	x30   = 30
	armSP = 31
)

var arches = map[elf.Machine]*arch{
	elf.AMD64: {
		wordSize: 8, sp: sp, framePointer: bp, preserved: 1<<bx | 1<<sp | 1<<bp | 0xf<<12,
		columns: []int{ax, dx, cx, bx, si, di, bp, sp, 8, 9, 10, 11, 12, 13, 14, 15, pcIndex},
		atEntry: afterPushedCall(8),
		sigreturns: []sigreturn{
			{"\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05", sigcontext(sp, 40, 8, amd64Context...)},
		},
		execute: (*Walker).executeX86, endsWithCall: x86EndsWithCall,
	},
	elf.I386: {
		wordSize: 4, sp: sp, framePointer: bp, preserved: 1<<bx | 1<<sp | 1<<bp | 1<<si | 1<<di,
		columns: []int{ax, cx, dx, bx, sp, bp, si, di, pcIndex}, pushesArguments: true,
		atEntry: afterPushedCall(4),
		sigreturns: []sigreturn{
			{"\x58\xb8\x77\x00\x00\x00\xcd\x80", sigcontext(sp, 20, 4, i386Context...)},
			{"\xb8\xad\x00\x00\x00\xcd\x80", sigcontext(sp, 176, 4, i386Context...)},
		},
		execute: (*Walker).executeX86, endsWithCall: x86EndsWithCall,
	},
	elf.ARM64: {
		wordSize: 8, sp: armSP, framePointer: x29, link: x30, preserved: 0x7ff<<19 | 1<<armSP,
		columns: arm64Columns,
		atEntry: &row{cfa: rule{kind: inRegister, from: armSP}, returnAddress: x30},
		sigreturns: []sigreturn{
			{"\x68\x11\x80\xd2\x01\x00\x00\xd4", sigcontext(armSP, 312, 8, arm64Columns...)},
		},
		execute: (*Walker).executeARM64, endsWithCall: arm64EndsWithCall,
	},
}

const noRegister = -1

var (
	amd64Context = []int{8, 9, 10, 11, 12, 13, 14, 15, di, si, bp, bx, dx, ax, cx, sp, pcIndex}
	i386Context  = []int{di, si, bp, sp, bx, dx, cx, ax, noRegister, noRegister, pcIndex}
	arm64Columns = []int{
		0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, x30, armSP, pcIndex,
	}
)

func afterPushedCall(wordSize int64) *row {
	r := &row{cfa: rule{kind: inRegister, from: sp, offset: wordSize}, returnAddress: pcIndex}
	r.put(pcIndex, rule{kind: savedAtCFA, offset: -wordSize})
	return r
}

// sigcontext describes the registers that the kernel saves, in order, at an offset
// from the stack pointer with which a handler returns.
func sigcontext(stackPointer int, offset, wordSize int64, saved ...int) *row {
	r := &row{cfa: rule{kind: inRegister, from: stackPointer, offset: offset}, returnAddress: pcIndex, signal: true}
	for i, register := range saved {
		r.put(register, rule{kind: savedAtCFA, offset: int64(i) * wordSize})
	}
	return r
}

// register translates one of DWARF's numbers. Only the general registers matter.
func (a *arch) register(column uint64) int {
	if column >= uint64(len(a.columns)) {
		return noRegister
	}
	return a.columns[column]
}

func (a *arch) truncate(n uint64) uint64 { return n & (1<<(8*a.wordSize) - 1) }

// code strips the signature that arm64's pointer authentication puts on a return address.
func (a *arch) code(addr uint64) uint64 {
	if a.link == 0 {
		return addr
	}
	return addr & addressMask()
}

// addressMask covers the addresses of a process. Their width is the kernel's choice, and
// it puts every first stack, which holds AT_RANDOM, at the top.
var addressMask = sync.OnceValue(func() uint64 {
	const atRandom, usualWidth = 25, 48
	auxv, _ := unix.Auxv()
	for _, pair := range auxv {
		if pair[0] == atRandom {
			return 1<<bits.Len64(uint64(pair[1])) - 1
		}
	}
	return 1<<usualWidth - 1
})
