package unwind

import (
	"cmp"
	"debug/dwarf"
	"slices"
	"strings"
	"sync"

	"ldtui/elf"
)

// Line is a place in the source.
type Line struct {
	Function string // mangled, if the compiler said how
	File     string
	Number   int
}

// Source finds places in one file's source. It is not safe for concurrent use, and its results
// share no memory with any file.
type Source struct {
	separate *elf.File
	info     func() *debugInfo // which is nil if there is none
}

// NewSource finds the debugging information of file: in itself, or else in a separate
// file. Paths are the names that the file goes by, and open reads another, or gives nil.
func NewSource(file *elf.File, paths []string, open func(path string) []byte) *Source {
	s, sections := new(Source), sectionsOf(file)
	if !sections.hasDWARF() {
		s.separate, paths = findSeparate(file, paths, open)
	}
	if s.separate != nil {
		sections = sectionsOf(s.separate)
	}
	s.info = sync.OnceValue(func() *debugInfo { return readDebugInfo(sections, findShared(sections, paths, open)) })
	return s
}

// SymbolAt is like [elf.File.SymbolAt] for the symbols that only a separate debug file has.
func (s *Source) SymbolAt(addr uint64) (name string, offset uint64) {
	if s.separate != nil {
		name, offset, _ = s.separate.SymbolAt(addr)
	}
	return strings.Clone(name), offset
}

// LinesAt gives a line for each function that was inlined at an address, innermost first, and then one
// for the function itself. It is empty where DWARF says nothing. The first call can take seconds.
func (s *Source) LinesAt(addr uint64) []Line {
	if d := s.info(); d != nil {
		return d.linesAt(addr)
	}
	return nil
}

func (d *debugInfo) linesAt(addr uint64) []Line {
	defer survive()
	top := d.units.find(addr)
	if top == nil {
		return nil
	}
	table, _ := d.data.LineReader(top)
	if table == nil {
		return nil
	}
	var lines []Line
	at := lineAt(table, addr)
	for _, scope := range slices.Backward(d.scopesAt(top, addr)) {
		at.Function = d.nameOf(scope, maxIndirections)
		lines, at = append(lines, at), callSite(scope, table.Files())
	}
	if lines == nil {
		return []Line{at}
	}
	return lines
}

// lineAt does not use [dwarf.LineReader.SeekPC], which expects a unit's sequences in order.
// Code in several sections has them in any.
func lineAt(table *dwarf.LineReader, addr uint64) Line {
	discarded := false // the linker has put the sequence at address 0
	for row, next := (dwarf.LineEntry{EndSequence: true}), new(dwarf.LineEntry); table.Next(next) == nil; row = *next {
		if row.EndSequence {
			discarded = next.Address == 0
		} else if !discarded && row.Address <= addr && addr < next.Address && row.File != nil {
			return Line{File: row.File.Name, Number: row.Line}
		}
	}
	return Line{}
}

// scopesAt gives the function that holds addr, and then those inlined into it there.
func (d *debugInfo) scopesAt(top *dwarf.Entry, addr uint64) (scopes []*dwarf.Entry) {
	function := d.functionsIn(top).find(addr)
	if function == nil {
		return nil
	}
	r := d.data.Reader()
	r.Seek(function.Offset)
	for {
		e, _ := r.Next()
		if e == nil || e.Tag == 0 { // the end of the innermost scope that holds addr
			return scopes
		}
		ranges, _ := d.data.Ranges(e)
		if !slices.ContainsFunc(ranges, func(r [2]uint64) bool { return r[0] <= addr && addr < r[1] }) {
			r.SkipChildren()
			continue
		}
		if e.Offset == function.Offset || e.Tag == dwarf.TagInlinedSubroutine {
			scopes = append(scopes, e)
		}
		if !e.Children {
			return scopes
		}
	}
}

func callSite(inlined *dwarf.Entry, files []*dwarf.LineFile) Line {
	file, named := inlined.Val(dwarf.AttrCallFile).(int64)
	line, _ := inlined.Val(dwarf.AttrCallLine).(int64)
	if !named || uint64(file) >= uint64(len(files)) || files[file] == nil {
		return Line{}
	}
	return Line{File: files[file].Name, Number: int(line)}
}

// maxIndirections bounds the way from a function's code to its declaration.
const maxIndirections = 8

// nameOf prefers the name that the linker knows, which has a C++ function's class and
// namespace. It may be on the entry that this one completes.
func (d *debugInfo) nameOf(e *dwarf.Entry, indirections int) string {
	const attrMIPSLinkageName = 0x2007
	linkage := cmp.Or(d.text(e, dwarf.AttrLinkageName), d.text(e, attrMIPSLinkageName))
	if strings.HasPrefix(linkage, "_Z") || strings.HasPrefix(linkage, "_R") {
		return linkage
	}
	origin := cmp.Or(e.AttrField(dwarf.AttrAbstractOrigin), e.AttrField(dwarf.AttrSpecification))
	if origin != nil && indirections > 0 {
		if holder, declaration := d.follow(origin); declaration != nil {
			return cmp.Or(holder.nameOf(declaration, indirections-1), d.text(e, dwarf.AttrName))
		}
	}
	return d.text(e, dwarf.AttrName)
}
