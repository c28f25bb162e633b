package machine

import "slices"

// Window is a row of instructions that can give way to a jump. Nothing leads
// into it but through its first instruction, and it holds no call, so no
// return address changes.
type Window []Inst

// Addr is where the window's jump goes.
func (w Window) Addr() uint64 { return w[0].Addr }

// Original is the bytes that the jump replaces.
func (w Window) Original() []byte {
	var code []byte
	for _, inst := range w {
		code = append(code, inst.Code...)
	}
	return code[:jumpSize]
}

func (w Window) fitsJump() bool { return w[len(w)-1].End()-w.Addr() >= jumpSize }

// span is a range of instruction indexes, both ends included.
type span struct{ first, last int }

// planner chooses the windows of one function.
type planner struct {
	*Function
	runs   []span       // for each instruction, the longest window around it
	needed map[int]span // for each run's first index, the part that has to move
}

// Windows chooses the windows through which control passes on every way to the
// given sites. A site that cannot move itself, such as a call, is caught on
// each way in. It also returns the sites that no window can serve.
func (f *Function) Windows(sites []uint64) (windows []Window, missed []uint64) {
	p := planner{f, f.runs(), map[int]span{}}
	for _, site := range sites {
		moved := p.toMove(site)
		if moved == nil {
			missed = append(missed, site)
		}
		for _, i := range moved {
			part, ok := p.needed[p.runs[i].first]
			if !ok {
				part = span{i, i}
			}
			p.needed[p.runs[i].first] = span{min(part.first, i), max(part.last, i)}
		}
	}
	for i := range f.Insts {
		if part, ok := p.needed[i]; ok {
			windows = append(windows, p.widen(part))
		}
	}
	return windows, missed
}

// toMove lists the instructions that have to move to catch a site, or nil if
// one of them cannot.
func (p *planner) toMove(site uint64) []int {
	i, ok := p.Index(site)
	switch {
	case !ok:
		return nil
	case p.movable(i):
		return []int{i}
	case i == 0 || slices.Contains(p.entered, site):
		return nil
	}
	var ways []int
	if p.Insts[i-1].fallsThrough() {
		ways = append(ways, i-1)
	}
	for j, inst := range p.Insts {
		if inst.Target == site {
			ways = append(ways, j)
		}
	}
	if slices.ContainsFunc(ways, func(j int) bool { return !p.movable(j) }) {
		return nil
	}
	return ways
}

func (p *planner) window(s span) Window { return p.Insts[s.first : s.last+1] }

func (p *planner) movable(i int) bool {
	return !p.Insts[i].staysPut() && p.window(p.runs[i]).fitsJump()
}

// staysPut is true where the next address is on record: as a return address,
// or as the place from which the kernel restarts a system call.
func (i Inst) staysPut() bool { return i.Flow == Call || i.Flow == Syscall }

// widen grows part, within its run, until a jump fits.
func (p *planner) widen(part span) Window {
	for run := p.runs[part.first]; !p.window(part).fitsJump(); {
		if part.last < run.last {
			part.last++
		} else {
			part.first--
		}
	}
	return p.window(part)
}

// runs cuts the function wherever control can enter other than from the
// instruction before.
func (f *Function) runs() []span {
	targets := slices.Clone(f.entered)
	for _, inst := range f.Insts {
		if inst.Target != 0 {
			targets = append(targets, inst.Target)
		}
	}
	slices.Sort(targets)
	anywhere := f.hasSwitch()

	runs := make([]span, len(f.Insts))
	first, padding := 0, false
	for i, inst := range f.Insts {
		padding = !inst.fallsThrough() || padding && inst.Flow == Nop
		if i+1 < len(f.Insts) {
			next := f.Insts[i+1]
			_, isTarget := slices.BinarySearch(targets, next.Addr)
			if !isTarget && !anywhere && !inst.staysPut() && !next.staysPut() && (!padding || next.Flow == Nop) {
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
