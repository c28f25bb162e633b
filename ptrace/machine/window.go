package machine

import "slices"

// Window is a row of instructions that can give way to a jump. Nothing leads
// into it but through its first instruction, and no return address changes when it moves.
type Window struct {
	Insts []Inst
	// Pad, unless zero, says that the jump cannot lie at the window's start. It lies here.
	Pad uint64
}

// Addr is where the window starts.
func (w Window) Addr() uint64 { return w.Insts[0].Addr }

// End is the address of the instruction after the window.
func (w Window) End() uint64 { return w.Insts[len(w.Insts)-1].End() }

// Windows chooses the windows through which control passes on every way to the
// given sites. A site that cannot move itself, such as a system call, is caught on
// each way in. It also returns the sites that no window can serve.
func (f *Function) Windows(sites []uint64) (windows []Window, missed []uint64) {
	return f.arch.patcher.windows(f, sites)
}

// toMove lists the instructions that have to move to catch a site, or nil if one of them is fixed.
func (f *Function) toMove(site uint64, fixed func(i int) bool) []int {
	i, ok := f.Index(site)
	switch {
	case !ok:
		return nil
	case !fixed(i):
		return []int{i}
	case i == 0 || slices.Contains(f.entered, site) || f.Insts[i-1].pushesReturn():
		return nil
	}
	var ways []int
	if f.Insts[i-1].fallsThrough() {
		ways = append(ways, i-1)
	}
	for j, inst := range f.Insts {
		if inst.Target == site {
			ways = append(ways, j)
		}
	}
	if slices.ContainsFunc(ways, fixed) {
		return nil
	}
	return ways
}

// targets tells which instructions control can reach other than from the one before.
func (f *Function) targets() []bool {
	isTarget := make([]bool, len(f.Insts))
	enter := func(addr uint64) {
		if i, ok := f.Index(addr); ok {
			isTarget[i] = true
		}
	}
	for _, addr := range f.entered {
		enter(addr)
	}
	for i := range f.Insts {
		if inst := &f.Insts[i]; inst.Target != 0 && !inst.readsPC {
			enter(inst.Target)
		}
	}
	return isTarget
}

// pushesReturn is true of a call that will come back to the next instruction's own address.
func (i Inst) pushesReturn() bool { return i.Flow == Call && !i.readsPC }
