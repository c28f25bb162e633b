package machine

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
)

// functionAlign is the boundary up to which compilers pad after a function.
const functionAlign = 16

// Function is a decoded function, followed by its padding.
type Function struct {
	Start, End uint64
	Insts      []Inst

	arch *Arch
	// entered holds the addresses that code outside the function may jump to.
	entered []uint64
}

// Function decodes the function from start to end. code begins at start, and
// may run on past end.
func (a *Arch) Function(code []byte, start, end uint64) (*Function, error) {
	if end <= start || end-start > uint64(len(code)) {
		return nil, fmt.Errorf("no code from %#x to %#x", start, end)
	}
	f := &Function{Start: start, End: end, arch: a, Insts: make([]Inst, 0, (end-start)*2/7+4)}
	for addr := start; ; {
		inst, err := a.Decode(code[addr-start:], addr)
		// A function may begin with a nop, but not with a long one.
		if addr >= end && (err != nil || inst.Flow != Nop || addr%functionAlign == 0 && len(inst.Code) <= jumpSize) {
			break
		}
		if err != nil {
			return nil, fmt.Errorf("at %#x: %w", addr, err)
		}
		f.Insts = append(f.Insts, inst)
		addr = inst.End()
	}
	return f, nil
}

// Contains reports whether addr lies in the function.
func (f *Function) Contains(addr uint64) bool { return f.Start <= addr && addr < f.End }

// Index finds the instruction that starts at addr.
func (f *Function) Index(addr uint64) (int, bool) {
	return sort.Find(len(f.Insts), func(i int) int { return cmp.Compare(addr, f.Insts[i].Addr) })
}

// AddPart notes code that the compiler split off from the function, because it
// may jump back into it.
func (f *Function) AddPart(part *Function) {
	for _, inst := range part.Insts {
		if f.Contains(inst.Target) {
			f.entered = append(f.entered, inst.Target)
		}
	}
}

// AfterPadding gives the address of the first instruction after i that does anything.
func (f *Function) AfterPadding(i int) uint64 {
	for i+1 < len(f.Insts) && f.Insts[i+1].Flow == Nop {
		i++
	}
	return f.Insts[i].End()
}

// SyscallNumber gives the constant that reg holds at instruction i, or -1. It is
// loaded on the straight way there, or else was hoisted out of a loop.
func (f *Function) SyscallNumber(i int, reg Reg) int64 {
	for _, inst := range slices.Backward(f.Insts[:i]) {
		if inst.Loads == reg {
			return inst.Const
		}
		if inst.copyTo == reg {
			return f.soleConstant(inst.copyFrom)
		}
		if inst.Flow != Next && inst.Flow != Nop && inst.Flow != Branch {
			break
		}
	}
	if reg == X8 { // which, unlike x86's, does not also take results
		return f.soleConstant(reg)
	}
	return -1
}

func (f *Function) soleConstant(reg Reg) int64 {
	value := int64(-1)
	for _, inst := range f.Insts {
		if inst.copyTo == reg || inst.Loads == reg && value >= 0 && inst.Const != value {
			return -1
		}
		if inst.Loads == reg {
			value = inst.Const
		}
	}
	return value
}

// hasSwitch reports whether the function jumps through a table, which makes
// any instruction a possible target.
func (f *Function) hasSwitch() bool {
	const lookBack = 4
	for i, inst := range f.Insts {
		if inst.Flow == Jump && inst.Indirect() &&
			slices.ContainsFunc(f.Insts[max(0, i-lookBack):i+1], func(i Inst) bool { return i.tableEntry }) {
			return true
		}
	}
	return false
}
