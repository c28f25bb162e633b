package evidence

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"ldtui/elf"
	"ldtui/trace"
)

// maxSampled is how many of a library's exports are compared with those of a loaded one.
const maxSampled = 256

// suppliers gives the objects that the needer takes symbols from, apart from the C library.
func (h *hunt) suppliers() (found []*object) {
	for symbol := range h.by.file.Imports() {
		if o := h.provider(h.scope, h.by, symbol); o != nil && !trace.IsCLibrary(o.Path) && !slices.Contains(found, o) {
			found = append(found, o)
		}
	}
	return found
}

// hostLike gives the object that the needer uses and that a library is another release of, or nil.
func (h *hunt) hostLike(library *elf.File) *object {
	for _, host := range h.suppliers() {
		sampled, shared := 0, 0
		for s := range library.Exports() {
			if s.Weak() || s.Unique() || madeByLinker(s.Name) {
				continue
			}
			if len(host.file.Definitions(s.Name)) > 0 {
				shared++
			}
			sampled++
			if sampled == maxSampled {
				break
			}
		}
		if shared > 0 && 2*shared >= sampled {
			return host
		}
	}
	return nil
}

// amongKin finds, for each symbol, the object that has the others of its family which the needer uses.
func (h *hunt) amongKin() {
	open := h.scanned()
	if len(open) == 0 || h.needsStranger() {
		return
	}
	for _, m := range open {
		wanted := familyOf(m.Symbol)
		for symbol := range h.by.file.Imports() {
			if wanted == "" || !strings.Contains(symbol.Name, wanted) || familyOf(symbol.Name) != wanted {
				continue
			}
			if o := h.provider(h.scope, h.by, symbol); o != nil && !trace.IsCLibrary(o.Path) {
				addLead(m, trace.CauseSibling, o.Path, o.Object, symbol)
				break
			}
		}
	}
}

// needsStranger reports whether a needed library supplies nothing, and does not have the name
// that it was asked for by. That is a likelier home for missing symbols than their family's.
func (h *hunt) needsStranger() bool {
	suppliers := h.suppliers()
	return slices.ContainsFunc(h.libraries, func(o *object) bool {
		return o.Soname != path.Base(o.Name) && !trace.IsCLibrary(o.Path) && !slices.Contains(suppliers, o)
	})
}

// familyOf gives a symbol's outermost namespace or first word, such as "ssl" of ssl_read and "Py" of PyList_New.
func familyOf(symbol string) string {
	if isCXX(symbol) {
		qualified := parseName(symbol).qualified
		outer, _, scoped := strings.Cut(qualified[strings.LastIndex(qualified, " ")+1:], "::")
		if !scoped || outer == "std" {
			return ""
		}
		return outer
	}
	name := strings.TrimLeft(symbol, "_")
	for i := 2; i < len(name); i++ {
		if name[i] == '_' || unicode.IsUpper(rune(name[i])) && unicode.IsLower(rune(name[i-1])) {
			return name[:i]
		}
	}
	return ""
}

// underOtherSpelling finds the exports that are one slip away from each symbol. A handle has few
// that can be meant, so for dlsym it takes more liberty.
func (h *hunt) underOtherSpelling() {
	objects := h.scannable()
	if h.closed {
		objects = slices.DeleteFunc(objects, func(o *object) bool { return o != h.libraries[0] })
	}
	for _, m := range h.scanned() {
		for _, o := range objects {
			if o != h.by && !isCXX(m.Symbol) && !trace.IsCLibrary(o.Path) && o.file.NumSymbols() <= maxRead {
				h.spelledIn(m, o)
			}
		}
	}
}

func (h *hunt) spelledIn(m *trace.Missing, o *object) {
	wanted := letters(m.Symbol)
	var alike []elf.Symbol // that start with the same words, as entry points do
	for s := range o.file.Exports() {
		switch {
		case s.Name == m.Symbol || madeByLinker(s.Name) || len(wanted) < 3:
		case len(s.Name) < 2*len(m.Symbol) && letters(s.Name) == wanted, h.closed && isTypo(m.Symbol, s.Name):
			addLead(m, trace.CauseSpelling, o.Path, o.Object, s)
		case h.closed && o.own && sharesWords(m.Symbol, s.Name):
			alike = append(alike, s)
		}
	}
	if len(m.Leads) == 0 && len(alike) == 1 {
		addLead(m, trace.CauseSpelling, o.Path, o.Object, alike[0])
	}
}

// letters gives a name without its case, underscores and digits.
func letters(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// isTypo reports whether two names differ in one stretch of at most two characters.
func isTypo(a, b string) bool {
	const shortest = 5
	if min(len(a), len(b)) < shortest {
		return false
	}
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return max(len(a), len(b)) <= 2
}

// sharesWords reports whether one name holds the other, or both have one long first word.
func sharesWords(a, b string) bool {
	const shortest = 4
	first, _, cut := strings.Cut(a, "_")
	return cut && len(first) >= shortest && strings.HasPrefix(b, first+"_") ||
		min(len(a), len(b)) > shortest && (strings.Contains(a, b) || strings.Contains(b, a))
}
