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
		o.starts = append(o.starts, symbol.Value)
		if symbol.Size > 0 {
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
	o.addStart(function.Start)
	for _, inst := range function.Insts {
		if inst.Target != 0 && inst.Flow != machine.Branch && !function.Contains(inst.Target) {
			o.addStart(inst.Target)
		}
	}
}

func (o *outline) addStart(addr uint64) {
	if i, known := slices.BinarySearch(o.starts, addr); !known {
		o.starts = slices.Insert(o.starts, i, addr)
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
	// Two accounts of one stretch of code could give it windows that overlap.
	for _, function := range f.functions {
		if function != nil && function.Contains(addr) {
			return elf.Range{Start: function.Start, End: function.End}, true
		}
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
	for bounds := (elf.Range{End: starts[next-1]}); ; {
		var err error
		bounds.Start, bounds.End, err = f.arch.Extent(f.file.Bytes(bounds.End, limit-bounds.End), bounds.End, f.outline.exits)
		if err != nil || bounds.Size() == 0 || addr < bounds.End {
			return bounds, err == nil && bounds.Contains(addr)
		}
	}
}
