package sites

import (
	"slices"

	"ldtui/elf"
	"ldtui/ptrace/machine"
)

// outline is what is known of where functions start, in a file that has no
// unwinding tables to say so.
type outline struct {
	starts  []uint64    // of exported functions and of those seen to be called, in order
	exports []elf.Range // of functions whose symbols have a size, in order
	exits   []uint64    // the functions that never return
}

func newOutline(file *elf.File) *outline {
	o := &outline{}
	for symbol := range file.Exports() {
		if !symbol.Func() {
			continue
		}
		if o.starts = append(o.starts, symbol.Value); symbol.Size > 0 {
			o.exports = append(o.exports, elf.Range{Start: symbol.Value, End: symbol.Value + symbol.Size})
		}
		switch symbol.Name {
		case "__stack_chk_fail", "abort", "exit", "_exit", "_Exit", "longjmp":
			o.exits = append(o.exits, symbol.Value)
		}
	}
	slices.Sort(o.starts)
	return o
}

// learn takes in the functions that one calls or ends by jumping to.
func (o *outline) learn(function *machine.Function) {
	function.MayHoldNeighbours()
	for _, inst := range function.Insts {
		if inst.Target != 0 && inst.Flow != machine.Branch && !function.Contains(inst.Target) {
			if i, known := slices.BinarySearch(o.starts, inst.Target); !known {
				o.starts = slices.Insert(o.starts, i, inst.Target)
			}
		}
	}
}

// exported finds the exported function that holds addr.
func (o *outline) exported(addr uint64) (elf.Range, bool) {
	i := slices.IndexFunc(o.exports, func(r elf.Range) bool { return r.Contains(addr) })
	if i < 0 {
		return elf.Range{}, false
	}
	return o.exports[i], true
}

// bounds gives the extent of the function that holds addr. Without unwinding
// tables it reads function after function from the last known start.
func (f *finder) bounds(addr uint64) (elf.Range, bool) {
	if bounds, ok := f.file.FuncBounds(addr); ok || f.outline == nil {
		return bounds, ok
	}
	if bounds, ok := f.outline.exported(addr); ok {
		return bounds, true
	}
	starts := f.outline.starts
	next, _ := slices.BinarySearch(starts, addr+1)
	if next == 0 || addr-starts[next-1] > maxFunction {
		return elf.Range{}, false
	}
	limit := addr + maxFunction
	if next < len(starts) {
		limit = min(limit, starts[next])
	}
	for start := starts[next-1]; ; {
		end, err := f.arch.Extent(f.file.Bytes(start, limit-start), start, f.outline.exits)
		if err != nil || end == start {
			return elf.Range{}, false
		}
		if addr < end {
			return elf.Range{Start: start, End: end}, true
		}
		start = end
	}
}
