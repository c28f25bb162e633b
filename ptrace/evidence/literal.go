package evidence

import (
	"bytes"
	"path"
	"slices"

	"ldtui/elf"
	"ldtui/trace"
)

// miss is a name that a dl* call did not find, and the objects that it can have come from.
type miss struct {
	name    string
	callers []*object
}

const maxMisses, maxMissCallers = 16, 4

// noteMiss keeps a process's last few failed calls.
func (p *process) noteMiss(name string, caller trace.Location, stack trace.Stack) {
	failed := miss{name: path.Base(name)}
	for _, at := range append([]trace.Frame{{Location: caller}}, stack.Frames...) {
		o := p.byID[at.Object]
		if o != nil && !o.own && !trace.IsCLibrary(o.Path) && !slices.Contains(failed.callers, o) && len(failed.callers) < maxMissCallers {
			failed.callers = append(failed.callers, o)
		}
	}
	p.misses = appendLatest(p.misses, maxMisses, failed)
}

// literals tells, once a process has failed, which names were compiled into those who asked for them.
func (g *Gatherer) literals(p *process) {
	if p.program == nil {
		return
	}
	static := p.program.file.Interpreter() == "" && len(p.objects) == 1
	if !static && len(p.misses) == 0 || g.literalSearches == maxThorough {
		return
	}
	g.literalSearches++
	if static && spells(p.program.file.File, trace.StaticDlopenError) {
		g.emit(&trace.Literal{Object: p.program.Object, Text: trace.StaticDlopenError})
	} else if static && callsDlopen(p.program.file.File) {
		g.emit(&trace.Literal{Object: p.program.Object, Text: trace.StaticDlopenCall})
	}
	g.scene(p, nil).revisit(func() {
		var told []string
		for _, failed := range p.misses {
			for _, o := range failed.callers {
				if !slices.Contains(told, failed.name) && o.file.readable() && spells(o.file.File, failed.name) {
					told = append(told, failed.name)
					g.emit(&trace.Literal{Object: o.Object, Text: failed.name})
				}
			}
		}
	})
}

// spells reports whether a file's constants hold a string that ends in text.
func spells(f *elf.File, text string) bool {
	holds := func(addr, size uint64) bool { return bytes.Contains(f.Bytes(addr, size), append([]byte(text), 0)) }
	for _, s := range f.Sections() {
		if s.Name == ".rodata" {
			return holds(s.Addr, s.Size)
		}
	}
	return slices.ContainsFunc(f.Segments, func(s elf.Segment) bool { return !s.Write && holds(s.Addr, s.FileSize) })
}

// callsDlopen reports whether x86 code has a call to the dlopen in its symbol table. Static glibc
// always holds that function, but calls it only by other names.
func callsDlopen(f *elf.File) bool {
	const call = 0xe8
	dlopen, found := f.LookupSymtab("dlopen")
	return found && refersTo(f, dlopen.Value, 1, func(opcode []byte) bool { return opcode[0] == call })
}
