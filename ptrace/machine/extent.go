package machine

import "slices"

// Extent works out the bounds of the first function in code, which lies at addr,
// for a file without unwinding tables. code must end where another function is
// known to start, and exits lists the functions that never return.
//
// It reads on until no branch leads further and control does not fall through.
// So it never stops short, though a tail call can make it take in a neighbour.
func (a *Arch) Extent(code []byte, addr uint64, exits []uint64) (start, end uint64, err error) {
	limit, furthest := addr+uint64(len(code)), addr
	for start, end = addr, addr; end < limit; {
		inst, err := a.Decode(code[end-addr:], end)
		if err != nil {
			return 0, 0, err
		}
		if inst.Flow == Nop && inst.Addr == start { // the padding of the one before
			start = inst.End()
		}
		end = inst.End()
		if inst.Flow != Call && inst.Target < limit {
			furthest = max(furthest, inst.Target)
		}
		if end > furthest && (!inst.fallsThrough() || inst.Flow == Call && slices.Contains(exits, inst.Target)) {
			break
		}
	}
	return start, end, nil
}

// MayHoldNeighbours notes that the function's end was worked out by
// [Arch.Extent]. Another may then start after any call that padding follows.
func (f *Function) MayHoldNeighbours() {
	padding := false
	for i, inst := range f.Insts[1:] {
		if padding && inst.Flow != Nop {
			f.entered = append(f.entered, inst.Addr)
		}
		padding = inst.Flow == Nop && (padding || f.Insts[i].Flow == Call)
	}
}

// Calls lists the function's direct calls to target.
func (f *Function) Calls(target uint64) (calls []Inst) {
	for _, inst := range f.Insts {
		if inst.Flow == Call && inst.Target == target && target != 0 {
			calls = append(calls, inst)
		}
	}
	return calls
}
