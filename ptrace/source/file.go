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
	places map[uint64]unwind.Place
}

// NewFile reads nothing yet.
func NewFile(file *elf.File) *File { return &File{elf: file, places: map[uint64]unwind.Place{}} }

// Close lets go of the debug files, and remembers the answers in case the file is loaded
// again. Every [Stack] that has the file must have been released.
func (f *File) Close() {
	for _, m := range f.opened {
		m.Close()
	}
	f.source, f.opened = nil, nil
}

func (c Code) place() unwind.Place {
	f := c.File
	if f == nil {
		return unwind.Place{}
	}
	place, known := f.places[c.Addr]
	if known {
		return place
	}
	_ = elf.Guard(func() { // a file that was overwritten has no lines
		if f.source == nil {
			f.source = unwind.NewSource(f.elf, c.Paths, c.open)
		}
		place = f.source.At(c.Addr)
	})
	f.places[c.Addr] = place
	return place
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
