package sites

import (
	"bytes"
	"slices"

	"ldtui/elf"
	"ldtui/ptrace"
	"ldtui/ptrace/machine"
)

// maxFunction bounds the functions that are decoded. The largest that has a
// site is under 8 KiB.
const maxFunction = 64 << 10

// finder collects the sites of one file.
type finder struct {
	Set
	runAhead    bool // an Initializing hook holds the thread after relocation, so few others need to
	arch        *machine.Arch
	file        *elf.File
	functions   map[uint64]*machine.Function // by start; nil if it does not decode
	references  []machine.Search             // of each executable segment, once needed
	functionMap *functionMap                 // nil where the unwinding tables suffice
}

func newFinder(arch *machine.Arch, file *elf.File) *finder {
	return &finder{arch: arch, file: file, functions: map[uint64]*machine.Function{}}
}

// scan runs a search over each executable segment.
func (f *finder) scan(search func(text []byte, addr uint64) []uint64) (found []uint64) {
	for _, segment := range f.file.Segments {
		if segment.Exec {
			found = append(found, search(f.file.Bytes(segment.Addr, segment.FileSize), segment.Addr)...)
		}
	}
	return found
}

// occurrences gives the address of each copy of a pattern in data, which lies at addr.
func occurrences(data []byte, addr uint64, pattern []byte) (found []uint64) {
	for offset := range machine.Occurrences(data, pattern) {
		found = append(found, addr+uint64(offset))
	}
	return found
}

// callers lists what may be the direct calls to target.
func (f *finder) callers(target uint64) []uint64 {
	return f.scan(func(text []byte, addr uint64) []uint64 { return f.arch.Callers(text, addr, target) })
}

func (f *finder) decode(bounds elf.Range) *machine.Function {
	const padding = 32
	if bounds.Size() > maxFunction {
		return nil
	}
	// A copy, because hooks outlive the file's contents.
	function, _ := f.arch.Function(bytes.Clone(f.file.Bytes(bounds.Start, bounds.Size()+padding)), bounds.Start, bounds.End)
	if function != nil {
		function.NoteThunks(f.file.Bytes)
	}
	return function
}

// function decodes the function around addr, or returns nil.
func (f *finder) function(addr uint64) *machine.Function {
	bounds, ok := f.bounds(addr)
	if !ok {
		return nil
	}
	function, seen := f.functions[bounds.Start]
	if !seen {
		function = f.decode(bounds)
		if function != nil && !f.addColdParts(function) {
			function = nil
		}
		f.functions[bounds.Start] = function
		if function != nil && f.functionMap != nil {
			f.functionMap.learn(function)
		}
	}
	return function
}

// addColdParts tells a function of the code that it branches out to.
func (f *finder) addColdParts(function *machine.Function) bool {
	for _, inst := range function.Insts {
		if inst.Flow != machine.Branch || function.Contains(inst.Target) {
			continue
		}
		bounds, _ := f.bounds(inst.Target)
		part := f.decode(bounds)
		if part == nil {
			return false
		}
		function.AddPart(part)
	}
	return true
}

// instruction finds the instruction that starts at addr.
func (f *finder) instruction(addr uint64) (function *machine.Function, index int, ok bool) {
	function = f.function(addr)
	if function == nil {
		return nil, 0, false
	}
	index, ok = function.Index(addr)
	return function, index, ok
}

// exported decodes every version of an exported function.
func (f *finder) exported(name string) (functions []*machine.Function) {
	for _, symbol := range f.file.Definitions(name) {
		function := f.function(symbol.Value)
		if function != nil && function.Start == symbol.Value && !slices.Contains(functions, function) {
			functions = append(functions, function)
		}
	}
	return functions
}

// referrers lists what may be the instructions that form an address.
func (f *finder) referrers(target uint64) (found []uint64) {
	if f.references == nil {
		f.scan(func(text []byte, addr uint64) []uint64 {
			f.references = append(f.references, f.arch.References(text, addr, f.file.Value(elf.TagPLTGOT)))
			return nil
		})
	}
	for _, search := range f.references {
		found = append(found, search(target)...)
	}
	return found
}

// constants lists the places of a string. Only older linkers put them among the code.
func (f *finder) constants(text string) (found []uint64) {
	for _, amongCode := range []bool{false, true} {
		for _, segment := range f.file.Segments {
			if !segment.Write && segment.Exec == amongCode && (!amongCode || len(found) == 0) {
				found = append(found, occurrences(f.file.Bytes(segment.Addr, segment.FileSize), segment.Addr, []byte(text))...)
			}
		}
	}
	return found
}

// around decodes the functions that have an instruction at some addresses, each once.
func (f *finder) around(addrs []uint64) (functions []*machine.Function) {
	for _, addr := range addrs {
		if function, _, ok := f.instruction(addr); ok && !slices.Contains(functions, function) {
			functions = append(functions, function)
		}
	}
	return functions
}

// mentioning decodes the functions that refer to a string, given its start.
func (f *finder) mentioning(text string) []*machine.Function {
	var addrs []uint64
	for _, target := range f.constants(text) {
		addrs = append(addrs, f.referrers(target)...)
	}
	return f.around(addrs)
}

// add puts a hook before the instruction at addr, unless it has that hook.
func (f *finder) add(function *machine.Function, addr uint64, hook ptrace.Hook) {
	_, isInstruction := function.Index(addr)
	same := func(h ptrace.Hook) bool { return h.Addr == addr && h.Kind == hook.Kind && h.Only == hook.Only }
	if isInstruction && !slices.ContainsFunc(f.Hooks, same) {
		hook.In, hook.Addr = function, addr
		f.Hooks = append(f.Hooks, hook)
	}
}

// atEntry hooks the first instruction of an exported function.
func (f *finder) atEntry(name string, hook ptrace.Hook) {
	for _, function := range f.exported(name) {
		f.add(function, function.Start, hook)
	}
}

// atReturns hooks each return instruction of a function, and of those that it
// ends by jumping to.
func (f *finder) atReturns(function *machine.Function, hook ptrace.Hook) {
	for pending, i := []*machine.Function{function}, 0; i < len(pending); i++ {
		for _, inst := range pending[i].Insts {
			if inst.Flow == machine.Return {
				f.add(pending[i], inst.Addr, hook)
			}
			if inst.Flow == machine.Jump && inst.Target != 0 && !pending[i].Contains(inst.Target) {
				if next := f.function(inst.Target); next != nil && !slices.Contains(pending, next) {
					pending = append(pending, next)
				}
			}
		}
	}
}

// require notes what cannot be seen if a kind of hook was not found.
func (f *finder) require(what string, kinds ...int) {
	if slices.ContainsFunc(kinds, func(kind int) bool { return !f.Has(kind) }) {
		f.Missing = append(f.Missing, what)
	}
}
