package rtld

import (
	"errors"
	"strings"

	"golang.org/x/sys/unix"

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
	stale := &trace.Stale{Path: path}
	if o != nil {
		stale.Object = o.Object
	}
	unlinked := strings.HasSuffix(m.Path, deletedMark)
	now, err := cs.readFile(cs.open(path))
	switch {
	case errors.Is(err, unix.ENOENT), errors.Is(err, unix.ENOTDIR):
		stale.Deleted = true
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
