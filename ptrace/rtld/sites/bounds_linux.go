package sites

import (
	"slices"

	"ldtui/elf"
	"ldtui/ptrace/machine"
)

// functionMap is what is known of where functions start, in a file that has no
// unwinding tables to say so.
type functionMap struct {
	starts  []uint64    // of exported functions and of those seen to be called, in order
	exports []elf.Range // of functions whose symbols have a size, in order
	exits   []uint64    // the functions that never return
}

func newFunctionMap(file *elf.File) *functionMap {
	m := &functionMap{}
	for symbol := range file.Exports() {
		if !symbol.Func() {
			continue
		}
		m.starts = append(m.starts, symbol.Value)
		if symbol.Size > 0 {
			m.exports = append(m.exports, elf.Range{Start: symbol.Value, End: symbol.Value + symbol.Size})
		}
		switch symbol.Name {
		case "__stack_chk_fail", "abort", "exit", "_exit", "_Exit", "longjmp":
			m.exits = append(m.exits, symbol.Value)
		}
	}
	slices.Sort(m.starts)
	return m
}

// learn takes in the functions that one calls or ends by jumping to.
func (m *functionMap) learn(function *machine.Function) {
	function.MayHoldNeighbours()
	m.addStart(function.Start)
	for _, inst := range function.Insts {
		if inst.Target != 0 && inst.Flow != machine.Branch && !function.Contains(inst.Target) {
			m.addStart(inst.Target)
		}
	}
}

func (m *functionMap) addStart(addr uint64) {
	if i, known := slices.BinarySearch(m.starts, addr); !known {
		m.starts = slices.Insert(m.starts, i, addr)
	}
}

// exported finds the exported function that holds addr.
func (m *functionMap) exported(addr uint64) (elf.Range, bool) {
	i := slices.IndexFunc(m.exports, func(r elf.Range) bool { return r.Contains(addr) })
	if i < 0 {
		return elf.Range{}, false
	}
	return m.exports[i], true
}

// bounds gives the extent of the function that holds addr. Without unwinding
// tables it reads function after function from the last known start.
func (f *finder) bounds(addr uint64) (elf.Range, bool) {
	if bounds, ok := f.file.FuncBounds(addr); ok || f.functionMap == nil {
		return bounds, ok
	}
	if bounds, ok := f.functionMap.exported(addr); ok {
		return bounds, true
	}
	// Two accounts of one stretch of code could give it windows that overlap.
	for _, function := range f.functions {
		if function != nil && function.Contains(addr) {
			return elf.Range{Start: function.Start, End: function.End}, true
		}
	}
	starts := f.functionMap.starts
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
		bounds.Start, bounds.End, err = f.arch.Extent(f.file.Bytes(bounds.End, limit-bounds.End), bounds.End, f.functionMap.exits)
		if err != nil || bounds.Size() == 0 || addr < bounds.End {
			return bounds, err == nil && bounds.Contains(addr)
		}
	}
}
