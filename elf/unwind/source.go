package unwind

import (
	"cmp"
	"debug/dwarf"
	"io"
	"slices"
	"strings"

	"ldtui/elf"
)

// Line is a place in the source.
type Line struct {
	Function string // mangled, if the compiler said how
	File     string
	Number   int
}

// Place is what a file's debugging information says about an address.
type Place struct {
	// Symbol holds the address, at Offset. It comes from a separate debug file.
	Symbol string
	Offset uint64
	// Lines has one for each function that was inlined there, innermost first, and
	// then one for the function itself. It is empty where DWARF says nothing.
	Lines []Line
}

// Source finds places in one file's source. It can take seconds over a large file, and
// is not safe for concurrent use.
type Source struct {
	separate *elf.File
	info     *debugInfo // nil if there is none
}

// NewSource finds the debugging information of file: in itself, or else in a separate
// file. Paths are the names that the file goes by, and open reads another, or gives nil.
func NewSource(file *elf.File, paths []string, open func(path string) []byte) *Source {
	s := new(Source)
	if !sectionsOf(file).hasDWARF() {
		if s.separate, paths = findSeparate(file, paths, open); s.separate == nil {
			return s
		}
		file = s.separate
	}
	if sections := sectionsOf(file); sections.hasDWARF() {
		s.info = newDebugInfo(sections, findShared(sections, paths, open))
	}
	return s
}

// At describes an address of the file. The result shares no memory with any file.
func (s *Source) At(addr uint64) (place Place) {
	if s.separate != nil {
		name, offset, _ := s.separate.SymbolAt(addr)
		place.Symbol, place.Offset = strings.Clone(name), offset
	}
	if s.info != nil {
		place.Lines = s.info.linesAt(addr)
	}
	return place
}

// linesAt reads as much of the sections as the answer takes.
func (d *debugInfo) linesAt(addr uint64) []Line {
	for {
		if lines, ok := d.tryLinesAt(addr); ok || !d.grow() {
			return lines
		}
	}
}

func (d *debugInfo) tryLinesAt(addr uint64) (lines []Line, ok bool) {
	defer survive()
	top := d.units.find(addr)
	if top == nil {
		return nil, false
	}
	table, err := d.data.LineReader(top)
	if table == nil {
		return nil, err == nil
	}
	at, err := lineAt(table, addr)
	if err != nil {
		return nil, false
	}
	scopes, err := d.scopesAt(top, addr)
	files, ok := table.Files(), err == nil
	for _, scope := range slices.Backward(scopes) {
		at.Function, err = d.nameOf(scope, maxIndirections)
		lines, at, ok = append(lines, at), callSite(scope, files), ok && err == nil
	}
	if len(lines) == 0 {
		lines = []Line{at}
	}
	return lines, ok
}

// survive ends a panic of debug/dwarf, which is not hardened against damaged files.
func survive() { _ = recover() }

// lineAt does not use [dwarf.LineReader.SeekPC], which expects a unit's sequences in order.
// Code in several sections has them in any.
func lineAt(table *dwarf.LineReader, addr uint64) (Line, error) {
	var row, next dwarf.LineEntry
	discarded := false // the linker has put the sequence at address 0
	for row.EndSequence = true; ; {
		if err := table.Next(&next); err == io.EOF {
			return Line{}, nil
		} else if err != nil {
			return Line{}, err
		}
		if row.EndSequence {
			discarded = next.Address == 0
		} else if !discarded && row.Address <= addr && addr < next.Address && row.File != nil {
			return Line{File: row.File.Name, Number: row.Line}, nil
		}
		row = next
	}
}

// scopesAt gives the function that holds addr, and then those inlined into it there.
func (d *debugInfo) scopesAt(top *dwarf.Entry, addr uint64) (scopes []*dwarf.Entry, err error) {
	function, err := d.functionAt(top, addr)
	if function == nil {
		return nil, err
	}
	r := d.data.Reader()
	r.Seek(function.Offset)
	for {
		e, err := r.Next()
		if e == nil || e.Tag == 0 { // the end of the innermost scope that holds addr
			return scopes, err
		}
		ranges, err := d.data.Ranges(e)
		if err != nil {
			return scopes, err
		}
		if !slices.ContainsFunc(ranges, func(r [2]uint64) bool { return r[0] <= addr && addr < r[1] }) {
			r.SkipChildren()
			continue
		}
		if e.Offset == function.Offset || e.Tag == dwarf.TagInlinedSubroutine {
			scopes = append(scopes, e)
		}
		if !e.Children {
			return scopes, nil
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
func (d *debugInfo) nameOf(e *dwarf.Entry, indirections int) (string, error) {
	const attrMIPSLinkageName = 0x2007
	if name := cmp.Or(d.text(e, dwarf.AttrLinkageName), d.text(e, attrMIPSLinkageName)); strings.HasPrefix(name, "_Z") || strings.HasPrefix(name, "_R") {
		return name, nil
	}
	origin := cmp.Or(e.AttrField(dwarf.AttrAbstractOrigin), e.AttrField(dwarf.AttrSpecification))
	if origin == nil || indirections == 0 {
		return d.text(e, dwarf.AttrName), nil
	}
	holder, declaration, err := d.follow(origin)
	if declaration == nil {
		return d.text(e, dwarf.AttrName), err
	}
	name, err := holder.nameOf(declaration, indirections-1)
	return cmp.Or(name, d.text(e, dwarf.AttrName)), err
}
