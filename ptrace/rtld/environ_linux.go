package rtld

import (
	"strings"

	"ldtui/ptrace"
)

// maxEnviron is the most bytes of pointers that are read from a program's environment.
const maxEnviron = 8 << 10

// changedLibraryPath gives the LD_LIBRARY_PATH that the program has set for itself, if that is
// not the one that its loader read. No other variable leaves the process.
func (t *thread) changedLibraryPath() string {
	const key = "LD_LIBRARY_PATH="
	program := t.byID[t.program]
	if program == nil {
		return ""
	}
	owner, environ := t.lookUp(t.scopeOf(program, t.program), t.search.Rules().Dlsym("__environ", ""))
	if owner == nil {
		return ""
	}
	array, _ := t.space.Word(owner.Base + environ.Value)
	pointers, size := make([]byte, maxEnviron), int(t.space.Arch.WordSize)
	pointers = pointers[:t.space.ReadSome(array, pointers)]
	for ; len(pointers) >= size && ptrace.Uint(pointers[:size]) != 0; pointers = pointers[size:] {
		entry, start := ptrace.Uint(pointers[:size]), make([]byte, len(key))
		if t.space.Read(entry, start) != nil || string(start) != key {
			continue
		}
		if value := strings.TrimPrefix(t.space.Text(entry), key); value != t.search.LibraryPath {
			return value
		}
		break
	}
	return ""
}
