package rtld

import (
	"maps"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"ldtui/elf"
	"ldtui/elf/search"
	"ldtui/elf/unwind"
	"ldtui/ptrace"
	"ldtui/ptrace/rtld/sites"
	"ldtui/ptrace/source"
	"ldtui/trace"
)

// maxIdleFiles bounds the cache in a run that loads ever new files.
const maxIdleFiles = 4096

// fileID tells files apart, and a file from its earlier contents.
type fileID struct {
	device, inode uint64
	size          int64
	modified      unix.Timespec
}

func identify(st *unix.Stat_t) fileID { return fileID{st.Dev, st.Ino, st.Size, st.Mtim} }

// cacheKey also tells a file from one that has its inode, size and date, as after
// cp -p. A fileID cannot hold the time of change, which a new link moves too.
type cacheKey struct {
	fileID
	changed unix.Timespec
}

// binary is an ELF file, with all that is the same wherever it is loaded.
type binary struct {
	*elf.File
	id    fileID
	facts trace.Load // at base 0
	holders
	lastFunction string // a copy of the name that was last asked for
	users        int    // the holds that are for a process
	relocated    bool   // in some process

	// Only a file that was on a stack has these.
	unwinding *unwind.Table
	source    *source.File

	// Only a loader, libc and libdl have these, once they were first loaded.
	sites sites.Set
	hooks *ptrace.HookSet

	// Only a loader has these.
	release string
	layout  *linkMapLayout
	search  *search.Loader // for processes with ldtui's own root
}

// fileCache owns the files that processes have loaded. It keeps each open only while it is held,
// because an open file keeps its disk space and its mount. What was worked out from a closed one
// is kept for the next process that loads it.
type fileCache struct {
	known map[cacheKey]*binary
	inUse int                // how many were, when the others were last dropped
	vdsos map[string]*binary // by machine
	// unusual has every name that some file defines as [elf.File.Unusual].
	unusual    map[string]bool
	unscanned  []*elf.File
	precedents precedents
}

func newFileCache() *fileCache {
	return &fileCache{known: map[cacheKey]*binary{}, vdsos: map[string]*binary{}, unusual: map[string]bool{}}
}

// read gives the file behind a descriptor, open and not yet held.
func (c *fileCache) read(fd int) (b *binary, err error) {
	var st unix.Stat_t
	if err := unix.Fstat(fd, &st); err != nil {
		return nil, err
	}
	key := cacheKey{identify(&st), st.Ctim}
	if known := c.known[key]; known != nil {
		return known, known.Reopen(fd)
	}
	file, err := elf.OpenFD(fd)
	if err != nil {
		return nil, err
	}
	if err := elf.Guard(func() { b = newBinary(file) }); err != nil {
		file.Close()
		return nil, err
	}
	if len(c.known) >= c.inUse+maxIdleFiles {
		maps.DeleteFunc(c.known, func(_ cacheKey, b *binary) bool { return b.Closed() && b.hooks == nil })
		c.inUse = len(c.known)
	}
	b.id, c.known[key], c.unscanned = key.fileID, b, append(c.unscanned, file)
	return b, nil
}

// scanForUnusual brings c.unusual up to date. It is left until the loader relocates,
// when it does not wait for ldtui.
func (c *fileCache) scanForUnusual() {
	files := c.unscanned
	c.unscanned = nil
	for _, file := range files {
		_ = elf.Guard(func() { // none of the bindings of a file that was cut short are reported
			for name := range file.Unusual() {
				c.unusual[strings.Clone(name)] = true
			}
		})
	}
}

// newBinary copies the names that it keeps, because the file may be overwritten.
func newBinary(file *elf.File) *binary {
	extent, relro := file.Extent(), file.Relro()
	facts := trace.Load{
		Start: pageDown(extent.Start), End: extent.End, RelroStart: relro.Start, RelroEnd: relro.End,
		BuildID: file.BuildID(), FileSize: file.Size(), Flags: file.Flags(), TLSSize: file.TLS().Size,
		Soname: strings.Clone(file.Soname()), RPath: strings.Clone(file.RPath()), RunPath: strings.Clone(file.RunPath()),
		Needed: cloneAll(file.Needed()), Defines: cloneAll(file.DefinedVersions()),
	}
	for _, need := range file.RequiredVersions() {
		library := strings.Clone(need.Library)
		facts.Requires = append(facts.Requires, trace.VersionNeed{Library: library, Versions: cloneAll(need.Versions)})
	}
	for _, s := range file.Segments {
		facts.Segments = append(facts.Segments, trace.Segment{
			Addr: s.Addr, Size: s.Size, Offset: s.Offset, FileSize: s.FileSize,
			Prot: prot(s.Read, s.Write, s.Exec), Sections: cloneAll(file.SectionsIn(s)),
		})
	}
	return &binary{File: file, facts: facts}
}

// loadedAt gives the file's facts at their addresses in a process.
func (b *binary) loadedAt(base uint64) *trace.Load {
	load := b.facts
	load.Base, load.Start, load.End = base, base+load.Start, base+load.End
	if load.RelroEnd != 0 {
		load.RelroStart, load.RelroEnd = base+load.RelroStart, base+load.RelroEnd
	}
	load.Segments = slices.Clone(load.Segments)
	for i := range load.Segments {
		load.Segments[i].Addr += base
	}
	return &load
}

func cloneAll(names []string) []string {
	clones := slices.Clone(names)
	for i, name := range names {
		clones[i] = strings.Clone(name)
	}
	return clones
}

func prot(read, write, exec bool) (p trace.Prot) {
	for i, set := range [...]bool{read, write, exec} {
		if set {
			p |= 1 << i
		}
	}
	return p
}

func pageDown(addr uint64) uint64 { return addr &^ uint64(unix.Getpagesize()-1) }
func pageUp(addr uint64) uint64   { return pageDown(addr + uint64(unix.Getpagesize()-1)) }
