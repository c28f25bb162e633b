package rtld

import (
	"bytes"
	stdelf "debug/elf"
	"errors"
	"strings"

	"golang.org/x/sys/unix"

	"ldtui/elf"
	"ldtui/ptrace"
	"ldtui/trace"
)

// deletedMark ends the kernel's name for a file that has lost that name.
const deletedMark = " (deleted)"

// neverOnDisk holds for a file that a process made in memory, or opened through a descriptor.
func neverOnDisk(path string) bool {
	return !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "/memfd:") || strings.HasPrefix(path, "/proc/") ||
		strings.HasPrefix(path, "/dev/fd/")
}

// formerName gives the name that a file had, from the kernel's name for it.
func formerName(path string) string {
	if neverOnDisk(path) {
		return path
	}
	return strings.TrimSuffix(path, deletedMark)
}

// reportStale says so if the name by which a file was loaded leads to it no more.
// The object is nil if ldtui could not read the file.
func (cs *census) reportStale(path string, o *object, m ptrace.Mapping) {
	if neverOnDisk(path) || neverOnDisk(m.Path) {
		return
	}
	if o != nil && o.fileChange != unchanged {
		cs.emit(&trace.Stale{Path: path, Object: o.Object, Overwritten: o.fileChange == writtenInPlace, BuildID: o.file.facts.BuildID})
		return
	}
	stale := &trace.Stale{Path: path}
	if o != nil {
		stale.Object = o.Object
	}
	unlinked := strings.HasSuffix(m.Path, deletedMark)
	now, err := cs.readFile(cs.open(path))
	switch {
	case errors.Is(err, unix.ENOENT), errors.Is(err, unix.ENOTDIR):
		stale.Deleted = true
	case elf.KindOf(err) != "" && o == nil && !unlinked:
		stale.Overwritten = true // the loader took it, and now it is no library
	case err != nil || o == nil:
		if !unlinked {
			return
		}
	case now == o.file:
		return
	default:
		// An overlay can give one file two identities, so only its contents tell.
		stale.BuildID, stale.Same = now.facts.BuildID, now.SameBuild(o.file.File)
		if stale.Same && !unlinked {
			return
		}
	}
	cs.emit(stale)
}

// fileChange is how the file behind a library's mapping differs from what was loaded.
type fileChange uint8

const (
	unchanged fileChange = iota
	writtenInPlace
	// copiedUp is a write to a file of an overlay's lower layer, as in a container. The process keeps that file whole.
	copiedUp
)

// changeOf goes by the process's memory. The dates cannot tell: touch moves them, and cp -p does not.
func (cs *census) changeOf(file *binary, base, dynamic uint64, mappings ptrace.Mappings) fileChange {
	const mostHeaderBytes = 1 << 10 // they hold the build ID
	first := file.Segments[0]
	headers := file.Bytes(first.Addr, min(mostHeaderBytes, file.Value(stdelf.DT_SYMTAB)-first.Addr))
	mapped := make([]byte, len(headers))
	switch {
	case !first.Write && cs.space.Read(base+first.Addr, mapped) == nil && !bytes.Equal(mapped, headers):
		return copiedUp
	case cs.disagreesWithLoader(file, base, dynamic, mappings):
		return writtenInPlace
	}
	return unchanged
}

func (cs *census) disagreesWithLoader(file *binary, base, dynamic uint64, mappings ptrace.Mappings) bool {
	if file.Missing() > 0 || uint32(base+file.DynamicAddr()) != uint32(dynamic) {
		return true
	}
	// Writing leaves the pages that the loader has touched as they were. It changes none of these values.
	for _, tag := range []elf.Tag{elf.TagFini, stdelf.DT_STRSZ, stdelf.DT_PLTRELSZ, stdelf.DT_RELASZ, stdelf.DT_RELSZ} {
		if value, err := cs.space.Word(base + file.ValueAddr(tag)); err == nil && file.Has(tag) && value != file.Value(tag) {
			return true
		}
	}
	// Truncating, as cp does first, takes even those away. What is locked must have been relocated.
	slot := relocatedSlot(file.File)
	value, err := cs.space.Word(base + slot)
	return err == nil && slot != 0 && base != 0 && value == file.Word(slot) && mappings.At(base+slot).Perms == "r--p"
}

// relocatedSlot finds a word in RELRO that relocation must change, or gives zero.
func relocatedSlot(f *elf.File) uint64 {
	if array := f.InitArray(); array.Size() > 0 && f.Relro().Contains(array.Start) {
		return array.Start
	}
	for r := range f.Relocs() {
		if r.Class == elf.ClassGOTData && f.Relro().Contains(r.Offset) && f.Symbol(r.Symbol).Func() && !f.Symbol(r.Symbol).Weak() {
			return r.Offset
		}
	}
	return 0
}

// keepWhatIsMapped drops the facts of a changed library that may be only the new file's.
func keepWhatIsMapped(l *trace.Load, m ptrace.Mapping, mappings ptrace.Mappings) {
	l.BuildID, l.Segments, l.RelroStart, l.RelroEnd, l.Start, l.End = "", nil, 0, 0, m.Start, m.End
	sameFile := func(addr uint64) bool { return mappings.At(addr).Inode == m.Inode && addr >= l.Base }
	for sameFile(l.Start - 1) {
		l.Start = mappings.At(l.Start - 1).Start
	}
	for sameFile(l.End) {
		l.End = mappings.At(l.End).End
	}
}
