package source

import (
	"slices"

	"ldtui/elf"
	"ldtui/elf/unwind"
)

// File is one file's debugging information. It is read when a stack first needs it.
type File struct {
	elf    *elf.File
	source *unwind.Source
	opened []*elf.Mapping
	places map[question]place
}

type question struct {
	addr  uint64
	lines bool
}

// place is what a file's debugging information says about an address.
type place struct {
	symbol string
	offset uint64
	lines  []unwind.Line
}

// NewFile reads nothing yet.
func NewFile(file *elf.File) *File { return &File{elf: file, places: map[question]place{}} }

// Close lets go of the debug files, and remembers the answers in case the file is loaded
// again. Every [Stack] that has the file must have been released.
func (f *File) Close() {
	for _, m := range f.opened {
		m.Close()
	}
	f.source, f.opened = nil, nil
}

func (c Code) place() place {
	f, q := c.File, question{c.Addr, !c.NameOnly}
	if f == nil {
		return place{}
	}
	found, known := f.places[q]
	if known {
		return found
	}
	_ = elf.Guard(func() { // a file that was overwritten has no lines
		if f.source == nil {
			f.source = unwind.NewSource(f.elf, c.Paths, c.open)
		}
		found.symbol, found.offset = f.source.SymbolAt(c.Addr)
		if q.lines {
			found.lines = f.source.LinesAt(c.Addr)
		}
	})
	f.places[q] = found
	return found
}

// open tries the process's own root, and then ldtui's: a container seldom has debug files.
func (c Code) open(path string) []byte {
	for _, reachable := range slices.Compact([]string{c.Root.Path(path), path}) {
		if m, err := elf.Map(reachable); err == nil {
			c.File.opened = append(c.File.opened, m)
			return m.Data
		}
	}
	return nil
}
