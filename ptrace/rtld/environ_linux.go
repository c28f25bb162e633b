package rtld

import (
	"strings"
)

// maxEnviron is the most entries that are read from a program's environment.
const maxEnviron = 2048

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
	start := make([]byte, len(key))
	for _, entry := range t.space.SomeWords(array, maxEnviron) {
		if entry == 0 {
			break
		}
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
