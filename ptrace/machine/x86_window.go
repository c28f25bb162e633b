package machine

import (
	"maps"
	"slices"
)

// span is a range of instruction indexes, both ends included.
type span struct{ first, last int }

// planner chooses the windows of one function. A run is named by its first index.
type planner struct {
	*Function
	runs   []span       // for each instruction, the longest window around it
	chosen map[int]span // for each run, the part that moves
	pads   map[int]uint64
	lent   map[int]bool // the runs that hold a pad
}

func (x86) windows(f *Function, sites []uint64) (windows []Window, missed []uint64) {
	p := planner{f, f.runs(), map[int]span{}, map[int]uint64{}, map[int]bool{}}
	ways := make([][]int, len(sites))
	for n, site := range sites {
		ways[n] = p.toMove(site, p.fixed(jumpSize))
		if ways[n] == nil {
			ways[n] = p.toMove(site, p.fixed(shortJumpSize))
		}
		for _, i := range ways[n] {
			p.chosen[p.runs[i].first] = p.including(i)
		}
	}
	for run, part := range p.chosen {
		p.chosen[run] = p.widen(part, jumpSize)
	}
	for n, site := range sites {
		if ways[n] == nil || slices.ContainsFunc(ways[n], func(i int) bool { return !p.reachable(p.runs[i]) }) {
			missed = append(missed, site)
		}
	}
	for _, run := range slices.Sorted(maps.Keys(p.chosen)) {
		if part := p.chosen[run]; p.size(part) >= jumpSize || p.pads[run] != 0 {
			windows = append(windows, Window{f.Insts[part.first : part.last+1], p.pads[run]})
		}
	}
	return windows, missed
}

// fixed tells which instructions cannot give way to a jump of the given size.
func (p *planner) fixed(room uint64) func(i int) bool {
	return func(i int) bool { return p.Insts[i].staysPut() || p.size(p.runs[i]) < room }
}

func (p *planner) size(s span) uint64 { return p.Insts[s.last].End() - p.Insts[s.first].Addr }

// staysPut is true where the next address is on record: as a return address,
// or as the place from which the kernel restarts a system call.
func (i Inst) staysPut() bool { return i.pushesReturn() || i.Flow == Syscall }

// including extends the chosen part of an instruction's run to take it in.
func (p *planner) including(i int) span {
	if part, ok := p.chosen[p.runs[i].first]; ok {
		return span{min(part.first, i), max(part.last, i)}
	}
	return span{i, i}
}

// widen grows part to a size, or else to its whole run.
func (p *planner) widen(part span, size uint64) span {
	for run := p.runs[part.first]; part != run && p.size(part) < size; {
		if part.last < run.last {
			part.last++
		} else {
			part.first--
		}
	}
	return part
}

// reachable reports whether a run can jump to its trampoline. For one that is too
// short it borrows a pad, by moving enough of a longer run nearby for two jumps.
func (p *planner) reachable(run span) bool {
	if p.size(run) >= jumpSize || p.pads[run.first] != 0 {
		return true
	}
	for i := 0; i < len(p.Insts); i = p.runs[i].last + 1 {
		part, ok := p.chosen[i]
		if !ok {
			part = span{i, i}
		}
		part = p.widen(part, 2*jumpSize)
		pad := p.Insts[part.first].Addr + jumpSize
		distance := int64(pad - p.Insts[run.first].Addr - shortJumpSize)
		if !p.lent[i] && p.size(part) >= 2*jumpSize && distance == int64(int8(distance)) {
			p.chosen[i], p.lent[i], p.pads[run.first] = part, true, pad
			return true
		}
	}
	return false
}

// runs cuts the function wherever control can enter other than from the
// instruction before.
func (f *Function) runs() []span {
	isTarget, anywhere := f.targets(), f.hasSwitch()

	runs := make([]span, len(f.Insts))
	first, padding := 0, false
	for i := range f.Insts {
		inst := &f.Insts[i]
		padding = !inst.fallsThrough() || padding && inst.Flow == Nop
		if i+1 < len(f.Insts) {
			next := &f.Insts[i+1]
			if !isTarget[i+1] && !anywhere && !inst.staysPut() && !next.staysPut() && (!padding || next.Flow == Nop) {
				continue
			}
		}
		for j := first; j <= i; j++ {
			runs[j] = span{first, i}
		}
		first, padding = i+1, false
	}
	return runs
}
