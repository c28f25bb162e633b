package rtld

import (
	"bytes"
	"slices"
	"strings"

	"ldtui/ptrace"
	"ldtui/trace"
)

// The bounds on the search of a static program's memory.
const (
	maxResidueMemory = 64 << 20
	residueChunk     = 256 << 10
	residueOverlap   = 64 // longer than any of staticErrors
)

// staticErrors are what a dlopen that fails in a static program copies to the heap: musl's, then glibc's.
var staticErrors = []string{trace.StaticDlopenError, "cannot open shared object file", "undefined symbol: ", "invalid ELF header"}

// residue is what dlopen has left in a static program, which has no loader to watch.
type residue struct {
	searched bool
	found    []string
}

// searchResidue looks for an error's text, and for a mapped library.
func (t *thread) searchResidue() {
	var size uint64
	var found []string
	mappings, chunk := t.Mappings(), make([]byte, residueChunk+residueOverlap)
	for _, m := range mappings {
		if m.Perms == "r-xp" && strings.Contains(m.Path, ".so") && t.objectAt(m.Start) == nil && len(found) == 0 {
			found = append(found, m.Path)
		}
	}
	// The file's own data can share a page with the constant that is looked for.
	mappings = slices.DeleteFunc(mappings, func(m ptrace.Mapping) bool { return m.Perms != "rw-p" || m.Inode != 0 })
	for _, m := range mappings {
		size += m.End - m.Start
	}
	if size == 0 || size > maxResidueMemory {
		return
	}
	for _, m := range mappings {
		for at := m.Start; at < m.End; at += residueChunk {
			data := chunk[:t.space.ReadSome(at, chunk[:min(uint64(len(chunk)), m.End-at)])]
			for _, text := range staticErrors {
				if !slices.Contains(found, text) && bytes.Contains(data, []byte(text)) {
					found = append(found, text)
				}
			}
		}
	}
	t.residue = residue{searched: true, found: found}
}
