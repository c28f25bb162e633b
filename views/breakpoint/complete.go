package breakpoint

import (
	"maps"
	"path"
	"slices"
	"strings"

	"ldtui/trace"
	"ldtui/views/text"
)

// These are more than a line can show.
const maxCompletions, maxCompleted = 32, 4096

// Names is the libraries and symbols of a trace, sorted. The zero value completes only kinds.
type Names struct{ libraries, symbols []string }

// NamesIn reads a whole trace.
func NamesIn(t *trace.Trace) Names {
	libraries, symbols := map[string]bool{}, map[string]bool{}
	for _, e := range t.Events() {
		switch d := e.Data.(type) {
		case *trace.Load:
			libraries[path.Base(d.Path)] = true
			for _, name := range d.Needed {
				libraries[name] = true
			}
		case *trace.Request:
			libraries[path.Base(d.Name)] = true
		case *trace.Reuse:
			libraries[path.Base(d.Name)] = true
		case *trace.Relocate:
			for _, slot := range d.Unbound {
				symbols[slot.Symbol] = true
			}
		case *trace.Bind:
			symbols[d.Symbol] = true
		case *trace.Dlsym:
			symbols[d.Symbol] = true
		}
	}
	return Names{slices.Sorted(maps.Keys(libraries)), slices.Sorted(maps.Keys(symbols))}
}

// Complete gives the first few breakpoints that begin with what was typed.
func (n *Names) Complete(typed string) []string {
	kind, name, hasName := strings.Cut(typed, ":")
	switch {
	case hasName && slices.Contains(libraryKinds, kind):
		return beginning(n.libraries, kind, name)
	case hasName && slices.Contains(symbolKinds, kind):
		return beginning(n.symbols, kind, name)
	}
	var kinds []string
	for _, kind := range slices.Concat(libraryKinds, symbolKinds, namelessKinds) {
		if !slices.Contains(namelessKinds, kind) {
			kind += ":"
		}
		if strings.HasPrefix(kind, typed) {
			kinds = append(kinds, kind)
		}
	}
	return slices.Concat(kinds, beginning(n.libraries, "", typed), beginning(n.symbols, "", typed))
}

// beginning gives breakpoints of a kind on the sorted names that have a prefix.
func beginning(names []string, kind, prefix string) (found []string) {
	first, _ := slices.BinarySearch(names, prefix)
	for _, name := range names[first:min(first+maxCompletions, len(names))] {
		if strings.HasPrefix(name, prefix) && len(name) <= maxCompleted && text.Safe(name) == name {
			found = append(found, Literal(kind, name).String())
		}
	}
	return found
}
